"""Stored events that today's rules would mask, and masking them where they lie."""

from collections.abc import Iterator

from gitmem.base.event import Event, from_line, restated, to_line
from gitmem.contract import fields
from gitmem.index import erasure
from gitmem.index.snapshot import Snapshot
from gitmem.log import published
from gitmem.team import wire
from gitmem.workspace.workspace import Workspace

Masked = tuple[bytes, Event]  # a line of the log, and its event as it would be stored today


def find(workspace: Workspace) -> Iterator[Masked]:
    for _, line in workspace.log.read(0):
        event = from_line(line)
        if (masked := workspace.redactor.event(event)) != event:
            yield line, masked


def begin_masking(workspace: Workspace, snapshot: Snapshot, found: list[Masked]) -> None:
    """Each event keeps its id and its place. The caller holds the refresh lock."""
    erasure.begin(
        workspace.repo.store,
        "masking",
        _duplicate_ids(workspace, snapshot, found),
        [(line, to_line(event)) for line, event in found],
        to_send_again(workspace),
    )


def to_send_again(workspace: Workspace) -> set[str]:
    """Shared events with a secret, and those that name them, as the team's ids are hashes."""
    store, again = workspace.repo.store, set()
    changed: set[str] = set()  # by the team's ids
    for name in published.names(store):
        for id, line in published.batch(store, name):  # an event comes after those that it names
            try:
                event = wire.parse(line, workspace.kinds)
            except wire.Refused:
                continue
            if workspace.redactor.event(event) != event or changed.intersection(wire.named(event)):
                again.add(id)
                changed.add(event.id)
    return again


def _duplicate_ids(workspace: Workspace, snapshot: Snapshot, found: list[Masked]) -> set[str]:
    """The ids that plugins would derive from the masked text, for what they derived before."""
    derive = workspace.plugins.for_events("gitmem_derive", list[Event])
    ids = set()
    for line, masked in found:
        if "derived_from" not in masked.data:
            before = {event.id for event in derive(restated(from_line(line)))}
            after = {event.id for event in derive(restated(masked))}
            if before - after:
                ids |= {id for id in after - before if id and not snapshot.has(fields.ID, id)}
    return ids
