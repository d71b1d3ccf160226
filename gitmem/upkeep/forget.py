"""Erasing events, or masking the secrets in them, and saying what that leaves."""

from typing import NamedTuple

from gitmem.base.errors import UsageError
from gitmem.base.event import Event, id_of_line, restated, strings
from gitmem.contract import fields
from gitmem.contract.event_json import event_json
from gitmem.contract.replies import ForgetReply
from gitmem.index import erasure
from gitmem.index.snapshot import Snapshot
from gitmem.log import published
from gitmem.log.verify import verify
from gitmem.status import trust
from gitmem.team import clone
from gitmem.upkeep import choosing, other_copies, stored_secrets
from gitmem.vql.conditions import Match
from gitmem.workspace import actor
from gitmem.workspace.workspace import Workspace


class Selection(NamedTuple):
    """What to forget. Exactly one is given."""

    ids: list[str]
    query: str | None
    text: str | None
    secrets: bool


def forget(
    workspace: Workspace, selection: Selection, dry_run: bool, memory_of: other_copies.MemoryOf
) -> ForgetReply:
    """With `dry_run`, only say what would be done."""
    given = [
        bool(selection.ids),
        selection.query is not None,
        selection.text is not None,
        selection.secrets,
    ]
    if sum(given) != 1:
        ways = "by ids or by --query, --text or --secrets"
        raise UsageError(
            f"name what to forget {ways}, not both"
            if any(given)
            else f"name what to forget, {ways}"
        )
    if selection.text is not None and not selection.text.strip():
        raise UsageError("the text is empty, and would match everything")
    report = _forget_here(workspace, selection, dry_run)
    # The locks are free by now, so two repositories cannot wait for each other.
    erase = None if dry_run or selection.secrets else _erase_copies
    report["copies"] = other_copies.follow(workspace.repo.store, report["events"], memory_of, erase)
    return report


def _erase_copies(workspace: Workspace, ids: list[str]) -> None:
    _forget_here(workspace, Selection(ids, None, None, secrets=False), dry_run=False)


def _forget_here(workspace: Workspace, selection: Selection, dry_run: bool) -> ForgetReply:
    act = _mask if selection.secrets else _erase
    if dry_run:
        with workspace.current() as snapshot:
            return act(workspace, snapshot, selection, dry_run)
    with clone.sync_lock(workspace.repo):
        with workspace.writing() as indexer:
            report = act(workspace, indexer.finish(), selection, dry_run)
        workspace.finish_erasing()
    return report


def _erase(
    workspace: Workspace, snapshot: Snapshot, selection: Selection, dry_run: bool
) -> ForgetReply:
    texts: list[str] = []
    if selection.query is not None:
        events, texts = choosing.matching(workspace, snapshot, selection.query)
    elif selection.text is not None:
        events = list(choosing.holding(workspace.log, [selection.text]))
    else:
        events = choosing.named(workspace, snapshot, selection.ids)
    if selection.text is None and not dry_run:  # a secret must go, whoever notices it
        _check_may_erase(workspace, snapshot, events)
    events = choosing.with_followers(workspace, snapshot, events)
    ids, store = {event.id for event in events}, workspace.repo.store
    versions = snapshot.all(Match(fields.ID, *ids))
    sources = set(strings([event.data.get("derived_from") for event in versions])) - ids
    left = choosing.holding(workspace.log, texts) if texts else ()
    report = _report(workspace, events, dry_run)
    report["sources"] = [event_json(event) for event in _latest(snapshot, sources)]
    report["shared"] = sorted(ids.intersection(published.ids(store)))
    report["left"] = list(dict.fromkeys(event.id for event in left if event.id not in ids))
    if events and not dry_run:
        erasure.begin(store, "forget", _every_id(workspace, snapshot, events))
    return report


def _check_may_erase(workspace: Workspace, snapshot: Snapshot, events: list[Event]) -> None:
    """An agent cannot erase a record that it could only propose to retire."""
    if actor.has_final_say(workspace):
        return
    for event in events:
        is_record = event.kind == "note" or workspace.kinds[event.kind].core
        if is_record and not trust.is_pending(workspace, snapshot, event):
            raise UsageError(
                f"nothing was erased: a person stands behind the {event.kind} {event.id[:8]}, and "
                "this is an agent's shell; `git mem retire` proposes to take it out of use"
            )


def _mask(
    workspace: Workspace, snapshot: Snapshot, selection: Selection, dry_run: bool
) -> ForgetReply:
    found = list(stored_secrets.find(workspace))
    events = {event.id: event for event in (restated(masked) for _, masked in found)}
    report = _report(workspace, list(events.values()), dry_run)
    if found:
        report["shared"] = sorted(stored_secrets.to_send_again(workspace))
    if found and not dry_run:
        stored_secrets.begin_masking(workspace, snapshot, found)
    return report


def _latest(snapshot: Snapshot, ids: set[str]) -> list[Event]:
    return list({event.id: event for event in snapshot.all(Match(fields.ID, *ids))}.values())


def _every_id(workspace: Workspace, snapshot: Snapshot, events: list[Event]) -> set[str]:
    """All the ids under which the events are logged, or could come back."""
    ids = {event.id for event in events}
    versions = map(workspace.log.get, snapshot.lines(snapshot.query(Match(fields.ID, *ids))))
    shared = published.ids(workspace.repo.store)
    return ids.union(
        (id_of_line(line) for line in versions if line),
        (shared[id] for id in ids if id in shared),
        choosing.marks_of(snapshot, events),
    )


def _report(workspace: Workspace, events: list[Event], dry_run: bool) -> ForgetReply:
    damaged: set[str] = set()
    if events:
        log = verify(workspace.repo.store)
        damaged = {damage.segment for damage in log.damage if damage.length}.union(log.set_aside)
    return {
        "dry_run": dry_run,
        "events": [event_json(event) for event in events],
        "sources": [],
        "shared": [],
        "left": [],
        "copies": [],
        "damaged": sorted(damaged),
    }
