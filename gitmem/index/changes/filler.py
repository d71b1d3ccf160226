"""Filling the index of changes, newest commit first. It can stop after any commit, and resume."""

from collections.abc import Callable, Generator
from contextlib import closing

from gitmem.base import crash
from gitmem.base.event import commit_event_id
from gitmem.contract import fields
from gitmem.git import attributes, changes, ranges, reach
from gitmem.git.repo import Repo
from gitmem.index.changes.document import document
from gitmem.index.changes.folder import ChangesFolder, Extent
from gitmem.index.changes.reading import Reader
from gitmem.index.changes.table import Table
from gitmem.index.snapshot import Snapshot
from gitmem.log import forgotten

_FIRST_BATCH = 500  # commits; batches double, so that recent history can soon be searched
_LARGEST_BATCH = 4000
_PER_PROCESS = 30_000  # a new git process has to fill its caches again
_CHECK_ERASURE_EVERY = 20  # commits

GoOn = Callable[[int, int], bool]  # is told how many commits are done, and of how many


class Filler:
    """Its user holds the lock `changes`."""

    def __init__(self, repo: Repo, folder: ChangesFolder, reader: Reader) -> None:
        self._repo, self._folder, self._reader = repo, folder, reader
        if table := Table.open(folder.path):
            folder.discard(only_others=True)
        else:
            table = folder.create()
            folder.attributes.save(attributes.checksum(repo))
        self._table = table
        self._unreadable = set(folder.unreadable.load() or ())

    def fill(self, snapshot: Snapshot, go_on: GoOn) -> None:
        # An erasure that begins later waits for the lock, or else removes the folder.
        if forgotten.under_way(self._repo.store):
            return
        try:
            self._fill(self._waiting(snapshot), snapshot.count_of(fields.KIND, "commit"), go_on)
        finally:
            self._table.close()
            self._reader.close()
        self._folder.tidy()

    def _waiting(self, snapshot: Snapshot) -> dict[str, int]:
        """The commits that are yet to be read, newest first, with their times."""
        known = set(snapshot.values(fields.ORIGIN)).difference(snapshot.state.set_aside)
        self._unreadable &= known
        # With no parent to compare with, a shallow clone's oldest commits would seem to add all.
        new = known.difference(self._table.commits()) - reach.shallow_commits(self._repo)
        barred = forgotten.ids(self._repo.store)
        wanted = [c for c in new - self._unreadable if reach.is_full_id(c)]
        if barred:
            wanted = [commit for commit in wanted if commit_event_id(commit) not in barred]
        return ranges.commit_times(self._repo, wanted)

    def _fill(self, waiting: dict[str, int], events: int, go_on: GoOn) -> None:
        total, size, in_batch = len(waiting), _FIRST_BATCH, 0
        self._save(waiting, events)
        with closing(self._read(list(waiting))) as stream:
            for done, each in enumerate(stream, 1):
                if each.readable:
                    self._table.add(document(each, self._reader))
                else:
                    self._unreadable.add(each.commit)
                del waiting[each.commit]
                in_batch += 1
                stop = not go_on(done, total)
                if done % _CHECK_ERASURE_EVERY == 0 and forgotten.under_way(self._repo.store):
                    stop = True
                if stop or in_batch == size or done == total:
                    self._table.commit()
                    crash.point("changes.after_commit")
                    self._save(waiting, events)
                    size, in_batch = min(2 * size, _LARGEST_BATCH), 0
                if stop:
                    return

    def _read(self, commits: list[str]) -> Generator[changes.Changes, None, None]:
        for start in range(0, len(commits), _PER_PROCESS):
            yield from self._reader.read(commits[start : start + _PER_PROCESS])

    def _save(self, waiting: dict[str, int], events: int) -> None:
        if self._unreadable:
            self._folder.unreadable.save(list(self._unreadable))
        since = next(iter(waiting.values()), 0)
        extent = Extent(events, len(waiting), since, len(self._unreadable))
        self._folder.save_extent(self._table, extent)
