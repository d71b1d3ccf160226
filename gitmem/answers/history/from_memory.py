"""What the memory knows of a file's versions, for `history`."""

from gitmem.base import times
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.git.repo import Repo
from gitmem.index.documents import origin
from gitmem.index.ranking import latest_events
from gitmem.index.snapshot import Snapshot
from gitmem.privacy.redact import Redactor
from gitmem.vql.conditions import Match

_MAX_AROUND = 2000
_MAX_VERSIONS = 500  # the newest, which are matched to edits


def commits_not_touching(redactor: Redactor, snapshot: Snapshot, path: str) -> set[bytes]:
    """The commits known not to change this path: the memory lists all of their files."""
    if redactor.text(path) != path:  # it would be listed under a mask
        return set()
    may_touch = Match(fields.FILE, path) | Match(fields.IS, fields.UNLISTED)
    touching = {event.commit for event in snapshot.all(may_touch & Match(fields.KIND, "commit"))}
    return {commit.encode() for commit in snapshot.values(fields.ORIGIN) if commit not in touching}


def events_around(
    repo: Repo, redactor: Redactor, snapshot: Snapshot, versions: list[tuple[str, str]]
) -> dict[str, list[Event]]:
    """The memory around each version of a file, given newest first as (commit, path).

    That is the prompts and edits that wrote the version, what belongs to its commit, and what
    named the file while that version was the latest.
    """
    commits = {commit for commit, _ in versions}
    paths = {path for _, path in versions}
    wanted = Match(fields.FILE, *paths) | Match(fields.DERIVED, *commits)
    wanted &= ~Match(fields.KIND, "commit", "tool") & ~Match(fields.IS, fields.BOOKKEEPING)
    events = latest_events(snapshot, wanted, _MAX_AROUND)
    dated = latest_events(snapshot, Match(fields.ORIGIN, *commits), None) if events else []
    found = _prompts_and_edits(repo, redactor, snapshot, dated[:_MAX_VERSIONS], paths)
    placed = {event.id for some in found.values() for event in some}
    for event in (event for event in events if event.id not in placed):
        home = event.commit or ""
        if home not in commits:
            home = snapshot.state.current(home)
        if home not in commits and not origin(event):
            when = times.from_iso(event.time)
            home = next((c.commit or "" for c in dated if times.from_iso(c.time) <= when), "")
        if home in commits:
            found.setdefault(home, []).append(event)
    return found


def _prompts_and_edits(
    repo: Repo, redactor: Redactor, snapshot: Snapshot, commits: list[Event], paths: set[str]
) -> dict[str, list[Event]]:
    if not snapshot.has(fields.KIND, "edit"):
        return {}
    from gitmem.links.edits import edits_by_commit, prompts_of

    held = edits_by_commit(repo, redactor, snapshot, commits, paths)
    return {commit: prompts_of(snapshot, edits) + edits for commit, edits in held.items()}
