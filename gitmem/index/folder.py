"""An index's folder under `derived/`: opening it, starting it anew, and the caches beside it."""

from __future__ import annotations

import os
import time

import tantivy

from gitmem.base import lean_json
from gitmem.base.cache import Cache
from gitmem.base.store import Store
from gitmem.git.reach import Reach
from gitmem.index.queries import SCHEMA
from gitmem.index.snapshot import Snapshot
from gitmem.index.state import IndexState
from gitmem.log.log import Log

TYPE_CHECKING = False  # importing `typing` would slow a prompt's hook
if TYPE_CHECKING:
    from typing import TypedDict

    class SeenRefs(TypedDict):
        """The refs as they were when their commits were last taken in."""

        stamp: str
        time: int  # in seconds
        tips: list[str]
        cuts: list[str]  # where a shallow clone's history ends


# Other settings or plugins need another index, so worktrees and installations may each have one.
_OTHERS_KEPT = 3
_OTHERS_KEPT_S = 14 * 24 * 3600


class IndexFolder:
    def __init__(self, store: Store, name: str, log: Log, reach: Reach) -> None:
        self.store, self.name, self.log = store, name, log
        self.path = store.path("derived", name)
        # In this folder, so that a new index looks at all of history again.
        self.seen_refs: Cache[SeenRefs] = Cache(store, name, "refs.json")
        # The first line of the log that no sync has put before the plugins.
        self.unsynced: Cache[int] = Cache(store, name, "unsynced.json")
        self._reach = reach

    def open(self) -> Snapshot | None:
        """None if the index is missing or damaged, or a writer is just replacing its state."""
        if not os.path.isdir(self.path):
            return None
        # Tantivy would miss a segment's positions only in the middle of a search.
        if not all(os.path.exists(f"{self.path}/{name}.pos") for name in segments(self.path)):
            return None
        writable = os.access(self.path, os.W_OK, effective_ids=True)
        try:
            snapshot = self._snapshot(self.path if writable else mirror(self.path))
        except ValueError:
            return None
        if (saved := self._state_file(snapshot.size).load()) is None:
            return None
        snapshot.state = IndexState(saved)
        return snapshot

    def create(self) -> Snapshot:
        self.discard()
        return self._snapshot(self.store.folder("derived", self.name))

    def discard(self, *, others: bool = False) -> None:
        """Delete the index, and those that nobody seems to use. With `others`, all of them."""
        import shutil

        entries = os.scandir(self.store.folder("derived"))
        indexes = [entry for entry in entries if entry.name.startswith("index-")]
        indexes.sort(key=lambda entry: entry.stat().st_mtime, reverse=True)
        in_use = [
            entry.name
            for entry in indexes
            if entry.name != self.name
            and entry.name.split("-")[1] == self.name.split("-")[1]  # the schema's version
            and time.time() - entry.stat().st_mtime < _OTHERS_KEPT_S
        ]
        for entry in indexes:
            if others or entry.name not in in_use[:_OTHERS_KEPT]:
                shutil.rmtree(entry.path, ignore_errors=True)

    def save_state(self, state: IndexState, size: int) -> None:
        """Saved before each commit of the index, so whichever commit survives finds its own."""
        self._state_file(size).write(state.to_dict())

    def tidy(self, size: int) -> None:
        """Drop old states and a killed writer's leftovers; give the rest the store's mode."""
        mode = os.stat(self.store.root).st_mode & 0o666
        for entry in os.scandir(self.path):
            if entry.name.startswith(("state-", ".tmp")) and entry.name != _state_name(size):
                os.unlink(entry.path)
            elif (status := entry.stat()).st_uid == os.geteuid() and status.st_mode & 0o777 != mode:
                os.chmod(entry.path, mode)

    def _state_file(self, size: int) -> Cache[dict[str, object]]:
        return Cache(self.store, self.name, _state_name(size))

    def _snapshot(self, path: str) -> Snapshot:
        index = tantivy.Index(SCHEMA, path)
        index.config_reader("manual")
        return Snapshot(index, IndexState(), self.log, self._reach)


def segments(path: str) -> list[str]:
    """The names that the files of an index's finished segments start with."""
    try:
        with open(os.path.join(path, "meta.json"), "rb") as file:
            meta = lean_json.loads(file.read())
        return [each["segment_id"].replace("-", "") for each in meta["segments"]]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []


def _state_name(size: int) -> str:
    return f"state-{size}.json"


def mirror(path: str) -> str:
    """Links to a read-only index, in a folder where tantivy can take the lock that readers need."""
    import atexit
    import shutil
    import tempfile

    mirror = tempfile.mkdtemp(prefix="gitmem-")
    atexit.register(shutil.rmtree, mirror, ignore_errors=True)
    for name in os.listdir(path):
        if not name.endswith(".lock"):
            os.symlink(os.path.join(path, name), os.path.join(mirror, name))
    return mirror
