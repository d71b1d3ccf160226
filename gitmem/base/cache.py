"""A file under `derived/` that holds what can be worked out again."""

from __future__ import annotations

import os
from zlib import crc32

from gitmem.base import lean_json
from gitmem.base.lean_typing import Generic, TypeVar
from gitmem.base.store import Store
from gitmem.base.text import encode_exactly

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable

T = TypeVar("T")


class Cache(Generic[T]):
    """One JSON value, and a key that says what it was worked out from.

    A file that is missing or damaged reads as None. One that cannot be written is done without.
    """

    def __init__(self, store: Store, *path: str) -> None:
        self._store = store
        self._path = path

    def get(self, key: object, compute: Callable[[], T]) -> T:
        """The value saved under this key; or else compute it, and save that."""
        value = self.load(key)
        if value is None:
            value = compute()
            self.save(value, key)
        return value

    def load(self, key: object = None) -> T | None:
        try:
            with open(self._store.path("derived", *self._path), "rb") as file:
                checksum, saved_key, content = file.readline(), file.readline(), file.read()
        except OSError:
            return None
        if checksum != b"%08x\n" % crc32(content, crc32(saved_key)) or saved_key != _line(key):
            return None
        value: T = lean_json.loads(content)
        return value

    def save(self, value: T, key: object = None) -> None:
        try:  # noqa: SIM105 (contextlib would slow every hook)
            self.write(value, key)
        except OSError:
            pass

    def write(self, value: T, key: object = None) -> None:
        """As `save`, for a value that the caller cannot go on without. Raises OSError."""
        content = _line(key) + lean_json.dumps(value).encode()
        folder = self._store.folder("derived", *self._path[:-1])
        sealed = b"%08x\n%b" % (crc32(content), content)
        self._store.write(os.path.join(folder, self._path[-1]), sealed)

    def delete(self) -> None:
        if os.path.exists(path := self._store.path("derived", *self._path)):
            os.unlink(path)


def stamp(path: str) -> str:
    """A part of a key that changes when the file does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def for_worktree(name: str, git_dir: str) -> str:
    """The name of one worktree's own cache, for what depends on its HEAD."""
    return f"{name}-{crc32(encode_exactly(git_dir)):08x}"


def _line(key: object) -> bytes:
    return lean_json.dumps(key).encode() + b"\n"
