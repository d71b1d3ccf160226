"""Which events a `forget` erases: those that the user names, and all that goes with them."""

from collections.abc import Iterator

from gitmem.answers import lookup
from gitmem.base import times
from gitmem.base.errors import UsageError
from gitmem.base.event import Event, commit_event_id, dump_json, from_line, restated
from gitmem.contract import fields
from gitmem.git import reach
from gitmem.index import erasure
from gitmem.index.documents import origin
from gitmem.index.snapshot import Snapshot
from gitmem.log import marks
from gitmem.log.log import Log
from gitmem.search.plan import Plan
from gitmem.vql.conditions import Match
from gitmem.vql.tree import Phrase, Word
from gitmem.workspace.workspace import Workspace


def named(workspace: Workspace, snapshot: Snapshot, names: list[str]) -> list[Event]:
    return [event for name in names for event in lookup.resolve_all(workspace, snapshot, name)]


def matching(workspace: Workspace, snapshot: Snapshot, query: str) -> tuple[list[Event], list[str]]:
    """The matches, also those that a search hides; and the query's words and phrases."""
    plan = Plan(workspace, snapshot, query, times.now())
    if not plan.nodes:
        raise UsageError("the query is empty, and would match everything")
    texts = [node.text for node in plan.nodes if isinstance(node, Word | Phrase)]
    return list(snapshot.events(snapshot.lines(plan.query(defaults=False)))), texts


def holding(log: Log, texts: list[str]) -> Iterator[Event]:
    """The events that hold all of these texts, character for character, in any field."""
    as_stored = max((dump_json(text)[1:-1] for text in texts), key=len)
    for _, line in log.read(0):
        if as_stored in line:
            event = restated(from_line(line))
            own = [event.title, event.text, event.author, event.commit, event.session, event.branch]
            values = list(_strings([own, event.files, event.tags, event.data]))
            if all(any(text in value for value in values) for text in texts):
                yield event


def with_followers(workspace: Workspace, snapshot: Snapshot, events: list[Event]) -> list[Event]:
    events = events + _other_commits(workspace, snapshot, events)
    events += erasure.followers(snapshot, {event.id for event in events})
    unique: dict[str, Event] = {}
    for event in events:
        unique.setdefault(event.id, event)
    return list(unique.values())


def marks_of(snapshot: Snapshot, events: list[Event]) -> set[str]:
    """The events' marks, but for any that a commit which stays has too."""
    ids = {event.id for event in events}
    staying = (event for event in _of_the_same_second(snapshot, events) if event.id not in ids)
    spared = {mark for event in staying for mark in marks.of(event)}
    return {mark for event in events for mark in marks.of(event)} - spared


def _other_commits(workspace: Workspace, snapshot: Snapshot, events: list[Event]) -> list[Event]:
    """The commits among the events, under their other ids: rewritten, or picked elsewhere."""
    commits = [event for event in events if event.kind == "commit" and origin(event)]
    lineage = snapshot.state.lineage({event.commit or "" for event in commits})
    commits = snapshot.all(Match(fields.ID, *map(commit_event_id, lineage)))
    by_mark: dict[str, list[Event]] = {}
    for commit in commits:
        for mark in marks.of(commit):
            by_mark.setdefault(mark, []).append(commit)
    picked = []
    for event in _of_the_same_second(snapshot, commits):
        alike = {commit for mark in marks.of(event) for commit in by_mark.get(mark, ())}
        if event.commit not in lineage and any(_is_pick(workspace, event, one) for one in alike):
            picked.append(event)
    return commits + picked


def _is_pick(workspace: Workspace, one: Event, other: Event) -> bool:
    """A script may make similar commits in one second, but in other files or one on the other."""
    if (one.files or other.files) and set(one.files).isdisjoint(other.files):
        return False
    pair = sorted(reach.present(workspace.repo, [one.commit or "", other.commit or ""]))
    return len(pair) < 2 or not (
        reach.reached(workspace.repo, pair[:1], pair[1:])
        or reach.reached(workspace.repo, pair[1:], pair[:1])
    )


def _of_the_same_second(snapshot: Snapshot, events: list[Event]) -> list[Event]:
    moments = {str(event.data.get("author_time")) for event in events if event.kind == "commit"}
    return [e for e in snapshot.all(Match(fields.AUTHORED, *moments)) if e.kind == "commit"]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
