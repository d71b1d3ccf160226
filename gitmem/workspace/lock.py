"""The lock that lets one process at a time change the index."""

from collections.abc import Iterator
from contextlib import contextmanager

from gitmem.base.errors import GitmemError
from gitmem.base.store import Lock, LockTimeout
from gitmem.git.repo import Repo

_LOCK_TIMEOUT_S = 5.0  # without a sign of life from the lock's holder


class Stalled(GitmemError):
    """The process that holds an index's lock shows no sign of life."""


@contextmanager
def index_lock(repo: Repo) -> Iterator[None]:
    repo.make_store()
    try:
        with repo.store.lock("refresh", _LOCK_TIMEOUT_S) as lock, beating(lock):
            yield
    except LockTimeout:
        raise Stalled(
            "another gitmem process holds the index and has stopped; resume it or end it"
        ) from None
    finally:
        repo.store.give_back()


@contextmanager
def beating(lock: Lock) -> Iterator[None]:
    """Show those who wait for the lock that its holder is alive, whatever it is busy with."""
    import threading

    done = threading.Event()

    def beat() -> None:
        while not done.wait(_LOCK_TIMEOUT_S / 10):
            lock.beat()

    lock.beat()  # or a row of quick holders would look like one that has stopped
    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
