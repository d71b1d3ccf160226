"""Loading the embedder, and giving vectors to the events that lack them."""

import hashlib
import math
import os
import re
import time
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from gitmem.base import crash, times
from gitmem.base.cache import Cache
from gitmem.base.config import Config
from gitmem.base.errors import GitmemError
from gitmem.base.event import Event, from_line, id_of_line, restated
from gitmem.base.progress import Progress
from gitmem.base.store import Store
from gitmem.contract import fields
from gitmem.index import queries, ranking
from gitmem.index.kinds import Kinds
from gitmem.index.queries import combine
from gitmem.index.snapshot import Snapshot
from gitmem.index.vectors import files, switch
from gitmem.index.vectors.table import MAX_ROWS, Table, Vector
from gitmem.log.log import Log
from gitmem.plugins.manager import Plugins
from gitmem.vql.conditions import Match

_NOISE = Match(fields.KIND, "tool") | Match(fields.IS, fields.BOOKKEEPING)
_BATCH = 64
_PASSAGE = 900  # characters; about what the model reads at once
_MAX_PASSAGES = MAX_ROWS - 1  # beside the title
_FILES_NAMED = 5


class _Saved(TypedDict):
    """How far the log has vectors, the id of the line before that, and how many rows that took."""

    cursor: int
    last: str
    rows: int


class Embedding:
    """A loaded model and its vectors."""

    def __init__(
        self, store: Store, log: Log, kinds: Kinds, config: Config, plugins: Plugins
    ) -> None:
        self._store, self._log, self._kinds = store, log, kinds
        self.name = switch.name(config)
        embedder, model = switch.chosen(config)
        plugins.add("minilm", "gitmem.index.vectors.minilm")
        self._model = plugins.first("gitmem_embedder", name=embedder, model=model)
        if self._model is None:
            raise GitmemError(f"no plugin has the embedder {embedder!r}; see semantic.embedder")
        width = self.vectors(["width"]).shape[1]
        digest = hashlib.blake2b(os.fsencode(self.name), digest_size=8).hexdigest()
        self.table = Table(files.Files(store, f"{digest}-{width}", width))
        self._saved = Cache[_Saved](store, "vectors", self.table.files.folder, "state.json")
        self._complete: object = None  # the state of the log at which none was waiting

    def vectors(self, texts: Sequence[str]) -> Vector:
        """A unit vector for each text."""
        clean = [text.encode(errors="replace").decode() for text in texts]
        try:
            found = np.array(self._model(clean), np.float32)
            if found.ndim != 2 or len(found) != len(texts) or not found.size:
                raise ValueError(f"it gave the shape {found.shape} for {len(texts)} texts")
            if not np.isfinite(found).all():
                raise ValueError("it gave a value that is not a number")
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise GitmemError(f"the embedder {self.name} failed: {cause}") from error
        found /= np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-12)
        return found

    def catch_up(self, snapshot: Snapshot, progress: Progress, seconds: float) -> tuple[int, int]:
        """Embed for about that long. Says how many events were embedded, and how many wait."""
        state = (snapshot.state.cursor, snapshot.state.last_id)
        if not self.table.reload() and self._complete == state:
            return 0, 0
        self._complete = None
        deadline, done = time.monotonic() + seconds, 0
        waiting = self._waiting(snapshot)
        while done < len(waiting) and time.monotonic() < deadline:
            progress("Embedding", done, len(waiting))
            self._embed(batch := waiting[done : done + _BATCH])
            done += len(batch)
        self.table.reload()
        if done == len(waiting):
            crash.point("embed.before_state")
            self._save(snapshot.state.cursor)
            self._complete = state
        return done, len(waiting) - done

    def _waiting(self, snapshot: Snapshot) -> list[int]:
        """The lines without a vector, those that would rank highest first."""
        later = queries.from_line(self._settled())
        query = combine([later], [snapshot.query(_NOISE)])
        if not (count := snapshot.count(query)):
            return []
        addresses = [address for _, address in snapshot.searcher.search(query, count, False).hits]
        known, now = set(self.table.seqs.tolist()), times.now()
        columns = (snapshot.column(name, addresses) for name in ("seq", "time", "weight"))
        order = [
            (math.log2(2 + weight) * ranking.recency(now - when), when, seq)
            for seq, when, weight in zip(*columns, strict=True)
            if seq not in known
        ]
        return [seq for *_, seq in sorted(order, reverse=True)]

    def _embed(self, seqs: list[int]) -> None:
        log, keys, texts = self._log, [], []
        for seq in sorted(seqs):
            if line := log.get(seq):
                event = restated(from_line(line))
                restates = event.id if re.fullmatch("[0-9a-f]{16}", event.id) else files.NO_ID.hex()
                for passage in passages(event, self._kinds[event.kind].weight):
                    keys.append((seq, id_of_line(line), restates))
                    texts.append(passage)
        if not texts:
            return
        vectors = self.vectors(texts)
        with files.locked(self._store):
            self.table.reload()
            # Meanwhile another process may have embedded an event, or forgotten it.
            known = set(self.table.seqs[self.table.rows_of(seqs)].tolist())
            new = [at for at, key in enumerate(keys) if key[0] not in known and log.get(key[0])]
            if new:
                self.table.append([keys[at] for at in new], vectors[new])

    def _settled(self) -> int:
        """The line before which all have their vectors, unless the files or the log lost some."""
        saved, had_strays = self._saved.load(), self._drop_strays()
        intact = saved and not had_strays and saved["rows"] <= len(self.table.seqs)
        if saved and intact and saved["last"] == self._id(saved["cursor"]):
            return saved["cursor"]
        if saved:  # or it would pass for true again, once the files have grown back
            self._save(0)
        return 0

    def _drop_strays(self) -> bool:
        """Erase the vectors of lines that the log lost from its end, as it reuses their numbers."""
        table, strays = self.table, []
        for row in np.argsort(table.seqs, kind="stable")[::-1]:
            if table.seqs[row] < 0 or self._id(int(table.seqs[row]) + 1) == table.id_at(row):
                break
            strays.append(int(row))
        if strays:
            with files.locked(self._store):
                table.files.blank(strays)
            table.reload()
        return bool(strays)

    def _save(self, cursor: int) -> None:
        state: _Saved = {"cursor": cursor, "last": self._id(cursor), "rows": len(self.table.seqs)}
        if self._saved.load() != state:
            self._saved.write(state)

    def _id(self, cursor: int) -> str:
        """The id of the line before this one."""
        line = self._log.get(cursor - 1) if cursor else None
        return id_of_line(line) if line else ""


def passages(event: Event, weight: float) -> list[str]:
    """What stands for an event: the start of its text in pieces, each under its title.

    A weighty event's title, which somebody wrote to sum it up, also stands alone: among details
    and file names its meaning is diluted.
    """
    title, text = event.title[: _PASSAGE // 3], event.text[: _PASSAGE * _MAX_PASSAGES].strip()
    pieces = re.findall(rf"(?s)\S.{{0,{_PASSAGE}}}(?!\S)|\S{{1,{_PASSAGE}}}", text) or [""]
    names = " ".join([*event.tags, *event.files][:_FILES_NAMED])
    parts = ((title, piece, names) for piece in pieces[:_MAX_PASSAGES])
    found = ["\n".join(filter(None, part)) or event.kind for part in parts]
    return list(dict.fromkeys([title, *found])) if title and weight > 1 else found
