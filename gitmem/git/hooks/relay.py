"""Hooks in a folder of the store that git is pointed at, and that pass on to the user's own.

This is for an older git whose hooks must not be edited: tracked, shared, or not shell scripts.
"""

import os
import re
from pathlib import Path

from gitmem.base.errors import GitmemError
from gitmem.base.text import encode_exactly
from gitmem.git.hooks import files, include, scripts
from gitmem.git.repo import Repo

_HEADER = "#!/bin/sh\n# Written by `git mem init`. Your own hooks do not belong in this folder.\n"
_FOOTER = "# The end of gitmem's script.\n"
_ALWAYS = (
    *scripts.EVENTS, "applypatch-msg", "pre-applypatch", "pre-commit", "pre-merge-commit",
    "prepare-commit-msg", "commit-msg", "pre-rebase", "post-checkout", "pre-auto-gc",
    "pre-receive", "update", "post-receive", "post-update", "sendemail-validate",
    "p4-changelist", "p4-prepare-changelist", "p4-post-changelist", "p4-pre-submit",
)  # fmt: skip
# These run very often, or change what git does by merely being there.
_IF_PRESENT = ("reference-transaction", "post-index-change", "push-to-checkout", "proc-receive")


def folder(repo: Repo) -> Path:
    return Path(repo.store.path("hooks", "relay"))


def hooks_path(repo: Repo) -> str | None:
    """The user's own `core.hooksPath`."""
    listed = repo.text("config", "--type=path", "--get-all", "core.hooksPath")
    paths = [] if listed is None else listed.split("\n")
    return next((p for p in reversed(paths) if not p.endswith("/gitmem/hooks/relay")), None)


def destination(repo: Repo) -> Path:
    """The folder whose hooks git would run without the relay."""
    path = hooks_path(repo)
    return files.folder(repo) if path is None else Path(repo.root or repo.git_dir, path or "/")


def is_redirected(repo: Repo) -> bool:
    """Whether the user's `core.hooksPath` leads away from the repository's own hooks folder."""
    return destination(repo).resolve() != files.folder(repo).resolve()


def wanted(repo: Repo) -> dict[Path, bytes]:
    """Each script that the folder should hold."""
    theirs = destination(repo)
    events = [*_ALWAYS, *(event for event in _IF_PRESENT if os.access(theirs / event, os.X_OK))]
    return {folder(repo) / event: _script(event).encode() for event in events}


def add(repo: Repo) -> None:
    if "\n" in repo.common_dir:
        raise GitmemError("hooks need git 2.54 here, since the repository's path has a line break")
    store = repo.store
    store.folder("hooks", "relay")
    for path, script in wanted(repo).items():
        store.write(str(path), script)
        path.chmod(os.stat(store.root).st_mode & 0o777)
    store.write(store.path("hooks", "relay.last"), b"")  # the scripts' cache
    setting = f"[core]\n\thooksPath = {include.quote(str(folder(repo)))}\n"
    store.write(store.path("hooks", "relay.config"), encode_exactly(setting))
    # The path is absolute, so it must lapse when the repository moves, or no hook would run at all.
    here = re.sub(r"[][*?\\]", r"\\\g<0>", repo.common_dir)
    conditions = (include.quote(f"gitdir:{here}{rest}") for rest in ("", "/worktrees/*"))
    include.add(repo, "".join(f"[includeIf {c}]\n\tpath = relay.config\n" for c in conditions))


def remove(repo: Repo) -> None:
    for path in folder(repo).glob("*"):
        path.unlink()
    if folder(repo).exists():
        folder(repo).rmdir()
    for name in ("relay.config", "relay.last"):
        Path(repo.store.path("hooks", name)).unlink(missing_ok=True)


def rescue(repo: Repo) -> list[str]:
    """Move aside what other tools have put in the folder, and say where it went."""
    strays = [path for path in folder(repo).glob("*") if not is_ours(path)]
    if not strays:
        return []
    aside = repo.store.folder("displaced-hooks", os.urandom(4).hex())
    for path in strays:
        path.rename(Path(aside, path.name))
    names = ", ".join(sorted(path.name for path in strays))
    return [f"Moved {names} to {aside}: hooks of your own belong in {destination(repo)}."]


def is_ours(path: Path) -> bool:
    """Whether some version of gitmem wrote the script, and nobody has added to it."""
    text = files.read(path)
    return text.startswith(_HEADER.encode()) and text.endswith(_FOOTER.encode())


def _script(event: str) -> str:
    stub = scripts.stub(event) if event in scripts.EVENTS else ""
    lfs = scripts.part("lfs") if event == "pre-push" else ""
    return _HEADER + stub + scripts.part("forward", event) + lfs + _FOOTER
