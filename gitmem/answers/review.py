"""What awaits a person's word, and rewording it."""

from gitmem.answers import retire
from gitmem.base import times
from gitmem.base.errors import UsageError
from gitmem.base.event import Event, strings
from gitmem.contract import fields
from gitmem.contract.authorship import RETIRES, retirement_of
from gitmem.contract.event_json import labelled
from gitmem.contract.review import PendingEvent, ReviewReply
from gitmem.index.ranking import latest_events
from gitmem.index.snapshot import Snapshot
from gitmem.status import trust
from gitmem.status.labels import Labeler
from gitmem.vql.conditions import Match
from gitmem.workspace import actor, branch_mark
from gitmem.workspace.workspace import Workspace

_MAX_SUBJECTS = 5
_OF_THE_SOURCE = ("agent", "via", "inferred", "derived_from")


def review(workspace: Workspace, snapshot: Snapshot, limit: int | None) -> ReviewReply:
    """Agents' proposals and records, and then what was inferred; each newest first."""
    labeler = Labeler(workspace, snapshot)
    proposed = Match(fields.IS, fields.PROPOSAL)
    recorded = Match(fields.ID, *trust.unconfirmed(workspace, snapshot))
    inferred = Match(fields.IS, fields.INFERRED) & ~recorded
    settled = Match(fields.ID, *trust.retired(workspace, snapshot))
    pending: list[PendingEvent] = []
    for condition in (proposed | recorded, inferred):
        for event in latest_events(snapshot, condition & ~settled, None):
            if not _is_open(workspace, labeler, event):
                continue
            if len(pending) == limit:
                return {"pending": pending, "truncated": True}
            about = [labelled(e, labeler.labels(e)) for e in _subjects(snapshot, event)]
            pending.append({**labelled(event, labeler.labels(event)), "about": about})
    return {"pending": pending, "truncated": False}


def reword(
    workspace: Workspace, snapshot: Snapshot, event: Event, title: str, text: str | None
) -> Event:
    """Record the event anew in a person's words, and retire the old one."""
    if not actor.has_final_say(workspace):
        raise UsageError("only a person can reword a record; an agent records a new one")
    if workspace.kinds[event.kind].bookkeeping or not trust.is_pending(workspace, snapshot, event):
        raise UsageError(f"{event.id[:8]} is no record that awaits review")
    title, text = " ".join(title.split()), event.text if text is None else text.strip()
    if not (title or text):
        raise UsageError("the new wording is empty")
    data = {key: value for key, value in event.data.items() if key not in _OF_THE_SOURCE}
    # Not through `recording.record`: its files and anchors are in their stored form already.
    made = event.replace(
        id="",
        time=event.time if "branch_head" in data else "",  # its branch's work counts from then
        title=title,
        text=text,
        author=workspace.repo.user(),
        data=data | {"rewords": event.id},
    )
    if "branch_head" not in data:
        made = branch_mark.marked(workspace, made)
    made, line = workspace.prepare(made)
    workspace.log.append([line])
    retire.record(workspace, snapshot, RETIRES, [event], f"Reworded as {made.id[:8]}")
    return made


def _is_open(workspace: Workspace, labeler: Labeler, event: Event) -> bool:
    snapshot = labeler.snapshot
    if not (said := retirement_of(event)):
        if event.kind == "confirmation":  # its subject is listed itself
            return False
        return trust.is_pending(workspace, snapshot, event) and labeler.holds_somewhere(event)
    verb, ids = said
    later = [e for e in retire.retirements_of(snapshot, ids) if _millis(e) > _millis(event)]
    retired = trust.retired(workspace, snapshot)
    return not later and any((id in retired) != (verb == RETIRES) for id in ids)


def _subjects(snapshot: Snapshot, event: Event) -> list[Event]:
    """What the event would retire, restore or replace."""
    said = retirement_of(event)
    ids = said[1] if said else strings(event.data.get("links"))
    return latest_events(snapshot, Match(fields.ID, *ids), _MAX_SUBJECTS)


def _millis(event: Event) -> int:
    return times.from_iso(event.time)
