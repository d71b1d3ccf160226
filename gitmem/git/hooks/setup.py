"""Choosing how git is to reach gitmem, and keeping to one way at a time so nothing runs twice."""

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from gitmem.base.errors import GitmemError
from gitmem.base.store import LockTimeout
from gitmem.git.hooks import files, include, links, relay, scripts
from gitmem.git.repo import Repo

_MADE_FOLDER = ("hooks", "made-hooks-folder")


def install(repo: Repo) -> list[str]:
    with _changing(repo, "install"):
        return _install(repo)


def uninstall(repo: Repo) -> list[str]:
    with _changing(repo, "remove"):
        notes = relay.rescue(repo)
        found = [include.remove(repo), _remove_blocks(repo)]
        if os.path.isdir(repo.store.path("hooks")):
            shutil.rmtree(repo.store.path("hooks"))
    return ["Removed the git hooks." if any(found) else "No git hooks were installed.", *notes]


@contextlib.contextmanager
def _changing(repo: Repo, verb: str) -> Iterator[None]:
    try:
        with repo.store.lock("hooks", 30):
            yield
    except LockTimeout:
        raise GitmemError(f"cannot {verb} the git hooks: another process is at them") from None
    except OSError as error:
        raise GitmemError(f"cannot {verb} the git hooks: {error}") from error


def _install(repo: Repo) -> list[str]:
    store = repo.store
    store.folder("spool")
    store.folder("hooks")
    rescued = relay.rescue(repo)
    # Hooks that an older git installed serve every git, so they stay while they work.
    serves_all = links.way(repo) in ("files", "relay") and not links.broken(repo)
    if links.has_config_hooks(repo.git("version")) and not serves_all:
        way, notes = "config", _through_config(repo)
    elif obstacle := _obstacle(repo):
        way, notes = "relay", _through_relay(repo, obstacle)
    else:
        way, notes = "files", _through_files(repo)
    store.write(store.path("hooks", "way"), way.encode())
    store.write(store.path("hooks", "python"), os.fsencode(sys.executable) + b"\n")
    store.write(store.path("hooks", "ring"), scripts.ring(store).encode())
    return [*notes, *rescued, *(f"But {cause}." for cause in links.broken(repo))]


def _obstacle(repo: Repo) -> str | None:
    if relay.is_redirected(repo):
        return f"core.hooksPath is {relay.hooks_path(repo)}"
    return files.obstacle(repo)


def _through_config(repo: Repo) -> list[str]:
    entries = (
        f'[hook "gitmem-{event}"]\n'
        f"\tcommand = {include.quote(scripts.command(event))}\n\tevent = {event}\n"
        for event in scripts.EVENTS
    )
    include.add(repo, "".join(entries))
    relay.remove(repo)
    _remove_blocks(repo)
    return [
        "Installed the git hooks in git's configuration; no hook file was changed.",
        "A git older than 2.54 does not run them: its commits are read in at the next search.",
    ]


def _through_relay(repo: Repo, obstacle: str) -> list[str]:
    relay.add(repo)
    _remove_blocks(repo)
    notes = [
        f"Installed the git hooks in {relay.folder(repo)}, since {obstacle}.",
        f"core.hooksPath now names that folder. Your hooks in {relay.destination(repo)} "
        "are unchanged, and run from there.",
    ]
    if relay.hooks_path(repo) is None:
        notes.append("Before `pre-commit install` or `lefthook install`, run `git mem uninstall`.")
    return notes


def _through_files(repo: Repo) -> list[str]:
    if not files.folder(repo).exists():
        repo.store.write(repo.store.path(*_MADE_FOLDER), b"")
    files.add(repo)
    include.remove(repo)
    relay.remove(repo)
    notes = [f"Installed the git hooks in {files.folder(repo)}."]
    managers = {files.manager(files.slot(repo, event)) for event in scripts.EVENTS}
    if "lefthook" in managers:
        notes.append("lefthook drops them when it rewrites its hooks: then run `git mem init`.")
    if "git-lfs" in managers:
        notes.append("git-lfs's hooks still run, though `git lfs install` will call them edited.")
    return notes


def _remove_blocks(repo: Repo) -> bool:
    found = files.remove(repo)
    if (marker := Path(repo.store.path(*_MADE_FOLDER))).exists():
        with contextlib.suppress(OSError):  # others have hooks there by now
            files.folder(repo).rmdir()
        marker.unlink()
    return found
