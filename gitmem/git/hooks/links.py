"""The links between git and the installed hooks, and which of them are broken."""

import os
import re
from pathlib import Path

from gitmem.base.text import decode
from gitmem.git.hooks import files, include, relay, scripts
from gitmem.git.repo import Repo


def way(repo: Repo) -> str:
    """How the hooks were installed: `config`, `files` or `relay`; or "" if they were not."""
    return decode(files.read(Path(repo.store.path("hooks", "way"))))


def interpreter(repo: Repo) -> str:
    return os.fsdecode(files.read(Path(repo.store.path("hooks", "python")))).removesuffix("\n")


def has_config_hooks(version: bytes) -> bool:
    """Whether the git that printed this version runs hooks from its configuration."""
    return [int(number) for number in re.findall(rb"\d+", version)[:2]] >= [2, 54]


def broken(repo: Repo) -> list[str]:
    """Each reason why git would not reach a hook from this worktree."""
    check = {"config": _in_config, "files": _in_files, "relay": _in_relay}.get(way(repo))
    return check(repo) if check else ["the record of how the hooks were installed is damaged"]


def are_outdated(repo: Repo) -> bool:
    """Whether scripts that work are not those that this version of gitmem installs."""
    if files.read(Path(repo.store.path("hooks", "ring"))) != scripts.ring(repo.store).encode():
        return True
    if way(repo) == "relay":
        return any(files.read(path) != script for path, script in relay.wanted(repo).items())
    if way(repo) == "files":
        return not all(files.is_current(files.slot(repo, name), name) for name in scripts.EVENTS)
    return False


def _in_config(repo: Repo) -> list[str]:
    if not include.present(repo):
        return ["git's configuration no longer includes gitmem/hooks/config"]
    if not has_config_hooks(repo.git("version")):
        return ["the hooks are in git's configuration, which this git, older than 2.54, ignores"]
    return [
        f"the {event} hook is missing from git's configuration, or switched off there"
        for event in scripts.EVENTS
        if f"gitmem-{event}" not in (repo.text("hook", "list", event) or "").splitlines()
    ]


def _in_files(repo: Repo) -> list[str]:
    if relay.is_redirected(repo):
        return [f"the hooks path was changed: core.hooksPath is {relay.hooks_path(repo)}"]
    causes = []
    for event in scripts.EVENTS:
        hook, path = files.folder(repo) / event, files.slot(repo, event)
        if not hook.exists():
            causes.append(f"{hook} is missing")
        elif not files.has_block(path):
            causes.append(f"{hook} was overwritten by {files.manager(hook) or 'another script'}")
        elif not os.access(path, os.X_OK):
            causes.append(_no_run_bit(path))
    return causes


def _in_relay(repo: Repo) -> list[str]:
    active = repo.config("core.hooksPath")
    if active is None or os.path.realpath(active) != os.path.realpath(relay.folder(repo)):
        return [
            f"the hooks path is not gitmem's: core.hooksPath is {active or 'unset'} "
            "(the repository has moved, or a later setting overrides it)"
        ]
    causes = []
    for path in relay.wanted(repo):
        if not path.exists():
            causes.append(f"{path} is missing, so no {path.name} hook runs")
        elif not relay.is_ours(path):
            causes.append(f"{path} was overwritten")
        elif not os.access(path, os.X_OK):
            causes.append(_no_run_bit(path))
    return causes


def _no_run_bit(path: Path) -> str:
    return f"{path} is not executable: it has lost its run bit"
