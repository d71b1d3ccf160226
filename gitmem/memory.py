"""The facade. Every front end and plugin calls this, so a query means the same everywhere.

Each method imports what it needs, because a search must not pay for the rest at start-up.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, TypeVar

from gitmem.capture.refresh import Progress, Refresher
from gitmem.config import MAX_REHYDRATE_BYTES
from gitmem.errors import UsageError
from gitmem.event import Event, from_line
from gitmem.git import hooks
from gitmem.git.repo import Repo
from gitmem.index.parts import Parts

if TYPE_CHECKING:
    from gitmem.recall.hits import Results
    from gitmem.vql.conditions import Condition

T = TypeVar("T")
MAX_RESULTS = 1_000_000


class Memory:
    """One repository's memory. Use `Memory.open`, and one Memory from one thread at a time."""

    def __init__(self, repo: Repo, base: str, progress: Progress | None) -> None:
        self._parts = Parts(repo, base, self)
        self._refresher = Refresher(self._parts, progress)
        self._cache: dict[object, tuple[int, Any]] = {}

    @classmethod
    def open(
        cls, path: str | os.PathLike[str] | None = None, *, progress: Progress | None = None
    ) -> Memory:
        """The memory of the repository that holds `path`. Later paths start from that folder.

        `progress(doing, done, total)` is called during long work.
        """
        given = None if path is None else os.fspath(path)
        return cls(Repo.find(given), os.path.realpath(given or "."), progress)

    def close(self) -> None:
        self._parts.close()

    def __enter__(self) -> Memory:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Finding

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        mode: str | None = None,
        any_word: bool = False,
        recency: bool = True,
        rehydrate: bool = False,
        max_bytes: int | None = None,
    ) -> Results:
        """The best matches of a VQL query. `rehydrate` adds their files, within `max_bytes`."""
        from gitmem.recall import search

        limit = _within("the limit", limit, 1, MAX_RESULTS) or self._parts.config["search.limit"]
        budget = self._budget(max_bytes, least=1)
        if mode not in (None, "keyword"):
            raise UsageError(f"the mode must be keyword, not {mode!r}")
        with self._refresher.current() as snapshot:
            results = search.keyword(
                self._parts, snapshot, query, limit=limit, any_word=any_word, recency=recency
            )
        if rehydrate:
            from gitmem.recall.rehydrate import rehydrate as bring_back

            events = [hit.event for hit in results]
            files = bring_back(self._parts.objects, events, budget, query.split())
            for hit, found in zip(results, files, strict=True):
                hit.rehydrated = found
        return results

    def get(self, id: str) -> Event:
        """The event with this id, or an unambiguous prefix of it, or of this commit."""
        from gitmem.recall import lookup

        with self._refresher.current() as snapshot:
            return lookup.resolve(self._parts, snapshot, id)

    def show(self, id: str) -> dict[str, Any]:
        """An event's JSON with its labels, and under "linked" the events that belong with it."""
        from gitmem.recall import lookup

        with self._refresher.current() as snapshot:
            return lookup.show(self._parts, snapshot, id)

    def show_file(self, id: str, path: str) -> bytes:
        """A file's exact bytes at the time of an event or commit."""
        from gitmem.recall.rehydrate import file_at

        return file_at(self._parts.objects, self.get(id), self._parts.path(path))

    def history(
        self,
        path: str,
        *,
        content: Literal["none", "patch", "full"] = "none",
        limit: int | None = None,
        skip: int = 0,
        max_bytes: int | None = None,
    ) -> dict[str, Any]:
        """Every version of a file, newest first. `max_bytes=0` lifts the cap on content."""
        from gitmem.recall import history, lookup

        parts = self._parts
        with self._refresher.current() as snapshot:
            return history.history(
                parts.repo,
                parts.objects,
                parts.path(path),
                content=content,
                limit=_within("the limit", limit, 1, MAX_RESULTS),
                skip=_within("the number to skip", skip, 0, MAX_RESULTS) or 0,
                max_bytes=self._budget(max_bytes, least=0),
                events_at=lambda versions: lookup.around(snapshot, versions),
            )

    # Recording

    def note(
        self, text: str, *, kind: str = "note", files: Iterable[str] = (), tags: Iterable[str] = ()
    ) -> Event:
        """Record a note, learning, preference or contract."""
        from gitmem.capture import notes

        return self.record(notes.note(text, kind, files, tags))

    def record(self, event: Event) -> Event:
        """Record an event as made here and now, and return it as stored: masked, with its id."""
        from gitmem.capture import notes

        return notes.record(self._parts, event)

    def import_events(self, source: str | os.PathLike[str] | BinaryIO) -> dict[str, Any]:
        """Add the events in a JSON Lines file. Says how many were added, known and bad, and why."""
        from gitmem.capture import jsonl

        with jsonl.opened(source) as (file, name), self._refresher.writing() as indexer:
            redactor, progress = self._parts.redactor, self._refresher.progress
            return jsonl.take_in(indexer, redactor, file, name, progress)._asdict()

    def export(self) -> Iterator[Event]:
        """Every event, in order of arrival."""
        with self._refresher.current() as snapshot:
            lines = snapshot.logged()
        return map(from_line, lines)

    # For plugins

    def find(self, condition: Condition, *, limit: int | None = None) -> list[Event]:
        """The events that meet a condition, newest first. No filter's default applies."""
        from gitmem.recall import lookup

        with self._refresher.current() as snapshot:
            return lookup.find(snapshot, condition, limit)

    def values(self, field: str, prefix: str = "") -> list[str]:
        """The values that an indexed field has, sorted. Far cheaper than reading their events."""
        with self._refresher.current() as snapshot:
            return snapshot.values(field, prefix)

    def reaches(self, commits: Collection[str]) -> set[str]:
        """Those of the commits, given by full id, that HEAD reaches."""
        return self._parts.reach.among(commits)

    def cached(self, compute: Callable[[Memory], T]) -> T:
        """`compute(memory)`, kept until the memory or a ref changes."""
        with self._refresher.current():
            generation = self._refresher.generation
            if compute not in self._cache or self._cache[compute][0] != generation:
                self._cache[compute] = (generation, compute(self))
        value: T = self._cache[compute][1]
        return value

    # Upkeep

    def init(self, *, backfill: bool = True) -> list[str]:
        """Install the hooks and read in the history. Returns what the user should know."""
        from gitmem.capture import commits

        repo = self._parts.repo
        with self._refresher.locked():
            commits.set_baseline(self._parts, skip_history=not backfill)
            notes = hooks.install(repo)
        with self._refresher.writing():
            return notes

    def uninstall(self) -> list[str]:
        """Take out all that `init` put in, and keep the memory."""
        return hooks.uninstall(self._parts.repo)

    def stats(self) -> dict[str, Any]:
        from gitmem.upkeep.stats import stats

        with self._refresher.current() as snapshot:
            return stats(self._parts, snapshot)

    def verify(self) -> dict[str, Any]:
        """Check every frame of the log."""
        from gitmem.log.verify import verify

        report = verify(self._parts.repo.store)
        damage = [found._asdict() for found in report.damage]
        return {"ok": not damage} | report._asdict() | {"damage": damage}

    def doctor(self, *, fix: bool = False) -> dict[str, Any]:
        """Check the installation and the store; with `fix`, first mend what can be mended."""
        from gitmem.upkeep import doctor

        findings = list(doctor.mend(self._parts, self._refresher)) if fix else []
        findings += doctor.examine(self._parts, self._refresher)
        healthy = all(finding.level != "problem" for finding in findings)
        return {"ok": healthy, "findings": [finding._asdict() for finding in findings]}

    def index(self) -> int:
        """Rebuild what is derived from the log. Returns the number of events."""
        with self._refresher.writing(rebuild=True) as indexer:
            pass
        return indexer.snapshot.searcher.num_docs

    def config(self, key: str) -> Any:
        """A setting's value."""
        return self._parts.settings()[key]

    def set_config(self, key: str, value: object, *, scope: str = "clone") -> None:
        """Change a setting in the `user`, `committed` or `clone` file. None removes it."""
        from gitmem.upkeep import settings

        self._parts.repo.make_store()
        settings.change(self._parts.settings(), scope, key, value)
        vars(self._parts).pop("redactor", None)

    def plugins(self) -> list[dict[str, Any]]:
        """Each installed plugin: its name, version, state and hooks."""
        return self._parts.plugins.describe()

    def _budget(self, max_bytes: int | None, *, least: int) -> int:
        given = _within("the byte budget", max_bytes, least, MAX_REHYDRATE_BYTES)
        return self._parts.config["rehydrate.max_bytes"] if given is None else given


def _within(name: str, value: int | None, least: int, most: int) -> int | None:
    if value is not None and not (isinstance(value, int) and least <= value <= most):
        raise UsageError(f"{name} must be from {least} to {most:,}, not {value!r}")
    return value


def internals(memory: Memory) -> tuple[Parts, Refresher]:
    """For gitmem's own front ends. Not part of the public API."""
    return memory._parts, memory._refresher
