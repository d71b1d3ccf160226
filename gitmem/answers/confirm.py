"""Saying that a memory still holds, which renews it and anchors it afresh."""

from gitmem.answers import retire
from gitmem.base.errors import UsageError, warn
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.contract.authorship import is_proposal, retirement_of
from gitmem.contract.flags import causes
from gitmem.git import anchors
from gitmem.git.passages import Passage, carried, on_disk
from gitmem.index.snapshot import Snapshot
from gitmem.status import drift, freshness, trust
from gitmem.status.drift import Anchor
from gitmem.status.labels import Labeler
from gitmem.vql.conditions import Match
from gitmem.workspace import actor, recording
from gitmem.workspace.workspace import Workspace


def confirm(workspace: Workspace, snapshot: Snapshot, event: Event) -> Event:
    """A confirmation is shared, so it repeats none of the memory's words."""
    if is_proposal(event) and (said := retirement_of(event)):
        return _accept(workspace, snapshot, event, *said)
    if event.kind == "commit" or workspace.kinds[event.kind].bookkeeping:
        raise UsageError(f"{event.id[:8]} is a {event.kind}, which cannot be confirmed")
    labeler = Labeler(workspace, snapshot)
    pending = trust.is_pending(workspace, snapshot, event)
    if (status := labeler.why_retired(event)) and not (pending and labeler.holds_somewhere(event)):
        if status == trust.RETIRED:
            raise UsageError(f"{event.id[:8]} is retired; `git mem retire --undo` brings it back")
        if ids := causes(labeler.status(event)):
            status += " by " + " ".join(id[:8] for id in ids)
        raise UsageError(f"{event.id[:8]} is {status}, so it cannot be confirmed; record it anew")
    data: dict[str, object] = {"links": [event.id]}
    if pending and not actor.has_final_say(workspace):
        title = f"Proposed to confirm {event.id[:8]}"
        proposal = Event("confirmation", title, data=data | {"proposal": True})
        return recording.record(workspace, proposal)
    anchored = freshness.last_anchored(event, freshness.confirmations(snapshot, event))
    kept = []
    for anchor in (old := drift.anchors_of(anchored)):
        if renewed := _renewed(workspace, snapshot, anchor):
            kept.append(renewed)
        else:
            start, end = anchor.span
            warn(f"the lines {anchor.path}:{start}-{end} are gone, and so is their anchor")
    if old:
        data["anchors"] = kept
    title = f"Confirmed {event.id[:8]}"
    return recording.record(workspace, Event("confirmation", title, data=data))


def _accept(
    workspace: Workspace, snapshot: Snapshot, proposal: Event, verb: str, ids: list[str]
) -> Event:
    """Retire or restore what an agent proposed to."""
    if not actor.has_final_say(workspace):
        raise UsageError("only a person can accept a proposal, in `git mem review`")
    if not (events := snapshot.all(Match(fields.ID, *ids))):
        raise UsageError(f"what {proposal.id[:8]} is about is no longer in the memory")
    return retire.record(workspace, snapshot, verb, events, proposal.text)


def _renewed(workspace: Workspace, snapshot: Snapshot, anchor: Anchor) -> dict[str, object] | None:
    """The anchor on the lines as they are now, with no quote. None if they are gone."""
    now = drift.place(workspace.objects, snapshot, anchor)
    path, passage = now["path"], drift.passage_of(workspace.objects, anchor)
    lines = on_disk(workspace.repo, path)
    span = passage.find(lines, (now["start"], now["end"])) if passage else None
    if not span:
        if now["state"] == "absent" or not workspace.repo.work_tree:
            return _unquoted(anchor.stored) | {"commit": anchor.commit}
        trail = drift.trace(workspace.objects, snapshot, anchor)
        old = anchors.read(workspace.objects, trail.seen, path) if trail.seen else None
        if not lines and trail.seen:
            path = anchors.renamed(workspace.objects, path, trail.seen, "HEAD")
            lines = on_disk(workspace.repo, path)
        if old:
            span = carried(old, trail.span, lines)
        else:
            span = now["start"], min(now["end"], len(lines))
    if not (span and Passage.of(lines, span)):
        return None
    return _unquoted(recording.anchor(workspace, path, span))


def _unquoted(stored: dict[str, object]) -> dict[str, object]:
    return {name: value for name, value in stored.items() if name != "quote"}
