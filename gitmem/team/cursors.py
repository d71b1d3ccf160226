"""How far each of a remote's refs has been read. Losing this only means reading them again."""

from __future__ import annotations

from typing import Any

from gitmem import __version__
from gitmem.team.remote import Remote


class Cursors:
    """`settled` stands for this clone as it was when it last had nothing more to send."""

    def __init__(self, remote: Remote) -> None:
        self._store, self._file = remote.repo.store, f"team-{remote.place}.json"
        saved = self._store.read_derived(self._file)
        if saved.get("version") != __version__:  # a newer gitmem may read what this one skipped
            saved = {}
        self._refs: dict[str, dict[str, Any]] = saved.get("refs", {})
        self.settled: str = saved.get("settled", "")

    def __getitem__(self, name: str) -> dict[str, Any]:
        return self._refs.setdefault(name, {})

    def changed(self, tips: dict[str, str]) -> list[str]:
        return [name for name, tip in tips.items() if self[name].get("tip") != tip]

    def save(self) -> None:
        saved = {"version": __version__, "refs": self._refs, "settled": self.settled}
        self._store.write_derived(self._file, value=saved)
