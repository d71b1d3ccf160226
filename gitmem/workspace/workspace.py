"""Keeping the index up to date. Finding that it is takes a few `stat` calls, and no git."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gitmem.base.errors import GitmemError, warn
from gitmem.base.lean_typing import TypeVar, cast
from gitmem.base.progress import Progress
from gitmem.capture import spool
from gitmem.git import refs
from gitmem.git.repo import Repo
from gitmem.index.snapshot import Snapshot
from gitmem.log import forgotten
from gitmem.workspace.lock import Stalled, index_lock
from gitmem.workspace.parts import OpenParts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.index.indexer import Indexer

T = TypeVar("T")

_REBUILT_AT_ONCE = 2000  # events


class Workspace(OpenParts):
    """The open parts, with an index that follows git and the log."""

    def __init__(
        self, repo: Repo, base: str | None = None, progress: Progress | None = None
    ) -> None:
        super().__init__(repo, base)
        self.progress: Progress = progress or (lambda *_: None)
        self._snapshot: Snapshot | None = None
        self._seen_stamp = ""
        self._users = 0  # how many blocks rely on the snapshot staying as it is
        self._kept: dict[object, object] = {}

    def catch_up(self) -> Snapshot:
        """Take in what git and the log have gained, and give the index.

        If the index cannot be written, an older one is given, with a warning.
        """
        self.reload_settings()
        if not self._users and not self._is_current():
            self._use(self.folder.open())
            if not self._is_current():
                self._update()
        assert self._snapshot is not None
        return self._snapshot

    def catch_up_if_possible(self) -> None:
        """For after an event was logged, which a failure here must not seem to undo."""
        try:
            self.catch_up()
        except (GitmemError, OSError) as error:
            warn(f"it is recorded, but the index cannot be updated yet: {error}")

    @contextmanager
    def current(self) -> Iterator[Snapshot]:
        """Catch up, and keep the index as it is until the block ends."""
        snapshot = self.catch_up()
        self._users += 1
        try:
            yield snapshot
        finally:
            self._users -= 1

    def use_stale_index(self) -> bool:
        """Stop catching up, to meet a deadline. False if there is no index."""
        self._use(self.folder.open())
        if self._snapshot is None:
            return False
        self._users += 1
        return True

    def reload_settings(self) -> None:
        """Take up any change of settings or plugins, unless in the middle of some work."""
        if not self._users and self._reopen_if_changed():
            self._use(None)

    def kept(self, key: object, compute: Callable[[], T]) -> T:
        """`compute()`, kept in this process until the memory or a ref changes."""
        if key not in self._kept:
            self._kept[key] = compute()
        return cast(T, self._kept[key])

    @contextmanager
    def writing(self, *, rebuild: bool = False) -> Iterator[Indexer]:
        """The indexer, caught up with the log and with git, under the index's lock."""
        from gitmem.capture import commits
        from gitmem.index import checksums, failures
        from gitmem.index.indexer import Indexer

        with index_lock(self.repo), failures.as_os_errors():
            self.reload_settings()
            self._erase()
            self.log.absorb()
            if rebuild:
                self.folder.discard(others=bool(checksums.damaged(self.repo.store)))
            indexer = Indexer(
                self.folder,
                self.kinds,
                self.plugins,
                self.objects,
                self.prepare,
                self.progress,
                lambda path: self.redactor.is_private(path),
            )
            self._use(indexer.snapshot)
            self._users += 1
            try:
                indexer.follow()
                if not self._refs_are_known():
                    commits.take_in(self.repo, indexer, self.redactor, self.progress)
                yield indexer
                self._use(indexer.finish())
            except BaseException:
                self._use(None)
                raise
            finally:
                self._users -= 1
                indexer.close()

    def rebuild(self) -> int:
        """Build the index anew, from the log and git. Returns the number of events."""
        with self.writing(rebuild=True) as indexer:
            return indexer.finish().size

    def finish_erasing(self) -> None:
        """Carry out an erasure that was begun, perhaps by a process that was killed since.

        That deletes the index. A large one is built again in the background.
        """
        if not forgotten.under_way(self.repo.store):
            return
        with index_lock(self.repo):
            self._erase()
        if self.log.end() <= _REBUILT_AT_ONCE:
            self._write_pending()
        else:
            from gitmem.capture.worker import wake_worker

            wake_worker(self.repo)

    def refs_have_moved(self) -> bool:
        """Whether a ref is known to have changed since the index last took in commits."""
        return refs.stamp(self.repo) not in ("", self._last_seen())

    def _write_pending(self) -> None:
        with self.writing():
            pass

    def _update(self) -> None:
        stale = self._snapshot
        try:
            self._write_pending()
        except (GitmemError, OSError) as error:
            temporary = isinstance(error, Stalled | OSError) or isinstance(error.__cause__, OSError)
            if stale is None or not temporary:
                raise
            warn(f"the newest events may be missing, as the index cannot be updated: {error}")
            self._use(stale)

    def _erase(self) -> None:
        if forgotten.under_way(self.repo.store):
            from gitmem.index import erasure

            self._use(None)
            erasure.finish(self.repo.store)
            self.log.close()

    def _use(self, snapshot: Snapshot | None) -> None:
        self._snapshot = snapshot
        self._seen_stamp = ""
        self._kept = {}

    def _is_current(self) -> bool:
        if self._snapshot is None or forgotten.under_way(self.repo.store):
            return False
        # In this order, since whoever catches up writes the log first and the refs' stamp last.
        return self._refs_are_known() and self._snapshot.state.stamp == self.log.stamp()

    def _refs_are_known(self) -> bool:
        seen = self._last_seen()
        return bool(seen) and seen == refs.stamp(self.repo) and not spool.pending(self.repo.store)

    def _last_seen(self) -> str:
        if not self._seen_stamp and (seen := self.folder.seen_refs.load()):
            self._seen_stamp = seen["stamp"]
        return self._seen_stamp
