"""The background process that catches up after a hook, and exits.

`worker.lock` keeps workers to one at a time. `worker.pid` names a process that will look at the
spool again, so a hook that has left its note and finds that process alive need start nothing.
"""

from __future__ import annotations

import os
import sys

from gitmem.base.store import LockTimeout, Store
from gitmem.capture import spool
from gitmem.git.repo import Repo, clean_environment

TYPE_CHECKING = False  # importing `collections` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable

_NICENESS = 10


def wake_worker(repo: Repo) -> None:
    """Make sure that a worker catches up soon. It does not wait for the worker."""
    spool.leave_empty_note(repo.store)
    if _is_worker(_announced(repo.store)):
        return
    command = [sys.executable, "-P", "-m", "gitmem", "worker", repo.git_dir]
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1, 2)]
    closed = [(os.POSIX_SPAWN_CLOSE, fd) for fd in _inherited()]
    variables, actions = clean_environment(), [*quiet, *closed]
    try:
        pid = os.posix_spawn(sys.executable, command, variables, file_actions=actions, setsid=True)
    except NotImplementedError:  # a Python built for old systems, as conda's is; `detach` does it
        pid = os.posix_spawn(sys.executable, command, variables, file_actions=actions)
    _announce(repo.store, pid)


def work(store: Store, catch_up: Callable[[], None]) -> None:
    """Call `catch_up` until nothing is pending, unless another worker is at it."""
    detach()
    try:
        while _take_turn(store, catch_up):
            pass
    except Exception as error:
        from gitmem.log.error_log import record

        record(store, "worker", error)


def detach() -> None:
    """Detach from the parent process, so that it neither waits for this one nor interrupts it."""
    for fd in _inherited():
        os.close(fd)
    null = os.open(os.devnull, os.O_RDWR)
    for fd in (0, 1, 2):
        os.dup2(null, fd)
    if null > 2:
        os.close(null)
    if os.getpgrp() != os.getpid():  # the leader of a group cannot start a session
        os.setsid()
    os.nice(max(0, _NICENESS - os.nice(0)))


def _take_turn(store: Store, catch_up: Callable[[], None]) -> bool:
    """Catch up once. Returns whether notes have come since.

    The pid is withdrawn before each look at the lock or the spool. So a hook either sees no pid
    and starts a worker, or has left its note in time for the last holder of the lock to see it.
    """
    _withdraw(store)
    lock = store.lock("worker", 0)
    try:
        lock.__enter__()
    except LockTimeout:
        return False
    try:
        _announce(store, os.getpid())
        known = set(spool.waiting(store))
        catch_up()
    finally:
        _withdraw(store)
        lock.__exit__()
    # Notes that this round could not remove must not start another.
    return not known.issuperset(spool.waiting(store))


def _announce(store: Store, pid: int) -> None:
    with open(store.open(store.path("worker.pid"), os.O_WRONLY | os.O_TRUNC), "wb") as file:
        file.write(b"%d\n" % pid)


def _announced(store: Store) -> int | None:
    try:
        with open(store.path("worker.pid"), "rb") as file:
            return int(file.read(9))
    except (OSError, ValueError):
        return None


def _withdraw(store: Store) -> None:
    try:
        if _announced(store) == os.getpid():
            os.unlink(store.path("worker.pid"))
    except FileNotFoundError:
        pass


def _is_worker(pid: int | None) -> bool:
    if not pid:
        return False
    try:
        os.kill(pid, 0)
        if not os.path.isdir("/proc/self"):
            return os.getpgid(pid) == pid
        with open(f"/proc/{pid}/cmdline", "rb") as file:
            return b"\0gitmem\0worker\0" in file.read()
    except OSError:
        return False


def _inherited() -> list[int]:
    """The descriptors above 2 that came from a parent. Python's own are not inheritable."""
    try:
        candidates = [int(name) for name in os.listdir("/dev/fd")]
    except OSError:
        candidates = list(range(1024))
    return [fd for fd in candidates if fd > 2 and _inheritable(fd)]


def _inheritable(fd: int) -> bool:
    try:
        return os.get_inheritable(fd)
    except OSError:
        return False
