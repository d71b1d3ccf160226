"""The notes that hooks leave in `spool/`, one file each, for whoever catches up next.

A note's lines are `commit <id> <ref>` or `<old id> <new id>`, and its last line is `end`.
"""

from __future__ import annotations

import os
import time

from gitmem.base.store import Store
from gitmem.base.text import decode

_END = b"end\n"
_ABANDONED_AFTER_S = 60  # after which the writer of an unfinished note is taken for dead


class Notes:
    """`commits` maps full ids to branches and `rewrites` holds (old, new), both oldest first."""

    def __init__(self) -> None:
        self.commits: dict[str, str | None] = {}
        self.rewrites: list[tuple[str, str]] = []


def pending(store: Store) -> bool:
    return any(map(_is_ready, _entries(store)))


def waiting(store: Store) -> list[tuple[int, str]]:
    """The time and path of each note that is ready to be taken, oldest first."""
    ready = [
        (entry.stat().st_mtime_ns, entry.path) for entry in _entries(store) if _is_ready(entry)
    ]
    return sorted(ready, key=lambda note: (note[0], len(note[1]), note[1]))


def leave_empty_note(store: Store) -> None:
    """Make `pending` true, so that a running worker goes round once more."""
    path = os.path.join(store.folder("spool"), f"{os.getpid()}.{os.urandom(4).hex()}")
    with open(store.open(path, os.O_WRONLY), "wb") as file:
        file.write(_END)


def take(store: Store) -> _Taking:
    """`with take(store) as notes` deletes the notes only if the block ends well."""
    return _Taking(store)


class _Taking:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._paths: list[str] = []

    def __enter__(self) -> Notes:
        notes = Notes()
        self._paths = [path for _, path in waiting(self._store)]
        for path in self._paths:
            with open(path, "rb") as file:
                for line in file:
                    _add(notes, line)
        notes.rewrites = list(dict.fromkeys(notes.rewrites))  # a reword is reported twice
        return notes

    def __exit__(self, failure: object, *_: object) -> None:
        if failure is None:
            for path in self._paths:
                os.unlink(path)


def _entries(store: Store) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(store.path("spool")) as entries:
            return [entry for entry in entries if entry.is_file(follow_symlinks=False)]
    except OSError:
        return []


def _is_ready(entry: os.DirEntry[str]) -> bool:
    """Whether a note is finished, or so old that its writer must have died."""
    try:
        status = entry.stat()
        with open(entry.path, "rb") as file:
            file.seek(max(0, status.st_size - len(_END) - 1))
            tail = file.read()
    except OSError:
        return False
    return tail in (_END, b"\n" + _END) or abs(time.time() - status.st_mtime) > _ABANDONED_AFTER_S


def _add(notes: Notes, line: bytes) -> None:
    if not line.endswith(b"\n"):
        return  # cut short, perhaps in the middle of an id
    first, second, ref, *_ = [*decode(line[:-1]).split(" "), "", ""]
    if not _is_id(second):
        return
    if first == "commit":
        branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
        notes.commits[second] = notes.commits.get(second) or branch
    elif _is_id(first) and first != second:
        notes.rewrites.append((first, second))


def _is_id(word: str) -> bool:
    return len(word) in (40, 64) and not word.strip("0123456789abcdef")
