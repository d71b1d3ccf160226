"""Taking in what is new in teammates' refs, and erasing what they have withdrawn."""

from gitmem.base import crash, times
from gitmem.base.errors import GitmemError, warn
from gitmem.base.event import Event, event_id, id_bytes
from gitmem.contract import fields
from gitmem.git.transport import RemoteError
from gitmem.index import erasure
from gitmem.index.indexer import Indexer
from gitmem.log import published, taken_back
from gitmem.log.intake import prepare
from gitmem.team import mirror, wire
from gitmem.team.cursors import Cursor, Cursors
from gitmem.team.mirror import Mirror
from gitmem.team.remote import Remote
from gitmem.vql.conditions import Match
from gitmem.workspace.workspace import Workspace

_MAX_WATCHED = 1000


class Reader:
    """`referring` has the latest arrivals that name other events: only they can conflict.

    `saw_withdrawals` says that a ref has withdrawn something since it was last read.
    """

    def __init__(self, workspace: Workspace, remote: Remote) -> None:
        self._workspace, self._remote = workspace, remote
        self._ours = {theirs: ours for ours, theirs in published.ids(workspace.repo.store).items()}
        self._withdrawn: dict[str, set[str]] = {}
        self._taken_back = set(published.withdrawn(workspace.repo.store))
        self.received: dict[str, int] = {}
        self.erased = 0
        self.saw_withdrawals = False
        self.referring: list[Event] = []

    def read(self, tips: dict[str, str]) -> Cursors:
        while True:
            cursors = Cursors(self._remote)
            if not (changed := cursors.changed(tips)):
                return cursors
            with mirror.opened(self._remote) as local:
                layouts = self._fetch(local, changed, cursors)
                crash.point("sync-fetched")
                # Erasing drops the mirror and the cursors, so all is read again: another ref may
                # hold the same event, and one ref must not be able to erase another's.
                if not self._erase_withdrawn():
                    self._take_in(local, layouts, cursors)
                    crash.point("sync-logged")
                    local.tidy(
                        [n for n in changed if n not in layouts or cursors[n].get("unwanted")]
                    )
                    cursors.save()
                    return cursors

    def _fetch(self, local: Mirror, names: list[str], cursors: Cursors) -> dict[str, wire.Layout]:
        layouts = {}
        self._withdrawn = {}
        for name, tip in local.fetch(names).items():
            if isinstance(tip, RemoteError):
                why = f"it is too large or cannot be fetched ({tip})"
                cursors[name].update({"tip": "", "skipped": why})
                continue
            cursors[name].update({"tip": tip, "skipped": ""})
            try:
                layouts[name] = layout = local.layout(tip)
            except wire.Refused as error:
                cursors[name]["skipped"] = str(error)
                continue
            self._withdrawn[name] = withdrawn = local.withdrawn(layout)
            self.saw_withdrawals |= taken_back.add(self._workspace.repo.store, name, withdrawn)
        return layouts

    def _erase_withdrawn(self) -> bool:
        if not any(self._withdrawn.values()):
            return False
        with self._workspace.writing() as indexer:
            snapshot = indexer.finish()
            ids = {
                event.id
                for name, withdrawn in self._withdrawn.items()
                for event in snapshot.all(Match(fields.ID, *withdrawn))
                if str(event.data.get("shared_from")).endswith("/" + name)
            }
            if ids:
                following = {event.id for event in erasure.followers(snapshot, ids)}
                erasure.begin(self._workspace.repo.store, "withdrawal", ids | following)
        self._workspace.finish_erasing()
        self.erased += len(ids)
        return bool(ids)

    def _take_in(self, local: Mirror, layouts: dict[str, wire.Layout], cursors: Cursors) -> None:
        with self._workspace.writing() as indexer:
            for done, (name, layout) in enumerate(layouts.items()):
                self._workspace.progress("Reading the team's refs", done, len(layouts))
                cursor = cursors[name]
                start = cursor.get("batches", 0)
                if cursor.get("digest") != event_id(layout.batches[:start]):
                    start, cursor["unwanted"], cursor["holds"] = 0, False, []
                withdrew = bool(self._withdrawn[name])
                cursor["history"] = withdrew and local.history_has_withdrawn_events(cursor["tip"])
                if cursor["history"]:
                    cursor["unwanted"] = True
                for content in local.read(layout.batches[start:]):
                    self._batch(indexer, name, cursor, content)
                    crash.point("sync-batch")
                cursor["batches"] = len(layout.batches)
                cursor["digest"] = event_id(layout.batches)

    def _batch(self, indexer: Indexer, name: str, cursor: Cursor, content: bytes) -> None:
        ref, prepared, bad, why = self._remote.prefix + name, [], 0, ""
        for line in filter(None, content.split(b"\n")):
            id = id_bytes(line).decode("ascii", "replace")
            if id in self._taken_back and id not in self._withdrawn[name]:
                cursor["holds"] = [*cursor.get("holds", []), id]
            if id in indexer.forgotten or id in self._taken_back:
                cursor["unwanted"] = True  # the mirror must not keep its bytes
            elif not (id in self._ours or id in self._withdrawn[name] or indexer.knows(id)):
                try:
                    event = self._adopted(wire.parse(line, self._workspace.kinds), ref, name)
                    prepared.append(prepare(event, self._workspace.redactor))
                except GitmemError as error:
                    bad += 1
                    if not why:
                        why = str(error) if isinstance(error, wire.Refused) else "it is not valid"
        if bad:
            warn(f"left out {bad:,} of the lines in {ref}; the first because {why}")
        if added := indexer.record(line for _, line in prepared):
            self.received[ref] = self.received.get(ref, 0) + added
        self.referring += [event for event, _ in prepared if wire.named(event)]
        del self.referring[:-_MAX_WATCHED]

    def _adopted(self, event: Event, ref: str, name: str) -> Event:
        """Mark where it came from, keep it out of our conversations, and undo a future time."""
        millis, now = times.from_iso(event.time), times.now()
        return event.replace(
            time=times.to_iso(now if millis > now + times.DAY else millis),
            session=event.session and f"{event.session}@{name}",
            data=wire.renamed(event.data, self._ours) | {"shared_from": ref},
        )
