"""The ids of forgotten events, without their text. They cannot be rebuilt, so are not derived."""

from __future__ import annotations

import os

from gitmem.base.files import read_if_present

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from gitmem.base.store import Store

FILE = "forgotten"
UNDER_WAY = "forgetting"  # exists from an erasure's first step to its last
_MIN_LINES_FOR_SET = 16  # for fewer, as in a hook, searching the bytes beats building a set


def ids(store: Store) -> frozenset[str]:
    """The ids that must never be logged or indexed again."""
    return frozenset(read_list(store.path(FILE)))


def without(store: Store, lines: Sequence[bytes]) -> Sequence[bytes]:
    """These lines, except those of forgotten events."""
    listing = read_if_present(store.path(FILE))
    if not listing:
        return lines
    known = listing if len(lines) < _MIN_LINES_FOR_SET else frozenset(listing.split())
    return [line for line in lines if not (line[:7] == b'{"id":"' and line[7:23] in known)]


def add(store: Store, more: Iterable[str]) -> None:
    """Add ids to the list. The caller holds the refresh lock."""
    known = ids(store)
    if (every := known.union(more)) != known:
        write_list(store, store.path(FILE), every)


def under_way(store: Store) -> bool:
    """Whether an erasure is running, or was killed and has to be finished."""
    return os.path.exists(store.path(UNDER_WAY))


def read_list(path: str) -> list[str]:
    """The ids in a file that has one on each line, as this list and the team's lists have."""
    return read_if_present(path).decode("ascii", "ignore").split()


def write_list(store: Store, path: str, ids: Iterable[str]) -> None:
    store.write(path, "".join(id + "\n" for id in sorted(ids)).encode(), durable=True)
