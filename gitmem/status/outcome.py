"""What became of a commit, and which commits hold an edit. Every hit asks, so ids are cached."""

from __future__ import annotations

from bisect import bisect_left

from gitmem.base.cache import Cache, for_worktree
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.git import reach
from gitmem.git.repo import GitError, Repo
from gitmem.index import ranking
from gitmem.index.documents import origin
from gitmem.index.folder import IndexFolder
from gitmem.index.queries import combine, during, from_line
from gitmem.index.snapshot import Snapshot
from gitmem.vql.conditions import Match
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypedDict

    from gitmem.contract.labels import Labels

    class _Elsewhere(TypedDict):
        head: str
        tips: list[str]
        commits: str  # sorted, a line each: one text loads far sooner than a list

    class _Links(TypedDict):
        cursor: int  # how far the log was read
        rows: str  # a line for each commit: its id, and those of its edits and their prompts


_MAX_LINKED_AT_ONCE = 100


def of_commit(workspace: Workspace, snapshot: Snapshot, event: Event) -> Labels:
    """The labels of a commit's event, or of one derived from it."""
    if not (commit := origin(event)):
        return {}
    if (current := snapshot.state.current(commit)) != commit:
        return {"status": "rewritten", "rewritten_as": current}
    if commit in snapshot.state.abandoned:
        return {"status": "abandoned", "abandoned": True}
    return {"not_in_current_branch": True} if _lists(_kept_elsewhere(workspace), commit) else {}


def commits_holding(workspace: Workspace, snapshot: Snapshot, event: Event) -> list[Event]:
    """The recent commits that hold an edit, or any edit of a prompt."""
    rows, commits, at = _kept_links(workspace, snapshot), set[str](), 0
    while (at := rows.find(f" {event.id}", at) + 1) > 0:
        start = rows.rfind("\n", 0, at) + 1
        commits.add(snapshot.state.current(rows[start : rows.find(" ", start)]))
    return snapshot.all(Match(fields.ORIGIN, *commits)) if commits else []


def warm(workspace: Workspace, snapshot: Snapshot) -> None:
    """Bring the caches up to date, so that the next search need not."""
    _kept_elsewhere(workspace)
    _kept_links(workspace, snapshot)


def _kept_elsewhere(workspace: Workspace) -> str:
    return workspace.kept(_elsewhere, lambda: _elsewhere(workspace.repo, workspace.folder))


def _kept_links(workspace: Workspace, snapshot: Snapshot) -> str:
    return workspace.kept((_links, snapshot.state.cursor), lambda: _links(workspace, snapshot))


def _elsewhere(repo: Repo, folder: IndexFolder) -> str:
    """The commits that refs reach and HEAD does not."""
    seen, head = folder.seen_refs.load(), repo.head()[0]
    if head is None or seen is None:
        return ""
    name = for_worktree("elsewhere", repo.git_dir)
    cache: Cache[_Elsewhere] = Cache(repo.store, folder.name, name)
    tips, last = seen["tips"], cache.load(seen["cuts"])
    if last and (last["head"], last["tips"]) == (head, tips):
        return last["commits"]
    try:
        if last and reach.present(repo, [last["head"]]):  # walk only what has changed
            found = set(last["commits"].split())
            found.update(reach.walk(repo, {*tips} - {*last["tips"]}, [head, *last["tips"]]))
            if head != last["head"]:
                found.update(reach.walk(repo, [last["head"]], [head]))
                found.difference_update(reach.walk(repo, [head], [last["head"]]))
        else:
            found = set(reach.walk(repo, {*tips} - {head}, [head]))
    except GitError:  # a label is not worth a failed search
        return ""
    commits = "".join(f"{commit}\n" for commit in sorted(found))
    cache.save({"head": head, "tips": tips, "commits": commits}, seen["cuts"])
    return commits


def _lists(lines: str, commit: str) -> bool:
    line = commit + "\n"
    starts = range(0, len(lines), len(line))
    at = bisect_left(starts, line, key=lambda start: lines[start : start + len(line)])
    return lines.startswith(line, at * len(line))


def _links(workspace: Workspace, snapshot: Snapshot) -> str:
    if not snapshot.has(fields.KIND, "edit"):
        return ""
    cache: Cache[_Links] = Cache(workspace.repo.store, workspace.folder.name, "links")
    last = cache.load() or {"cursor": 0, "rows": ""}
    if not (commits := _unlinked(snapshot, last["cursor"])):
        return last["rows"]
    from gitmem.links.edits import edits_by_commit, prompts_of

    rows = {row.partition(" ")[0]: row for row in last["rows"].splitlines()}
    held = edits_by_commit(workspace.repo, workspace.redactor, snapshot, commits)
    for commit, edits in held.items():
        rows[commit] = " ".join([commit, *(e.id for e in edits + prompts_of(snapshot, edits))])
    text = "\n".join(rows.values())
    cache.save({"cursor": snapshot.state.cursor, "rows": text})
    return text


def _unlinked(snapshot: Snapshot, cursor: int) -> list[Event]:
    """The commits that arrived from this line of the log on, or may hold an edit that did."""
    commits, edits = (snapshot.query(Match(fields.KIND, kind)) for kind in ("commit", "edit"))
    queries = [from_line(cursor)]
    if (first_edit := snapshot.least(combine([edits, from_line(cursor)]), "time")) is not None:
        queries.append(during(first_edit // 1000 * 1000, None))
    seqs = {
        found.seq
        for query in queries
        for found in ranking.newest(snapshot, combine([commits, query]), _MAX_LINKED_AT_ONCE)
    }
    return list(snapshot.events(sorted(seqs)))
