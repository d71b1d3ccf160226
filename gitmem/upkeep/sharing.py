"""Adding kinds and conversations to what this clone shares."""

from difflib import get_close_matches
from fnmatch import fnmatchcase

from gitmem.answers.conversations import listing
from gitmem.base.errors import GitmemError, UsageError
from gitmem.contract import fields
from gitmem.contract.replies import SyncReply
from gitmem.index.kinds import Kinds
from gitmem.index.snapshot import Snapshot
from gitmem.team.sync import sync
from gitmem.team.wire import may_travel
from gitmem.workspace.workspace import Workspace


def share_and_sync(
    workspace: Workspace, remote: str | None, dry_run: bool, kinds: list[str], sessions: list[str]
) -> SyncReply:
    """A dry run goes by the new settings too, but does not save them."""
    changed = _new_settings(workspace, kinds, sessions)
    if not dry_run:
        workspace.repo.make_store()
        for key, values in changed.items():
            from gitmem.upkeep import settings  # its TOML writer is slow to load

            settings.change(workspace.settings(), "clone", key, values)
        return sync(workspace, remote, dry_run)
    workspace.config.file("clone").update(changed)
    try:
        return sync(workspace, remote, dry_run)
    finally:
        workspace.config.reload()


def _new_settings(
    workspace: Workspace, kinds: list[str], sessions: list[str]
) -> dict[str, list[str]]:
    """Raises for a name that cannot be shared or is not known."""
    names = [name for given in kinds for name in given.split(",")]
    with workspace.current() as snapshot:
        added = {
            "sync.kinds": [_kind(workspace.kinds, snapshot, name) for name in names],
            "sync.sessions": [_session(snapshot, prefix) for prefix in sessions],
        }
    workspace.reload_settings()
    config = workspace.settings()
    return {key: list(dict.fromkeys(config[key] + more)) for key, more in added.items() if more}


def _kind(kinds: Kinds, snapshot: Snapshot, kind: str) -> str:
    kind = kind.strip().lower()
    if not may_travel(kind, kinds):
        raise UsageError(f"{kind} is never shared: each clone makes its own")
    known = {"conversation", *kinds.declared, *snapshot.values(fields.KIND)}
    if not any(fnmatchcase(name, kind) or fnmatchcase(kind, name) for name in known):
        near = "".join(f"; did you mean {name}?" for name in get_close_matches(kind, known, 1))
        raise UsageError(f"there is no kind {kind!r}{near}")
    return kind


def _session(snapshot: Snapshot, prefix: str) -> str:
    if not (session := listing.named(snapshot, prefix)):
        raise GitmemError(f"no conversation has the id {prefix}")
    return session
