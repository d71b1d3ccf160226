"""A project at a glance: its README, latest work and busiest parts; a query's matches by kind."""

import contextlib
from collections import Counter

from gitmem.base import times
from gitmem.base.event import Event, parents
from gitmem.base.text import decode
from gitmem.contract import fields
from gitmem.git import trees
from gitmem.git.objects import Missing
from gitmem.index.queries import combine
from gitmem.index.ranking import latest_events
from gitmem.index.snapshot import Snapshot
from gitmem.search.activity import count_shown
from gitmem.search.plan import Plan
from gitmem.vql.conditions import Match
from gitmem.workspace.workspace import Workspace

_RECENT_COMMITS = 500
_LATEST = 6
_MAX_PARTS = 6
_MAX_DEPTH = 6


def readme(workspace: Workspace) -> tuple[str | None, str]:
    """Its path and text."""
    head = workspace.repo.head()[0]
    for path in ("README.md", "README.rst", "README", "README.txt", "readme.md"):
        with contextlib.suppress(Missing):
            if head and (content := workspace.objects.read(head, path)):
                return path, decode(content)
    return None, ""


def recent(workspace: Workspace, snapshot: Snapshot) -> list[Event]:
    """HEAD's latest commits but for merges; with none, the latest events of any kind."""
    commits = latest_events(snapshot, Match(fields.KIND, "commit"), _RECENT_COMMITS)
    here = workspace.reach.among([commit.commit for commit in commits if commit.commit])
    work = [c for c in commits if c.commit in here and len(parents(c)) < 2]
    return work[:_LATEST] or latest_events(snapshot, ~Match(fields.IS, fields.BOOKKEEPING), _LATEST)


def busiest_parts(workspace: Workspace, snapshot: Snapshot) -> list[str]:
    """Folders of HEAD, by the recent commits in each. With no folders, files."""
    if not (head := workspace.repo.head()[0]):
        return []
    present = set(trees.paths(workspace.repo, head))
    commits = latest_events(snapshot, Match(fields.KIND, "commit"), _RECENT_COMMITS)
    changed = [present.intersection(commit.files) for commit in commits]
    split = {""}
    for _ in range(_MAX_DEPTH):  # a folder that holds most of the work is too coarse a part
        counts = Counter(part for files in changed for part in {_part(f, split) for f in files})
        del counts[""]
        coarse = {part for part, count in counts.items() if 3 * count > len(commits)} - split
        if not coarse:
            break
        split |= coarse
    counts = counts or Counter(path for files in changed for path in files)
    return sorted(counts, key=lambda part: (-counts[part], part))[:_MAX_PARTS]


def _part(path: str, split: set[str]) -> str:
    """The outermost folder of the path that is not split, or else the one that holds the file."""
    folder = ""
    for name in path.split("/")[:-1]:
        if (folder := f"{folder}{name}/") not in split:
            break
    return folder


def kinds_matching(
    workspace: Workspace, snapshot: Snapshot, query: str, any_word: bool
) -> dict[str, int]:
    matching = Plan(workspace, snapshot, query, times.now(), any_word=any_word).query()
    counts = {
        kind: count_shown(snapshot, combine([matching, snapshot.query(Match(fields.KIND, kind))]))
        for kind in snapshot.values(fields.KIND)
    }
    return {kind: count for kind, count in counts.items() if count}
