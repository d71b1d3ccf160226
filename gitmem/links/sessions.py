"""The commits that hold the edits of whole conversations.

A listing needs hundreds of commits judged at once. So this only compares hashes of lines, and does
not share out each line among rival edits as `claims` does, which is far slower.
"""

from bisect import bisect_left

from gitmem.base import times
from gitmem.base.event import Event, strings
from gitmem.base.lines import line_hashes
from gitmem.contract import fields
from gitmem.git.repo import Repo
from gitmem.index.snapshot import Snapshot
from gitmem.links.edits import patches_of
from gitmem.vql.conditions import Match, Period

_NEXT = 5  # commits to a file after an edit; other branches' may come first


def commits_by_session(
    repo: Repo, snapshot: Snapshot, sessions: dict[str, list[Event]]
) -> dict[str, list[Event]]:
    """Oldest first. An edit is in the first commit to add most of its lines to its file."""
    edits = [edit for some in sessions.values() for edit in some if edit.files]
    candidates = _candidates(snapshot, edits)
    commits = {seq: snapshot.event(seq) for seq in set().union(*candidates.values())}
    added = _added(repo, list(filter(None, commits.values())), {edit.files[0] for edit in edits})
    found = {}
    for session, some in sessions.items():
        holding = set()
        for edit in some:
            lines = set(strings(edit.data.get("lines")))
            for commit in filter(None, map(commits.get, candidates.get(edit.id, ()))):
                if 2 * len(lines & added.get((commit.commit, edit.files[0]), set())) > len(lines):
                    holding.add(commit)
                    break
        found[session] = sorted(holding, key=lambda commit: (commit.time, commit.id))
    return found


def _added(
    repo: Repo, commits: list[Event], paths: set[str]
) -> dict[tuple[str | None, str], set[str]]:
    """By commit and path, the hashes of the lines that it added."""
    patches = patches_of(repo, commits, lambda commit: paths.intersection(commit.files))
    return {
        (patch.commit, file.path): set(line_hashes("\n".join(line.text for line in file.added)))
        for patch in patches
        for file in patch.files
        if file.path in paths
    }


def _candidates(snapshot: Snapshot, edits: list[Event]) -> dict[str, list[int]]:
    """By an edit's id, the log's lines of the next commits to change its file."""
    touching: dict[str, list[tuple[int, int]]] = {}
    found = {}
    for edit in sorted(edits, key=lambda edit: edit.time):
        path, moment = edit.files[0], times.from_iso(edit.time) // 1000 * 1000
        if path not in touching:
            later = Match(fields.KIND, "commit") & Match(fields.FILE, path) & Period(moment, None)
            touching[path] = snapshot.places(snapshot.query(later))
        start = bisect_left(touching[path], (moment, 0))
        found[edit.id] = [seq for _, seq in touching[path][start : start + _NEXT]]
    return found
