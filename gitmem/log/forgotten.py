"""The ids of what was forgotten, and never its words. They lie beside the log, not in derived/."""

from __future__ import annotations

import os

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterable

    from gitmem.store import Store

FILE = "forgotten"
UNDER_WAY = "forgetting"  # exists from an erasure's first step to its last


def ids(store: Store) -> frozenset[str]:
    """The ids that must never be logged or indexed again."""
    try:
        with open(store.path(FILE), encoding="ascii", errors="ignore") as file:
            return frozenset(file.read().split())
    except FileNotFoundError:
        return frozenset()


def add(store: Store, more: Iterable[str]) -> None:
    """The caller holds the refresh lock."""
    known = ids(store)
    if (every := known.union(more)) != known:
        content = "".join(id + "\n" for id in sorted(every))
        store.write(store.path(FILE), content.encode(), durable=True)


def under_way(store: Store) -> bool:
    """Whether an erasure is running, or was killed and has to be finished."""
    return os.path.exists(store.path(UNDER_WAY))
