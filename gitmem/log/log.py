"""The log: numbered lines that are appended durably, and read with no lock."""

from __future__ import annotations

import os
from _thread import allocate_lock
from bisect import bisect_right
from zlib import crc32

from gitmem.base.errors import GitmemError, warn
from gitmem.base.store import LockTimeout
from gitmem.log import forgotten, frames, overflow
from gitmem.log.segment import Segment, name_of, names_in, starts_in

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from gitmem.base.store import Store
    from gitmem.log.segment import KnownFrame

MAX_LINE = frames.MAX_LINE
_NEWLINE, _NUL = b"\n\0"  # as integers, which `in` finds faster
_CACHED_FRAMES = 256
_ABSORB_TIMEOUT_S = 0.1
_RUN_VERIFY = "run `git mem verify`"


class Log:
    """A line keeps its sequence number for good. Numbers rise, and may have gaps."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache_lock = allocate_lock()  # a server's threads may share one Log
        self._starts: list[int] = []
        self._known: dict[int, tuple[object, list[KnownFrame]]] = {}
        self._frames: dict[object, list[bytes]] = {}  # least recently used first
        self._warned: set[str] = set()

    def append(self, lines: Sequence[bytes], timeout: float = 2.0) -> int | None:
        """Store lines durably, under consecutive numbers, and return the first.

        If the lock's holder stalls for `timeout` seconds, the lines go to `overflow/` and the
        result is None. Lines of forgotten events are left out.
        """
        if not lines:
            return self.end()
        from gitmem.log.writer import Writer

        _check(lines)
        packed = list(frames.bodies(lines))  # compress first, to hold the lock less long
        try:
            try:
                with self._store.lock("log", timeout) as lock:
                    writer = Writer(self._store)
                    overflow.absorb(self._store, lock, writer, self.read)
                    if len(kept := forgotten.without(self._store, lines)) < len(lines):
                        packed = list(frames.bodies(kept))
                    return writer.append(packed) if kept else writer.end
            except LockTimeout:
                self.end()  # raises if the log has a newer format
                if kept := forgotten.without(self._store, lines):
                    overflow.put(self._store, list(frames.bodies(kept)))
                return None
        except OSError as error:
            raise GitmemError(self._cannot_write(error)) from error

    def absorb(self) -> None:
        """Append the lines that wait in `overflow/`, unless another process holds the lock."""
        if not overflow.waiting(self._store):
            return
        from gitmem.log.writer import Writer

        try:
            with self._store.lock("log", _ABSORB_TIMEOUT_S) as lock:
                overflow.absorb(self._store, lock, Writer(self._store), self.read)
        except LockTimeout:
            return
        except OSError as error:
            self._warn(f"{self._cannot_write(error)}; some events still wait in overflow/")

    def stamp(self) -> str:
        """A cheap value that changes whenever the log or the overflow folder does."""
        state: list[object] = [names_in(self._store, "overflow")]
        if starts := starts_in(self._store):
            state += self.folder_stamp()
            last = os.stat(self._store.path("log", name_of(starts[-1])))
            state.append(last.st_mtime_ns)
            return f"{starts[-1]}-{last.st_size}-{crc32(repr(state).encode()):08x}"
        return f"{crc32(repr(state).encode()):08x}"

    def folder_stamp(self) -> list[object]:
        """Changes with all but an append: any other change adds a file, or renames one."""
        try:
            with os.scandir(folder := self._store.path("log")) as entries:
                files = sorted((entry.name, entry.inode()) for entry in entries)
        except FileNotFoundError:
            return []
        return [files, os.stat(folder).st_mtime_ns]

    def read(self, start: int = 0) -> Iterator[tuple[int, bytes]]:
        """Each number from `start` on, with its line. Damage is skipped, with a warning."""
        starts = starts_in(self._store)
        seq, flags = start, 0
        for first in starts[max(0, bisect_right(starts, start) - 1) :]:
            if first > seq:
                self._warn(f"the log is missing events before {name_of(first)}; {_RUN_VERIFY}")
            with Segment(self._store, first) as segment:
                for piece in self._pieces(segment, start):
                    skip = max(0, start - piece.first)
                    yield from enumerate(piece.lines[skip:], piece.first + skip)
                    seq, flags = max(seq, piece.end), piece.flags
        if flags & frames.CONTINUED and starts_in(self._store) == starts:
            self._warn(f"the log is missing events after {name_of(starts[-1])}; {_RUN_VERIFY}")

    def get(self, seq: int) -> bytes | None:
        """The line with this number, or None if there is none."""
        with self._cache_lock:
            while True:
                try:
                    line = self._get(seq)
                except FileNotFoundError:
                    line = None
                if line or (starts := starts_in(self._store)) == self._starts:
                    return line
                self._starts = starts

    def end(self) -> int:
        """The number after the last that can be read. A frame being written is not counted."""
        starts = starts_in(self._store)
        if not starts:
            return 0
        with Segment(self._store, starts[-1]) as segment:
            if header := segment.last_header():
                return header.end
            ends = (piece.end for piece in segment.pieces() if piece.lines or not piece.damage)
            return max(ends, default=segment.start)

    def size(self) -> int:
        """Bytes on disk."""
        paths = (self._store.path("log", name_of(start)) for start in starts_in(self._store))
        return sum(map(os.path.getsize, paths))

    def close(self) -> None:
        """Free the caches. No file stays open between calls."""
        self._known.clear()
        self._frames.clear()

    def _get(self, seq: int) -> bytes | None:
        index = bisect_right(self._starts, seq)
        if not index:
            return None
        with Segment(self._store, self._starts[index - 1]) as segment:
            first, offset = self._seek(segment, seq)
            lines = self._lines_at(segment, offset)
            if 0 <= seq - first < len(lines):
                return lines[seq - first]
            for piece in self._pieces(segment, seq):  # its header may be all that is damaged
                if piece.end > seq:
                    if piece.lines and piece.first <= seq:
                        return piece.lines[seq - piece.first]
                    return None
        return None

    def _seek(self, segment: Segment, seq: int) -> tuple[int, int]:
        version, known = self._known.get(segment.start, (None, []))
        if version != segment.version:
            known = []
            self._known[segment.start] = segment.version, known
        return segment.seek(seq, known)

    def _lines_at(self, segment: Segment, offset: int) -> list[bytes]:
        key = segment.start, segment.version, offset
        lines = self._frames.pop(key, None)
        if lines is None:
            _, lines = segment.frame_at(offset) or (None, [])
        if lines and len(lines[0]) <= frames.FRAME_BYTES:
            self._frames[key] = lines
            if len(self._frames) > _CACHED_FRAMES:
                del self._frames[next(iter(self._frames))]
        return lines

    def _pieces(self, segment: Segment, seq: int) -> Iterator[frames.Piece]:
        """The pieces from the one that holds `seq`, with their damage reported."""
        if not segment.size:
            self._warn(f"log/{segment.name} is empty; {_RUN_VERIFY}")
        for piece in segment.pieces(segment.seek(seq, []) if seq > segment.start else None):
            if piece.damage and not segment.being_written(piece):
                self._warn(f"log/{segment.name} is damaged at byte {piece.offset}; {_RUN_VERIFY}")
            yield piece

    def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warn(message)

    def _cannot_write(self, error: OSError) -> str:
        return f"cannot write to the log in {self._store.root}: {error.strerror}"


def _check(lines: Sequence[bytes]) -> None:
    if (longest := max(map(len, lines))) > MAX_LINE:
        raise GitmemError(f"an event of {longest:,} bytes is over the limit of {MAX_LINE:,}")
    # A header's mark contains a NUL, so a line without one cannot be mistaken for a header.
    if not all(line and _NEWLINE not in line and _NUL not in line for line in lines):
        raise ValueError("a line of the log cannot be empty, or hold a newline or a NUL")
