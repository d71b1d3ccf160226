"""Which plugins are installed. Scanning costs several Python starts, so the answer is cached."""

from __future__ import annotations

import os
import sys

from gitmem.base.cache import Cache
from gitmem.base.store import Store

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    T = TypeVar("T")


def installed(store: Store | None) -> list[list[str]]:
    """The name, target and version of each entry point in the group `gitmem`."""
    return cached(store, "plugins.json", _scan)


def from_others(store: Store) -> list[str]:
    """The names of the plugins that do not come with gitmem itself."""
    return cached(store, "other-plugins.json", _scan_others)


def cached(store: Store | None, file: str, find: Callable[[], T]) -> T:
    """What `find` gives, kept in a derived file until a package is installed or removed."""
    if not (store and os.path.isdir(store.root)):
        return find()
    cache: Cache[T] = Cache(store, file)
    return cache.get(environment(), find)


def environment() -> list[str]:
    """An install or a removal touches a folder on the path. The script's own folder is not one."""
    folders = sys.path if sys.flags.safe_path else sys.path[1:]
    return [f"{path} {changed}" for path in folders if (changed := _changed(path)) is not None]


def _changed(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except (OSError, ValueError):
        return None


def _scan_others() -> list[str]:
    from importlib.metadata import entry_points

    points = entry_points(group="gitmem")
    return sorted(point.name for point in points if not point.dist or point.dist.name != "gitmem")


def _scan() -> list[list[str]]:
    from importlib.metadata import entry_points

    points = entry_points(group="gitmem")
    return sorted(
        [point.name, point.value, point.dist.version if point.dist else ""] for point in points
    )
