"""Where the index of changes lies, and the record of how far it reaches."""

from __future__ import annotations

import os

from gitmem.base.cache import Cache
from gitmem.base.lean_typing import NamedTuple
from gitmem.base.store import Store
from gitmem.index.changes.table import VERSION, Table

_PREFIX = "changes-"


class Extent(NamedTuple):
    """How much of the history is in the index."""

    events: int  # the memory's commit events at the time; with more, there is more to do
    waiting: int  # commits that are yet to be read
    since: int  # while some are, the time of the newest of them, in seconds
    unreadable: int  # commits whose files this clone lacks


class ChangesFolder:
    """`rules` stands for the privacy settings, since other ones need another index.

    The caches lie beside the folder. Saving one inside would bring back a folder that `forget` has
    just removed, and a writer that is still at work would fill it.
    """

    def __init__(self, store: Store, rules: str) -> None:
        self.store = store
        self.name = f"{_PREFIX}{VERSION}-{rules}"
        self.path = store.path("derived", self.name)
        self.unreadable: Cache[list[str]] = Cache(store, f"{self.name}.unreadable.json")
        self.attributes: Cache[int] = Cache(store, f"{self.name}.attributes.json")
        self._extent: Cache[list[int]] = Cache(store, f"{self.name}.json")

    @classmethod
    def existing(cls, store: Store) -> list[ChangesFolder]:
        start = f"{_PREFIX}{VERSION}-"
        names = [entry.name for entry in os.scandir(store.folder("derived")) if entry.is_dir()]
        return [cls(store, name.removeprefix(start)) for name in names if name.startswith(start)]

    @property
    def lasting_names(self) -> list[str]:
        """What outlives an erasure. The other caches are about single commits."""
        return [self.name, f"{self.name}.attributes.json"]

    def extent(self, table: Table) -> Extent | None:
        saved = self._extent.load(table.size)
        return Extent(*saved) if saved else None

    def save_extent(self, table: Table, extent: Extent) -> None:
        self._extent.save(list(extent), table.size)

    def create(self) -> Table:
        self.discard()
        return Table(self.store.folder("derived", self.name))

    def discard(self, *, only_others: bool = False) -> None:
        """Delete the index, and any that was made under other rules."""
        import shutil

        for entry in os.scandir(self.store.folder("derived")):
            if not entry.name.startswith(_PREFIX):
                continue
            if not (only_others and entry.name.startswith(self.name)):
                (shutil.rmtree if entry.is_dir() else os.unlink)(entry.path)

    def tidy(self) -> None:
        """Drop a killed writer's leftovers, and give the rest the store's mode."""
        mode = os.stat(self.store.root).st_mode & 0o666
        for entry in os.scandir(self.path):
            if entry.name.startswith(".tmp"):
                os.unlink(entry.path)
            elif (status := entry.stat()).st_uid == os.geteuid() and status.st_mode & 0o777 != mode:
                os.chmod(entry.path, mode)
