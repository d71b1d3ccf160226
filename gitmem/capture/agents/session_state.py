"""What hooks remember of a conversation, chiefly to tell a repeated report from a repeated step.

An event's id is made from its key and a count: the first `pytest` of a conversation, the second,
and so on. An import counts from the top of the transcript. Hooks come one at a time, so their
counts are kept in a file in `sessions/`. Each route (a hook, or an import) has its own count, so a
step that two routes report gets the same id from both.

A line of that file is `key count route mark seconds`. It holds only hashes of masked text.
"""

from __future__ import annotations

import os
import time

from gitmem.base.event import event_id
from gitmem.base.files import read_if_present
from gitmem.base.store import LockTimeout
from gitmem.base.text import decode_utf8

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gitmem.base.event import Event
    from gitmem.base.store import Store

_IMPORTED = "imported"
_ECHO_SECONDS = 2  # a report like the last one, this soon after it, is the same step
_OVERTAKEN_SECONDS = 10  # an import may read a step this long before its hook reports it
_LOCK_TIMEOUT_S = 0.05
_START_MARKS = {".restarted": "compact", ".started": ""}  # and the text of that moment
_START_TRIES = 3  # or advice that is always too slow would hold up every prompt


def numbered(key: str, number: int) -> str:
    return event_id(key, number)


class SessionState:
    def __init__(self, store: Store, session: str) -> None:
        self._store = store
        self._path = os.path.join(store.folder("sessions"), event_id(session))

    def admit(self, event: Event, route: str, stamp: str) -> bool:
        """Turn the event's key into its id, and say whether it is new.

        `stamp` is whatever the agent sends that differs between two like steps, if anything.
        """
        try:
            with self._store.lock("sessions", _LOCK_TIMEOUT_S):
                return self._admit(event, route, stamp)
        except LockTimeout:  # better counted twice than lost
            return self._admit(event, route, stamp)

    def raise_to(self, counts: Mapping[str, int]) -> None:
        """Note what an import counted, so that a resumed conversation counts on from there."""
        known = {tuple(line.split()[:2]) for line in self._read().splitlines()}
        fresh = [(key, count) for key, count in counts.items() if (key, str(count)) not in known]
        now = int(time.time())
        self._add("".join(f"{key} {count} {_IMPORTED} - {now}\n" for key, count in fresh))

    def has(self, key: str, count: int) -> bool:
        return f"{key} {count} " in self._read()

    def note_compaction(self, which: object) -> None:
        """`which` is True for a compaction that is happening now, or a past one's summary."""
        line = f"compaction {event_id(which)}\n"
        if which is True or line not in self._read():
            self._add(line)
            self._store.write(self._path + ".compacted", b"")

    def take_compaction(self) -> bool:
        """Whether the conversation was compacted since this was last asked."""
        return self._take(".compacted")

    def note_start(self, *, compacted: bool) -> None:
        """Note that the advice for a start is still to be given. `clear_start` ends this."""
        self._store.write(self._path + (".restarted" if compacted else ".started"), b"")

    def owes_start(self) -> bool:
        return any(os.path.exists(self._path + mark) for mark in _START_MARKS)

    def retry_start(self) -> str | None:
        """If a start's advice is still to be given, that moment's text. Its file counts the try."""
        for mark, text in _START_MARKS.items():
            try:
                tries = os.path.getsize(self._path + mark) + 1
            except FileNotFoundError:
                continue
            if tries < _START_TRIES:
                self._store.write(self._path + mark, b"." * tries)
            else:
                self.clear_start()
            return text
        return None

    def clear_start(self) -> None:
        for mark in _START_MARKS:
            self._take(mark)

    def _take(self, mark: str) -> bool:
        try:
            os.unlink(self._path + mark)
        except FileNotFoundError:
            return False
        return True

    def _admit(self, event: Event, route: str, stamp: str) -> bool:
        key, now = event.id, int(time.time())
        mark = event_id(key, stamp, event.text, event.data)
        lines = self._read().splitlines()
        highest = counted = 0
        for line in lines:
            if not line.startswith(key):
                continue
            try:
                _, count, its_route, its_mark, seconds = line.split()
                number, age = int(count), now - int(seconds)
            except ValueError:  # half written
                continue
            echo = mark in lines[-1] and age <= _ECHO_SECONDS
            if (its_route, its_mark) == (route, mark) and (stamp or echo):
                event.id = numbered(key, number)
                return False
            highest = max(highest, number)
            if its_route == route or (its_route == _IMPORTED and age > _OVERTAKEN_SECONDS):
                counted = max(counted, number)
        self._add(f"{key} {counted + 1} {route} {mark} {now}\n")
        event.id = numbered(key, counted + 1)
        return counted >= highest

    def _read(self) -> str:
        return decode_utf8(read_if_present(self._path))

    def _add(self, lines: str) -> None:
        if lines:
            with open(self._store.open(self._path, os.O_WRONLY | os.O_APPEND), "wb") as file:
                file.write(lines.encode())
