"""Bringing the index up to date with the log, and logging what plugins derive on the way."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import tantivy

from gitmem.base import crash, times
from gitmem.base.errors import UsageError, warn
from gitmem.base.event import Event, from_line, id_of_line, restated, revision_of
from gitmem.base.progress import Progress
from gitmem.base.runs import RUN_SIZE, runs
from gitmem.contract import fields
from gitmem.contract.plugin_types import Kind
from gitmem.git.objects import Objects
from gitmem.index import analysis, documents, versions
from gitmem.index.folder import IndexFolder
from gitmem.index.kinds import Kinds
from gitmem.index.snapshot import Snapshot
from gitmem.log import forgotten, overflow
from gitmem.log.intake import check
from gitmem.plugins.manager import Plugins
from gitmem.vql.conditions import Match

# Documents between commits. Their ids are held in memory, and a merge maps eight such batches.
_BATCH = 30_000
_DERIVED_BATCH = 2000
_MAX_MISSING = 50
_HEAP = 48_000_000


class Indexer:
    """The index's one writer. Its user holds the refresh lock, and calls `finish`."""

    def __init__(
        self,
        folder: IndexFolder,
        kinds: Kinds,
        plugins: Plugins,
        objects: Objects,
        prepare: Callable[[Event], tuple[Event, bytes]],
        progress: Progress,
        is_private: Callable[[str], bool],
    ) -> None:
        self._is_private = is_private
        self.folder = folder
        self._log, self._kinds, self._plugins, self._objects = folder.log, kinds, plugins, objects
        self._prepare, self._progress = prepare, progress
        self._writer: tantivy.IndexWriter | None = None
        self._added = 0
        self._plugin_fields = plugins.for_events("gitmem_fields", _values)
        self._plugin_derive = plugins.for_events("gitmem_derive", _events)
        self.forgotten = forgotten.ids(folder.store)
        self._fresh: dict[str, object] = {}  # uncommitted ids, and what they were derived from
        snapshot = folder.open()
        self.snapshot = snapshot if snapshot and self._follows_log(snapshot) else folder.create()
        self._state = self.snapshot.state
        self._kept_times = versions.KeptTimes(self.snapshot)
        # By the source's line. They wait until the log is read to its end, as it may hold them.
        self._derived: dict[int, list[Event]] = {}
        missing_objects, self._state.missing_objects = self._state.missing_objects, []
        for seq in sorted({*self._state.underived, *missing_objects}):
            if event := self.snapshot.event(seq):
                self._derive(seq, event)

    def knows(self, id: str) -> bool:
        """Whether an event is in the memory, or was forgotten and must stay out of it."""
        if id in self._fresh or id in self.forgotten:
            return True
        return self.snapshot.searcher.doc_freq("key", "id:" + id) > 0

    def record(self, lines: Iterable[bytes], parsed: Mapping[str, Event] | None = None) -> int:
        """Log and index those of `prepare`'s lines that are new, and say how many were.

        `parsed` has the lines' events by id, if the caller has read them already.
        """
        new: dict[str, bytes] = {}
        for line in lines:
            if not self.knows(id := id_of_line(line)):
                new.setdefault(id, line)
        if new and self._log.append(list(new.values())) == self._state.cursor:
            events = (parsed[id] if parsed else from_line(line) for id, line in new.items())
            for run in runs(events):
                self._add(range(self._state.cursor, self._state.cursor + len(run)), run)
        elif new:  # another writer came between
            self.follow()
        if self._added >= _BATCH:
            self._flush()
        return len(new)

    def follow(self) -> None:
        """Index the lines that others have logged."""
        start, end = self._state.cursor, self._log.end()
        for run in runs(self._log.read(start)):
            new: dict[str, tuple[int, bytes]] = {}
            for seq, line in run:
                if not self.knows(id := id_of_line(line)):
                    new.setdefault(id, (seq, line))
            if new:
                seqs, lines = zip(*new.values(), strict=True)
                self._add(seqs, list(map(from_line, lines)))
            self._state.cursor, self._state.last_id = seq + 1, id
            if len(run) == RUN_SIZE:
                self._progress("Indexing", seq - start, end - start)
            if self._added >= _BATCH:
                self._flush()

    def commit(self) -> None:
        """Make all that was added visible in `snapshot`, with what follows from it."""
        while seqs := list(self._derived)[:_DERIVED_BATCH]:
            self._log_derived([event for seq in seqs for event in self._derived[seq]])
            for seq in seqs:
                del self._derived[seq]
        if self._added:
            self._flush()

    def finish(self) -> Snapshot:
        """Index all that the log holds by now, and close the index."""
        self.follow()
        self.commit()
        stamp = self._log.stamp()  # only now, since the commit may have logged derived events
        self.follow()
        self.commit()
        self._find_hidden_lines()
        self._state.stamp = "" if overflow.waiting(self.folder.store) else stamp
        self._save(self.snapshot.size)
        self.close()
        self.snapshot.head_moved()
        return self.snapshot

    def close(self) -> None:
        if self._writer:
            writer, self._writer = self._writer, None
            writer.wait_merging_threads()
            self.folder.tidy(self.snapshot.size)

    def _add(self, seqs: Sequence[int], logged: list[Event]) -> None:
        """Index a run of events, one step at a time."""
        events = list(map(restated, logged))
        kinds = [self._kinds[event.kind] for event in events]
        millis = [times.from_iso(event.time) for event in events]
        values = list(map(documents.exact_values, events, kinds))
        for row in zip(seqs, logged, events, kinds, values, strict=True):
            self._take_in(*row)
        made = list(map(documents.document, events, seqs, millis, kinds, values))
        add_document = self._open_writer().add_document
        for document, time, kind in zip(made, millis, kinds, strict=True):
            add_document(document)
            self._state.widen_bounds(time, kind.weight)
        self._added += len(made)

    def _take_in(
        self, seq: int, logged: Event, event: Event, kind: Kind, values: list[tuple[str, str]]
    ) -> None:
        """Note the event in the state, show it to the plugins, and add to its `values`."""
        state = self._state
        if event is not logged:
            values.append(("id", logged.id))
            state.revised.append(event.id)
        elif same := versions.correction(event):  # so that it is not logged again as one
            values.append(("id", same.id))
            self._fresh[same.id] = event.data["derived_from"]
        if kind.bookkeeping:
            state.apply(event)
        values += self._plugin_fields(event)
        if "derived_from" not in event.data:
            self._derive(seq, event)
        state.cursor, state.last_id = seq + 1, logged.id
        self._fresh[logged.id] = logged.data.get("derived_from")

    def _derive(self, seq: int, event: Event) -> None:
        misses = self._objects.misses
        self._objects.hidden = self._is_private  # what a plugin derives from a file is logged
        try:
            derived = self._plugin_derive(event)
        finally:
            self._objects.hidden = None
        if derived:
            self._derived[seq] = [_derived_from(event, made) for made in derived]
        if self._objects.misses > misses:
            self._state.missing_objects = [*self._state.missing_objects, seq][-_MAX_MISSING:]

    def _log_derived(self, derived: list[Event]) -> None:
        """An id that another source gave first is logged as a revision of that event."""
        sources: dict[str, object] = {}
        lines = []
        for made in derived:
            try:
                event, line = self._prepare(self._kept_times.applied(made))
            except UsageError as error:
                warn(f"a plugin derived a {made.kind} event that cannot be stored: {error}")
                continue
            if event.id in self.forgotten:
                continue
            source = str(event.data["derived_from"])
            is_new = event.id not in sources and not self.knows(event.id)
            if event.id not in sources:
                sources[event.id] = source if is_new else self._source_of(event.id)
            if not is_new and (corrected := versions.correction(event)):
                event, line = self._prepare(corrected)
            elif sources[event.id] != source:
                event, line = self._prepare(revision_of(event, source))
            lines.append(line)
        self.record(lines)

    def _source_of(self, id: str) -> object:
        if id in self._fresh:
            return self._fresh[id]
        first = self.snapshot.all(Match(fields.ID, id))[:1]
        return first[0].data.get("derived_from") if first else None

    def _flush(self) -> None:
        self._save(self.snapshot.size + self._added)
        crash.point("index.before_commit")
        self._open_writer().commit()
        crash.point("index.after_commit")
        self.snapshot.index.reload()
        self.snapshot.searcher = self.snapshot.index.searcher()
        self._added = 0
        self._fresh.clear()

    def _find_hidden_lines(self) -> None:
        """Find the lines that a search must leave out: rewritten commits, and old versions."""
        snapshot, state = self.snapshot, self._state
        state.replaced = snapshot.lines(snapshot.query(Match(fields.ORIGIN, *state.rewritten)))
        known = dict(state.derived_from_rewritten)
        state.derived_from_rewritten = [
            (seq, known.get(seq) or self._describe(seq)[2])
            for seq in snapshot.lines(snapshot.query(Match(fields.DERIVED, *state.rewritten)))
        ]
        for id in set(state.revised):
            lines = snapshot.lines(snapshot.query(Match(fields.ID, id)))
            state.versions[id] = [self._describe(seq) for seq in lines]
        state.revised = []

    def _describe(self, seq: int) -> tuple[int, int, str]:
        event = self.snapshot.event(seq)
        if event is None or "derived_from" not in event.data:  # then the last version wins
            return 0, seq, ""
        return versions.millis_of(event), seq, event.commit or ""

    def _save(self, count: int) -> None:
        self._state.underived = list(self._derived)
        failures = self._plugins.failures.items()
        self._state.failures |= {name: why for name, why in failures if why.startswith("gitmem_")}
        self.folder.save_state(self._state, count)

    def _follows_log(self, snapshot: Snapshot) -> bool:
        state = snapshot.state
        line = self._log.get(state.cursor - 1) if state.cursor else None
        return (id_of_line(line) if line else "") == state.last_id

    def _open_writer(self) -> tantivy.IndexWriter:
        if self._writer is None:
            index = self.snapshot.index
            index.register_tokenizer("stem", analysis.analyzer(stemmed=True))
            index.register_tokenizer("word", analysis.analyzer(stemmed=False))
            self._writer = index.writer(_HEAP, 1)
        return self._writer


def _values(answer: Mapping[str, Iterable[object] | float]) -> list[tuple[str, str]]:
    return [
        (field, str(value))
        for field, values in answer.items()
        for value in ([values] if isinstance(values, str | int | float) else values)
    ]


def _events(answer: Iterable[Event]) -> list[Event]:
    events = list(answer)
    for event in events:
        check(event)
    return events


def _derived_from(source: Event, made: Event) -> Event:
    data = made.data | {"derived_from": source.id}
    if "imported_from" in source.data:
        data["imported_from"] = source.data["imported_from"]
    if "shared_from" in source.data:
        data["shared_from"] = source.data["shared_from"]
    return made.replace(time=made.time or source.time, data=data)
