"""Bringing this clone's ref on a remote in line with what the clone has published."""

from gitmem.base import crash
from gitmem.base.errors import GitmemError, warn
from gitmem.base.event import from_line, id_of_line
from gitmem.contract import fields
from gitmem.contract.event_json import event_json
from gitmem.contract.replies import EventJson
from gitmem.git.transport import Rejected
from gitmem.log import published, taken_back
from gitmem.log.published import Entry
from gitmem.team import mirror, outgoing, wire
from gitmem.team.clone import Push, Pushes
from gitmem.team.mirror import Mirror
from gitmem.team.remote import Remote
from gitmem.workspace.workspace import Workspace

_Batches = dict[int, list[bytes]]
_MAX_NAMED = 20


class Publisher:
    """`tip` is where the ref is now, and `last` our push that left it there, if one did.

    `in_history` counts the withdrawn events that a remote keeps, since it refuses forced pushes.
    """

    def __init__(
        self, workspace: Workspace, remote: Remote, tip: str | None, last: Push | None
    ) -> None:
        self._workspace, self._remote = workspace, remote
        self._store, self._tip = workspace.repo.store, tip
        self._withdrawn = published.withdrawn(self._store)
        self.withdrawing = len(self._withdrawn) - last["withdrawn"] if last else 0
        self._batches_on_remote = last["batches"] if last else 0
        self.in_history = last.get("in_history", 0) if last else 0
        self._held_back: set[str] = set()
        self._is_as_left = last is not None
        self._parent = tip if last and not (self.withdrawing or self.in_history) else None

    def would_send(self, kept: int) -> list[EventJson]:
        """What a sync would add to the ref, if the first `kept` batches stay as they are."""
        workspace, names = self._workspace, published.names(self._store)[:kept]
        batches = self._lines(names, self._batches_on_remote)
        lines = [line for batch in batches.values() for line in batch]
        with self._workspace.current() as snapshot:
            offered = [event for event, _ in outgoing.from_plugins(workspace)]
            new = outgoing.entries(workspace, snapshot, offered, published.ids(self._store, names))
        lines += [line for _, line in self._without(taken_back.ids(self._store), new)]
        self._name_held_back()
        return [event_json(from_line(line)) for line in lines]

    def stage(self) -> str:
        """Publish locally what is new. Returns the stamp of the log that was looked through."""
        workspace = self._workspace
        with self._workspace.current() as snapshot:
            offered, cursor = outgoing.from_plugins(workspace), snapshot.state.cursor
            unlogged = [line for event, line in offered if not snapshot.has(fields.ID, event.id)]
        if unlogged:
            with self._workspace.writing() as indexer:
                indexer.record(unlogged)
        if not workspace.plugins.failures:
            workspace.folder.unsynced.save(cursor)
        with self._workspace.current() as snapshot:
            events = [event for event, _ in offered]
            new = outgoing.entries(workspace, snapshot, events, published.ids(self._store))
            stamp = snapshot.state.stamp
        withdrawn = set(self._withdrawn)
        new = [entry for entry in new if id_of_line(entry[1]) not in withdrawn]
        for batch in outgoing.in_batches(self._without(taken_back.ids(self._store), new)):
            published.add(self._store, batch)
        crash.point("sync-staged")
        return stamp

    def push(self, name: str, pushes: Pushes) -> list[EventJson]:
        """Returns the events that the ref did not have."""
        names = published.names(self._store)
        batches = self._lines(names, self._batches_on_remote if self._parent else 0)
        self._name_held_back()
        if len(names) == self._batches_on_remote and self._parent == self._tip:
            return []
        with mirror.opened(self._remote) as local:
            try:
                self._send(local, name, self._parent, batches, pushes, in_history=0)
            except Rejected:
                if self._parent or not self._tip:
                    raise
                self._send_without_force(local, name, batches, pushes)
            local.tidy([])
        new = (
            line for n, lines in batches.items() if n >= self._batches_on_remote for line in lines
        )
        return [event_json(from_line(line)) for line in new]

    def _lines(self, names: list[str], start: int) -> _Batches:
        """Another ref's list must not stop what is published already, since its ids are public."""
        barred, batches = taken_back.by_ref(self._store, taken_back.OWN), {}
        for number in range(start, len(names)):
            entries = outgoing.published_entries(self._workspace, names[number])
            batches[number] = [line for _, line in self._without(barred, entries)]
        return batches

    def _without(self, barred: set[str], entries: list[Entry]) -> list[Entry]:
        self._held_back.update(id for id, line in entries if id_of_line(line) in barred)
        return [(id, line) for id, line in entries if id_of_line(line) not in barred]

    def _name_held_back(self) -> None:
        if ids := sorted(id[:8] for id in self._held_back):
            more = f" (and {len(ids) - _MAX_NAMED:,} more)" if len(ids) > _MAX_NAMED else ""
            warn(
                "events that were shared and taken back are here again, perhaps from a backup, and "
                f"are not sent; erase them with `git mem forget {' '.join(ids[:_MAX_NAMED])}`{more}"
            )

    def _send_without_force(
        self, local: Mirror, name: str, batches: _Batches, pushes: Pushes
    ) -> None:
        """A commit on top leaves the withdrawn events in history, but teammates erase them."""
        if self._is_as_left and not self.withdrawing and len(batches) == self._batches_on_remote:
            place = self._remote.place_of(name)
            pushes.set(place, pushes.at(place)[:-1])
            return
        kept = self.in_history + self.withdrawing if self._is_as_left else len(self._withdrawn)
        try:
            self._send(local, name, self._tip, batches, pushes, in_history=kept)
        finally:
            local.tidy([name])  # the history that was fetched holds what was forgotten

    def _send(
        self,
        local: Mirror,
        name: str,
        parent: str | None,
        batches: _Batches,
        pushes: Pushes,
        in_history: int,
    ) -> None:
        tip = local.commit(name, parent, batches, self._withdrawn)
        try:
            local.layout(tip)
        except wire.Refused as error:
            raise GitmemError(f"the team would skip this clone's ref, as {error}") from None
        count, place = len(published.names(self._store)), self._remote.place_of(name)
        push: Push = {"tip": tip, "batches": count, "withdrawn": len(self._withdrawn)}
        if in_history:
            push["in_history"] = in_history
        crash.point("sync-committed")
        pushes.set(place, [*pushes.at(place), push])  # first, in case we never learn if it landed
        crash.point("sync-pushing")
        local.push(name, tip, replacing=None if parent else self._tip)
        crash.point("sync-pushed")
        pushes.set(place, [push | {"landed": True}])
        self.in_history = in_history
