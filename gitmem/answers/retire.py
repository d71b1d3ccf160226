"""Taking events out of use without erasing them, and bringing them back."""

from gitmem.answers import lookup
from gitmem.base import times
from gitmem.base.errors import UsageError, warn
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.contract.authorship import (
    RESTORES,
    RETIREMENT,
    RETIRES,
    is_by_agent,
    is_proposal,
    recording_agent,
    retirement_of,
)
from gitmem.index.snapshot import Snapshot
from gitmem.status import trust
from gitmem.vql.conditions import Match
from gitmem.workspace import actor, recording
from gitmem.workspace.workspace import Workspace

_TITLES = {RETIRES: "Retired", RESTORES: "Restored"}
_PROPOSALS = {RETIRES: "Proposed to retire", RESTORES: "Proposed to restore"}


def retire(
    workspace: Workspace, snapshot: Snapshot, names: list[str], why: str, undo: bool
) -> list[Event]:
    """Log one retirement for each name. If any name is bad, none is logged."""
    if not names:
        raise UsageError("name what to retire, by its id")
    named = {name: lookup.resolve_all(workspace, snapshot, name) for name in names}
    for name, (event, *_) in named.items():
        if workspace.kinds[event.kind].bookkeeping and not is_proposal(event):
            raise UsageError(f"{name} is a {event.kind}, which cannot be retired")
    retired, done, logged = trust.retired(workspace, snapshot), set[str](), []
    for name, events in named.items():
        changing = [event for event in events if (event.id in retired) == undo]
        if not changing:
            warn(f"{name} is not retired" if undo else f"{name} is retired already")
        elif changing := [event for event in changing if event.id not in done]:
            done.update(event.id for event in changing)
            verb = RESTORES if undo else RETIRES
            logged.append(record(workspace, snapshot, verb, changing, why))
    return logged


def record(
    workspace: Workspace, snapshot: Snapshot, verb: str, events: list[Event], why: str
) -> Event:
    """A retirement is shared, so it repeats none of the events' words."""
    ids = list(dict.fromkeys(event.id for event in events))
    data: dict[str, object] = {verb: ids}
    title = _TITLES[verb]
    if not (actor.has_final_say(workspace) or _is_agents_own(workspace, snapshot, verb, events)):
        data["proposal"], title = True, _PROPOSALS[verb]
    # Later than all that was said of these before, even within a second or by a clock that is off.
    earlier = retirements_of(snapshot, ids)
    time = max([times.now(), *(times.from_iso(event.time) + 1 for event in earlier)])
    made = Event(
        RETIREMENT, f"{title} {ids[0][:8]}", why.strip(), time=times.to_iso(time), data=data
    )
    return recording.record(workspace, made)


def retirements_of(snapshot: Snapshot, ids: list[str]) -> list[Event]:
    """The retirements that name any of these, proposed ones too."""
    linked = Match(fields.LINK, *ids) & Match(fields.IS, fields.BOOKKEEPING)
    return [event for event in snapshot.all(linked) if retirement_of(event)]


def _is_agents_own(
    workspace: Workspace, snapshot: Snapshot, verb: str, events: list[Event]
) -> bool:
    """An agent may retire what no person stands behind, and undo what an agent retired."""
    if verb == RESTORES:
        retired = trust.retired(workspace, snapshot)
        events = snapshot.all(Match(fields.ID, *(retired[event.id] for event in events)))
        return all(recording_agent(e) and "shared_from" not in e.data for e in events)
    return all(
        is_by_agent(e) and "shared_from" not in e.data and not snapshot.has(fields.CONFIRMS, e.id)
        for e in events
    )
