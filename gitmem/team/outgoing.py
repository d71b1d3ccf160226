"""Which of this clone's events the team gets, and in what form."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter

from gitmem.base.config import Config
from gitmem.base.errors import UsageError, warn
from gitmem.base.event import Event, content_id, from_line, id_of_line, strings, to_line
from gitmem.contract import fields
from gitmem.contract.authorship import retirement_of
from gitmem.index.documents import origin
from gitmem.index.kinds import GROUPS, Kinds
from gitmem.index.snapshot import Snapshot
from gitmem.log import forgotten, published
from gitmem.log.intake import prepare
from gitmem.log.published import Entry
from gitmem.privacy.redact import Redactor
from gitmem.status import trust
from gitmem.team import wire
from gitmem.vql.conditions import Match
from gitmem.workspace.workspace import Workspace


def from_plugins(workspace: Workspace) -> list[tuple[Event, bytes]]:
    """What plugins want logged and sent."""
    found = []
    for event in workspace.plugins.collect("gitmem_share", Event):
        try:
            found.append(prepare(event.replace(), workspace.redactor, repeatable=True))
        except UsageError as error:
            warn(f"a plugin shared an event that cannot be stored: {error}")
    return found


def entries(
    workspace: Workspace, snapshot: Snapshot, offered: Iterable[Event], done: dict[str, str]
) -> list[Entry]:
    """The events still to publish. `done` maps our id to the team's, for those published before."""
    sessions = _sessions(workspace.config, snapshot)
    events = {event.id: event for event in _chosen(workspace, snapshot, sessions, done)}
    barred = forgotten.ids(workspace.repo.store)
    for event in offered:
        if not (event.id in done or event.id in barred):
            events.setdefault(event.id, next(iter(snapshot.all(Match(fields.ID, event.id))), event))
    ids, found = dict(done), []
    for event in _targets_first(events):
        if _stays_here(workspace, snapshot, event):
            continue
        if _is_ours_to_send(workspace.kinds, event, ids) and (
            line := _line(workspace.kinds, workspace.redactor, snapshot, event, ids, sessions)
        ):
            ids[event.id] = id_of_line(line)
            found.append((event.id, line))
    return found


def in_batches(new: list[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    size = 0
    for entry in new:
        if (size := size + len(entry[1]) + 1) > wire.MAX_FILE_BYTES:
            yield batch
            batch, size = [], len(entry[1]) + 1
        batch.append(entry)
    if batch:
        yield batch


def published_entries(workspace: Workspace, name: str) -> list[Entry]:
    """A batch, for another push. Its ids are hashes of its text, so it cannot be masked again."""
    fit = []
    for id, line in published.batch(workspace.repo.store, name):
        try:
            event = wire.parse(line, workspace.kinds)
        except wire.Refused:
            warn(f"team/published/{name} is damaged, and one of its events was not sent")
            continue
        if workspace.redactor.event(event) is event:
            fit.append((id, line))
        else:
            warn(f"{id[:8]} was shared before, but now holds something to mask; it was not sent")
    return fit


def _chosen(
    workspace: Workspace, snapshot: Snapshot, sessions: set[str], done: dict[str, str]
) -> Iterator[Event]:
    asked = [kind.strip().lower() for kind in workspace.config["sync.kinds"]]
    asked += [kind for group in asked for kind in GROUPS.get(group, ())]
    present = snapshot.values(fields.KIND)
    kinds = [
        kind
        for kind in present
        if workspace.kinds[kind].shared or any(fnmatchcase(kind, pattern) for pattern in asked)
    ]
    never = [kind for kind in present if not wire.may_travel(kind, workspace.kinds)]
    wanted = Match(fields.KIND, *kinds) | Match(fields.SESSION, *sessions)
    wanted &= ~Match(fields.KIND, *never) & ~Match(fields.IS, fields.RECEIVED)
    wanted &= ~Match(fields.ID, *done)
    lines = map(workspace.log.get, snapshot.lines(snapshot.query(wanted)))
    return (from_line(line) for line in lines if line and id_of_line(line) not in done)


def _sessions(config: Config, snapshot: Snapshot) -> set[str]:
    found = set()
    for name in filter(None, (name.strip().lower() for name in config["sync.sessions"])):
        alike = snapshot.values(fields.SESSION, name)
        if name in alike or len(alike) == 1:
            found.add(alike[0])
        elif alike:
            warn(f"sync.sessions names {name}, which is ambiguous; it was not shared")
    return found


def _targets_first(events: dict[str, Event]) -> list[Event]:
    """In order of arrival, unless an event names a later one, whose id it then has to wait for."""
    names = {id: [n for n in wire.named(event) if n in events] for id, event in events.items()}
    place = {id: number for number, id in enumerate(events)}
    if any(place[name] > place[id] for id in events for name in names[id]):
        try:
            return [events[id] for id in TopologicalSorter(names).static_order()]
        except CycleError:
            pass
    return list(events.values())


def _stays_here(workspace: Workspace, snapshot: Snapshot, event: Event) -> bool:
    """What no person has confirmed, and what was retired before it was ever sent.

    A retired record that bears on others still goes, or the team would see those differently.
    """
    if trust.is_pending(workspace, snapshot, event) or _is_copied_prompt(snapshot, event):
        return True
    retired, source = trust.retired(workspace, snapshot), str(event.data.get("derived_from"))
    return (event.id in retired or source in retired) and not event.data.get("links")


def _is_copied_prompt(snapshot: Snapshot, event: Event) -> bool:
    """Whether it was typed in another repository, or derived from that and never confirmed."""
    events, source = [event], event.data.get("derived_from")
    if isinstance(source, str) and not snapshot.has(fields.CONFIRMS, event.id):
        events += snapshot.all(Match(fields.ID, source))
    return any(one.kind == "prompt" and "copy_of" in one.data for one in events)


def _is_ours_to_send(kinds: Kinds, event: Event, ids: dict[str, str]) -> bool:
    if "imported_from" in event.data:  # it is someone else's, and the repository has it already
        return False
    if origin(event) or "shared_from" in event.data or not wire.may_travel(event.kind, kinds):
        return False
    rederived = str(event.data.get("derived_from")) in ids  # by each reader, from what it gets
    return kinds[event.kind].shared or not rederived


def _line(
    kinds: Kinds,
    redactor: Redactor,
    snapshot: Snapshot,
    event: Event,
    ids: dict[str, str],
    sessions: set[str],
) -> bytes | None:
    data = {key: value for key, value in event.data.items() if key not in wire.RESERVED}
    if "links" in data:
        links = strings(data["links"])
        data["links"] = [id for id in links if id in ids or _team_has(snapshot, id)]
    if said := retirement_of(event):
        verb, named = said
        data[verb] = [id for id in named if id in ids or _team_has(snapshot, id)]
        if not data[verb]:
            return None
        # An older reader would list a new kind in searches. It hides a confirmation, and one with
        # no links renews nothing.
        event = event.replace(kind="confirmation")
    elif event.kind == "confirmation" and not data.get("links"):
        return None
    is_turn = event.kind in GROUPS["conversation"]
    names_session = is_turn or (event.session or "").lower() in sessions
    public = redactor.event(
        event.replace(
            session=event.session if names_session else None,
            commit=event.commit if event.commit and wire.is_commit(event.commit) else None,
            data=wire.renamed(data, ids),
        )
    )
    line = to_line(public if wire.proves_its_id(public) else public.replace(id=content_id(public)))
    try:
        wire.parse(line, kinds)
    except wire.Refused as error:
        warn(f"the {event.kind} {event.id[:8]} was not shared: {error}")
        return None
    return line


def _team_has(snapshot: Snapshot, id: str) -> bool:
    return any(origin(e) or "shared_from" in e.data for e in snapshot.all(Match(fields.ID, id)))
