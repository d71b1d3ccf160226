"""The files that the plugins have nothing to say about, so that an edit's hook need not load them.

A file is listed only if that answer came from the index and from git, and not from the work tree.
The list holds while the index, the refs and the settings stay as they were.
"""

from __future__ import annotations

import os

from gitmem.answers.advice import prepared
from gitmem.base.cache import Cache, stamp
from gitmem.base.event import event_id
from gitmem.git import refs

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from gitmem.base.config import Config
    from gitmem.git.repo import Repo

_MOST = 200


class QuietFiles:
    """Make it before the index is opened, so that a change made meanwhile ends the list."""

    def __init__(self, repo: Repo, config: Config, index: str) -> None:
        self._repo = repo
        self._cache: Cache[list[str]] = Cache(repo.store, f"quiet-{event_id(repo.root)}.json")
        stamps = [refs.stamp(repo), _index_stamp(repo.store.path("derived", index))]
        self._key = [prepared.key(repo, config), index, stamps] if all(stamps) else None
        self._hashes = (self._cache.load(self._key) if self._key else None) or []

    def has_all(self, paths: Iterable[str]) -> bool:
        return all(event_id(path) in self._hashes for path in paths)

    def learn(self, paths: Iterable[str], has_advice: Callable[[str], bool]) -> None:
        if not self._key:
            return
        before = len(self._hashes)
        for path in paths:
            self._repo.looked_at.clear()
            if not (self.has_all([path]) or has_advice(path) or self._repo.looked_at):
                self._hashes.append(event_id(path))
        if len(self._hashes) > before:
            self._cache.save(self._hashes[-_MOST:], self._key)


def _index_stamp(folder: str) -> str:
    """Tantivy's list of segments and the state beside it are replaced at every change."""
    try:
        names = sorted(name for name in os.listdir(folder) if name.startswith(("meta.", "state-")))
    except OSError:
        return ""
    return " ".join(stamp(os.path.join(folder, name)) for name in names)
