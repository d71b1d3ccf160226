"""Which plugins are installed. Scanning costs several Python starts, so the answer is cached."""

from __future__ import annotations

import os
import sys

from gitmem.store import Store


def installed(store: Store | None) -> list[list[str]]:
    """The name, target and version of each entry point in the group `gitmem`."""
    where = _environment()
    cached = store.read_derived("plugins.json") if store else {}
    entries = cached.get("entries")
    if cached.get("environment") == where and isinstance(entries, list):
        return entries
    entries = _scan()
    if store and os.path.isdir(store.root):
        try:  # noqa: SIM105 (contextlib would slow every hook)
            store.write_derived("plugins.json", value={"environment": where, "entries": entries})
        except OSError:
            pass  # only a cache
    return entries


def _environment() -> list[str]:
    """An install or a removal touches a folder on the path. The script's own folder is not one."""
    folders = sys.path if sys.flags.safe_path else sys.path[1:]
    return [f"{path} {os.stat(path).st_mtime_ns}" for path in folders if os.path.isdir(path)]


def _scan() -> list[list[str]]:
    from importlib.metadata import entry_points

    points = entry_points(group="gitmem")
    return sorted(
        [point.name, point.value, point.dist.version if point.dist else ""] for point in points
    )
