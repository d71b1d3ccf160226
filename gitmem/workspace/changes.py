"""Keeping the index of changes up to date: by the worker, by a query, or by `git mem index`.

Its writer holds the lock `changes`, and not the index's, so searches and new commits never wait for
it. A process that someone is waiting for holds `changes-wanted` too, and the worker gives way.
"""

from __future__ import annotations

import time
import zlib

from gitmem.base import times
from gitmem.base.errors import GitmemError, warn
from gitmem.base.lean_typing import NamedTuple
from gitmem.base.store import LockTimeout, Store
from gitmem.capture import spool
from gitmem.contract import fields
from gitmem.index.changes.folder import ChangesFolder, Extent
from gitmem.index.changes.table import Table
from gitmem.index.snapshot import Snapshot
from gitmem.plugins import discovery
from gitmem.workspace.lock import Stalled, beating
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.index.changes.filler import GoOn

FEW_COMMITS = 1000  # a query reads so many itself, and leaves more to the worker
_QUERY_SECONDS = 5.0  # and stops after this long, if they are huge
_LOCK_TIMEOUT_S = 5.0
_LOOK_UP_EVERY = 20  # commits


class Opened(NamedTuple):
    table: Table | None
    extent: Extent

    def hints(self) -> list[str]:
        """What a search of it may miss."""
        found, extent = [], self.extent
        if extent.waiting:
            reach = "are not indexed yet"
            if extent.since and self.table and self.table.size:
                reach = f"are indexed only back to {times.to_iso(extent.since * 1000)[:10]}"
            left = f"{_commits(extent.waiting)} to go"
            found.append(f"the changes {reach} ({left}); `git mem index` completes that")
        if extent.unreadable:
            found.append(_lacking(extent))
        return found


def for_query(workspace: Workspace, snapshot: Snapshot) -> Opened:
    """The index, made whole first if little is missing."""
    kept: list[Opened] = workspace.kept(Opened, list)
    if kept:
        return kept[0]
    opened = _open(workspace, snapshot)
    if 0 < opened.extent.waiting <= FEW_COMMITS:
        deadline = time.monotonic() + _QUERY_SECONDS
        try:
            _fill_now(workspace, snapshot, lambda *_: time.monotonic() < deadline)
        except (GitmemError, OSError) as error:
            warn(f"the newest changes cannot be indexed: {error}")
            return opened
        opened = _open(workspace, snapshot)
    if opened.extent.waiting:
        _leave_to_worker(workspace)
    elif not opened.extent.unreadable:
        kept.append(opened)
    return opened


def fill_in_background(workspace: Workspace) -> None:
    """It stops when a hook leaves a note, which the worker takes in before it comes back here."""
    store, snapshot = workspace.repo.store, workspace.catch_up()
    notes = set(spool.waiting(store))

    def go_on(done: int, total: int) -> bool:
        if done % _LOOK_UP_EVERY:
            return True
        return notes.issuperset(spool.waiting(store)) and not _is_held(store, "changes-wanted")

    if not _open(workspace, snapshot).extent.waiting:
        return
    try:
        with store.lock("changes", 0.1) as lock, beating(lock):
            _fill(workspace, snapshot, go_on)
    except LockTimeout:
        pass  # its holder does the work


def complete(workspace: Workspace) -> None:
    """Read all that is missing, and try again what could not be read."""

    def go_on(done: int, total: int) -> bool:
        if done % _LOOK_UP_EVERY == 0 or done == total:
            workspace.progress("Reading changes", done, total)
        return True

    snapshot = workspace.catch_up()
    _fill_now(workspace, snapshot, go_on, repair=True)
    workspace.kept(Opened, list[Opened]).clear()
    for hint in _open(workspace, snapshot).hints():
        warn(hint)


def _open(workspace: Workspace, snapshot: Snapshot) -> Opened:
    events = snapshot.count_of(fields.KIND, "commit")
    if not events:
        return Opened(None, Extent(0, 0, 0, 0))
    folder = _folder(workspace)
    table = Table.open(folder.path)
    if table and (extent := folder.extent(table)):
        new = abs(events - extent.events)
        return Opened(table, extent._replace(waiting=extent.waiting + new))
    if not snapshot.values(fields.ORIGIN, limit=1):  # which reads every commit's id, so comes last
        return Opened(None, Extent(events, 0, 0, 0))
    return Opened(table, Extent(events, max(1, events - (table.size if table else 0)), 0, 0))


def _folder(workspace: Workspace) -> ChangesFolder:
    config = workspace.config
    may_have_patterns = config["redact.patterns"] or discovery.from_others(workspace.repo.store)
    patterns = workspace.redactor.pattern_sources() if may_have_patterns else []  # slow to load
    rules = [config["capture.exclude"], patterns]
    return ChangesFolder(workspace.repo.store, f"{zlib.crc32(ascii(rules).encode()):08x}")


def _fill_now(
    workspace: Workspace, snapshot: Snapshot, go_on: GoOn, *, repair: bool = False
) -> None:
    store = workspace.repo.store
    try:
        with (
            store.lock("changes-wanted", _LOCK_TIMEOUT_S) as wanted,
            beating(wanted),
            store.lock("changes", _LOCK_TIMEOUT_S) as lock,
            beating(lock),
        ):
            if repair:
                _repair(workspace)
            _fill(workspace, snapshot, go_on)
    except LockTimeout:
        raise Stalled(
            "another gitmem process holds the index of changes and has stopped; resume it or end it"
        ) from None


def _repair(workspace: Workspace) -> None:
    from gitmem.git import attributes
    from gitmem.index import checksums

    folder = _folder(workspace)
    folder.unreadable.delete()
    outdated = folder.attributes.load() != attributes.checksum(workspace.repo)
    if outdated or checksums.damaged(folder.store, folder.name):
        folder.discard()


def _fill(workspace: Workspace, snapshot: Snapshot, go_on: GoOn) -> None:
    from gitmem.index.changes.filler import Filler
    from gitmem.index.changes.reading import Reader

    repo = workspace.repo
    try:
        Filler(repo, _folder(workspace), Reader(repo, workspace.redactor)).fill(snapshot, go_on)
    except ValueError as error:  # from tantivy, as when `forget` removes the folder meanwhile
        raise OSError(f"cannot write the index of changes: {error}") from error


def _leave_to_worker(workspace: Workspace) -> None:
    from contextlib import suppress

    from gitmem.capture.worker import wake_worker

    with suppress(OSError):  # a store that cannot be written
        if not _is_held(workspace.repo.store, "changes"):
            wake_worker(workspace.repo)


def _is_held(store: Store, name: str) -> bool:
    try:
        with store.lock(name, 0):
            return False
    except LockTimeout:
        return True


def _lacking(extent: Extent) -> str:
    return (
        f"the changes of {_commits(extent.unreadable)} are not indexed, as this clone lacks their "
        "files; once it has them, run `git mem index`"
    )


def _commits(count: int) -> str:
    return "1 commit" if count == 1 else f"{count:,} commits"
