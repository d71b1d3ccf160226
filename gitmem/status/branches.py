"""The records that belong to another branch. Every search asks, so the answer is cached."""

from __future__ import annotations

from zlib import crc32

from gitmem.base.cache import Cache, for_worktree
from gitmem.contract import fields
from gitmem.index.snapshot import Snapshot
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.status.landing import Findings


def elsewhere(workspace: Workspace, snapshot: Snapshot) -> set[str]:
    """The ids of the records whose branch is not this one, and has not landed here."""
    key = (elsewhere, snapshot.state.cursor)
    return workspace.kept(key, lambda: set(_cached(workspace, snapshot)))


def landed_in(workspace: Workspace, snapshot: Snapshot, commits: set[str]) -> list[str]:
    """The ids of other branches' records whose work came here with one of these commits."""
    if not (ids := snapshot.values(fields.BRANCH_RECORD)) or workspace.repo.head()[0] is None:
        return []
    landed = _look(workspace, snapshot, ids)[1]["landed"]
    return [id for id, commit in landed.items() if commit in commits]


def _cached(workspace: Workspace, snapshot: Snapshot) -> list[str]:
    if not (ids := snapshot.values(fields.BRANCH_RECORD)):
        return []
    repo, folder = workspace.repo, workspace.folder
    if repo.head()[0] is None:
        return []

    name = for_worktree("other-branches", repo.git_dir)
    key = [*repo.head(), snapshot.count_of(fields.KIND, "commit"), crc32(" ".join(ids).encode())]
    cache = Cache[list[str]](repo.store, folder.name, name)
    return cache.get(key, lambda: _look(workspace, snapshot, ids)[0])


def _look(workspace: Workspace, snapshot: Snapshot, ids: list[str]) -> tuple[list[str], Findings]:
    from gitmem.status.landing import Landing

    kept: Cache[Findings] = Cache(workspace.repo.store, workspace.folder.name, "landing")
    findings = kept.load() or {"landed": {}, "files": {}, "asked": [], "compared": {}}
    found = Landing(workspace, snapshot, findings).elsewhere(ids)
    kept.save(findings)
    return found, findings
