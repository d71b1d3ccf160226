"""One model's vectors, mapped into memory, and the rows that are nearest to a query."""

import os
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gitmem.index.vectors.files import KEY, Files
from gitmem.index.vectors.sketch import Sketch

Vector = NDArray[np.float32]
Estimates = NDArray[np.int16] | Vector
Rows = NDArray[np.intp]

MAX_ROWS = 5  # of one event

_KEY = np.dtype([("seq", "<i8"), ("id", ">u8"), ("restates", ">u8")])
_ONE = 32767
_BLOCK = 512  # rows that fit in the processor's cache as floats
_FEW_ROWS = 20_000  # a sketch does not pay below this
_SHORTLIST = 1500  # rows whose estimate is checked, at the least
_PER_RESULT = 6  # more rows of the shortlist for each result
_SAMPLING = 16
_DOUBTFUL = 200  # rows past the k-th that their low bytes might still bring in


class Table:
    """`seqs` has each row's line in the log, or -1 where it was erased."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._stamp: object = None
        self._sketch: Sketch | None = None
        self._scans = 0
        self.seqs: NDArray[np.int64] = np.empty(0, np.int64)
        self.reload()

    def reload(self) -> bool:
        """Follow the files, and say whether they had changed."""
        rows = self.files.rows()
        status = os.stat(self.files.path("keys")) if rows else None
        stamp = (rows, status and (status.st_ino, status.st_mtime_ns))
        if stamp == self._stamp:
            return False
        self._coarse = self._mapped("coarse", np.int8, (rows, self.files.width))
        self._fine = self._mapped("fine", np.uint8, (rows, self.files.width))
        keys = self._mapped("keys", _KEY, (rows,))
        seqs = np.where((keys["id"] != 0) & (keys["seq"] >= 0), keys["seq"], -1)
        if (sketch := self._sketch) and not (
            0 <= rows - sketch.rows < _FEW_ROWS // 4
            and np.array_equal(seqs[: sketch.rows], self.seqs[: sketch.rows])
        ):
            self._sketch = None
        self._stamp, self._ids, self.seqs = stamp, keys["id"], seqs
        return True

    def id_at(self, row: int) -> str:
        return f"{int(self._ids[row]):016x}"

    def append(self, keys: Sequence[tuple[int, str, str]], vectors: Vector) -> None:
        packed = b"".join(KEY.pack(seq, *map(bytes.fromhex, ids)) for seq, *ids in keys)
        fixed = np.rint(vectors * _ONE).clip(-_ONE, _ONE).astype(np.int16)
        coarse, fine = (fixed >> 8).astype(np.int8), (fixed & 255).astype(np.uint8)
        self.files.append(packed, coarse.tobytes(), fine.tobytes())

    def rows_of(self, seqs: Collection[int]) -> Rows:
        lines = np.fromiter(seqs, np.int64, len(seqs))
        wanted = np.zeros(lines.max(initial=0) + 2, bool)  # the last stands for all other lines
        wanted[lines] = True
        return np.flatnonzero(wanted.take(np.minimum(self.seqs, len(wanted) - 1)))

    def best(self, query: Vector, rows: Rows, k: int) -> list[tuple[int, int, float]]:
        """The k nearest of these rows, each with its line and its exact cosine."""
        rows = rows[self.seqs[rows] >= 0]
        high = _products(self._coarse, rows, query)
        if len(rows) > k + _DOUBTFUL:
            likely = np.argpartition(-high, k + _DOUBTFUL)[: k + _DOUBTFUL]
            rows, high = rows[likely], high[likely]
        cosines = (high * 256 + _products(self._fine, rows, query)) / _ONE
        order = np.argsort(-cosines)[:k]
        rows = rows[order]
        return list(
            zip(rows.tolist(), self.seqs[rows].tolist(), cosines[order].tolist(), strict=True)
        )

    def estimates(self, query: Vector) -> Estimates:
        """For `shortlist`. Only a process that asks twice pays for making a sketch."""
        self._scans += 1
        if self._sketch is None and self._scans > 1 and len(self.seqs) > _FEW_ROWS:
            self._sketch = Sketch(self._coarse)
        if self._sketch:
            return self._sketch.estimates(query)
        return _products(self._coarse, np.arange(len(self.seqs)), query)

    def shortlist(self, estimates: Estimates, k: int) -> Rows:
        """Rows among which the k nearest are, with all that are newer than the estimates."""
        place = (_SHORTLIST + _PER_RESULT * k) // _SAMPLING
        if place >= len(sample := estimates[::_SAMPLING]):
            return np.arange(len(self.seqs))
        likely = np.flatnonzero(estimates >= np.partition(sample, -place)[-place])
        return np.concatenate([likely, np.arange(len(estimates), len(self.seqs))])

    def _mapped(self, name: str, kind: DTypeLike, shape: tuple[int, ...]) -> NDArray[Any]:
        if not shape[0]:
            return np.empty(shape, kind)
        return np.asarray(np.memmap(self.files.path(name), kind, "r", shape=shape))


def _products(plane: NDArray[np.integer], rows: Rows, query: Vector) -> Vector:
    found = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _BLOCK):
        block = plane.take(rows[start : start + _BLOCK], axis=0)
        found[start : start + _BLOCK] = block.astype(np.float32) @ query
    return found
