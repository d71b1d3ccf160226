"""The calls to a remote that nobody asked for: the sync at a push or a pull, and one in `init`.

A hook only leaves the remote's name in a file. The worker, which nobody waits for, does the rest.
"""

from __future__ import annotations

import os
import re

from gitmem.base.config import Config
from gitmem.base.errors import GitmemError
from gitmem.git.repo import Repo

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from gitmem.workspace.workspace import Workspace

_SYNC_TIMEOUT_S = 60.0
_INIT_TIMEOUT_S = 3.0
_WANTED = "sync-wanted"  # a line for each remote; hooks/git/ring.sh writes an empty one at a pull
_ANCESTORS = 10


def at_push(repo: Repo, remote: str) -> None:
    """Ask for a sync, unless the push is to a URL. Call it before waking the worker."""
    if remote and Config(repo.root, repo.store.root)["sync.auto"] and not _dry_run():
        fd = repo.store.open(repo.store.path(_WANTED), os.O_WRONLY | os.O_APPEND)
        with open(fd, "wb") as file:
            file.write(os.fsencode(remote) + b"\n")


def run(workspace: Workspace) -> None:
    """Do the syncs that were asked for. A failure is a warning, which `doctor` shows later."""
    wanted = workspace.repo.store.path(_WANTED)
    taken = wanted + ".now"
    try:
        os.rename(wanted, taken)  # a hook that runs from now on starts a new list
    except FileNotFoundError:
        return
    with open(taken, "rb") as file:
        names = set(map(os.fsdecode, file.read().splitlines()))
    os.unlink(taken)
    if workspace.config["sync.auto"]:
        _sync_default(workspace, names)


def shared_memory_notes(repo: Repo, config: Config) -> list[str]:
    """What `init` should say of the remote's memory. Nothing if it is slow or needs a password."""
    from gitmem.team.remote import Remote

    try:
        remote = Remote(repo, None, config["sync.prefix"], _INIT_TIMEOUT_S)
        found = remote.tips()
    except GitmemError:
        return []
    return [f"{remote.shown} has a shared memory; `git mem sync` brings it in."] if found else []


def _sync_default(workspace: Workspace, names: set[str]) -> None:
    """A push to any other remote, such as a public fork, must not take the memory there."""
    from gitmem.base.errors import warn
    from gitmem.team.remote import Remote
    from gitmem.team.sync import exchange

    try:
        remote = Remote(workspace.repo, None, workspace.config["sync.prefix"], _SYNC_TIMEOUT_S)
        if names & {"", remote.name}:
            exchange(workspace, remote, dry_run=False)
    except GitmemError as error:
        warn(f"the automatic sync failed: {error}")


def _dry_run() -> bool:
    """Git does not tell its hooks, so look at the command line of the push that called this."""
    pid = os.getppid()
    for _ in range(_ANCESTORS):
        pid, words = _process(pid)
        program = os.path.basename(words[0]) if words else ""
        if program == "git-push" or (program == "git" and "push" in words):
            return any(re.fullmatch(r"--dr(y(-(r(un?)?)?)?)?|-[46dfquv]*n\w*", w) for w in words)
        if pid <= 1:
            break
    return False


def _process(pid: int) -> tuple[int, list[str]]:
    """A process's parent and arguments."""
    try:
        if os.path.isdir("/proc/self"):
            with (
                open(f"/proc/{pid}/stat", "rb") as stat,
                open(f"/proc/{pid}/cmdline", "rb") as line,
            ):
                parent = stat.read().rpartition(b")")[2].split()[1]
                return int(parent), os.fsdecode(line.read()).split("\0")
        import subprocess

        asked = ["ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(pid)]
        parent, *words = subprocess.run(asked, capture_output=True).stdout.split()
        return int(parent), list(map(os.fsdecode, words))
    except (OSError, ValueError, IndexError):
        return 0, []
