"""Telling a step that is reported twice from one that happened twice.

An event's id is its key and its number among the conversation's steps with that key. A transcript
can be counted from its top; hooks come one at a time, so their count is kept in `sessions/`. Each
route by which steps arrive counts for itself, so two hooks give one step one number.

A line of a tally is `key number route mark seconds`. It holds hashes of masked text only.
"""

from __future__ import annotations

import os
import time

from gitmem.event import event_id
from gitmem.store import LockTimeout

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gitmem.event import Event
    from gitmem.store import Store

_IMPORTED = "imported"
_ECHO_SECONDS = 2
_PATIENCE = 0.05


def numbered(key: str, number: int) -> str:
    return event_id(key, number)


class Tally:
    def __init__(self, store: Store, session: str) -> None:
        self._store = store
        self._path = os.path.join(store.folder("sessions"), event_id(session))

    def admit(self, event: Event, route: str, stamp: str) -> bool:
        """Turn the event's key into its id, and say whether it is new.

        `stamp` is whatever the agent sends that differs between two like steps, if anything.
        """
        try:
            with self._store.lock("sessions", _PATIENCE):
                return self._admit(event, route, stamp)
        except LockTimeout:  # better counted twice than lost
            return self._admit(event, route, stamp)

    def raise_to(self, counts: Mapping[str, int]) -> None:
        """Note what an import counted, so that a resumed conversation counts on from there."""
        known = {(row[0], row[1]) for row in map(str.split, self._read().splitlines()) if row[1:]}
        fresh = [(key, count) for key, count in counts.items() if (key, str(count)) not in known]
        self._add("".join(f"{key} {count} {_IMPORTED} - 0\n" for key, count in fresh))

    def note_compaction(self) -> None:
        self._store.write(self._path + ".compacted", b"")

    def take_compaction(self) -> bool:
        """Whether the conversation was compacted since this was last asked."""
        try:
            os.unlink(self._path + ".compacted")
        except FileNotFoundError:
            return False
        return True

    def _admit(self, event: Event, route: str, stamp: str) -> bool:
        key, now = event.id, int(time.time())
        mark = event_id(key, stamp, event.text, event.data)
        lines = self._read().splitlines()
        rows = [line.split() for line in lines if line.startswith(key)]
        rows = [row for row in rows if len(row) == 5 and (row[1] + row[4]).isdecimal()]
        for _, number, by, seen, when in rows:
            echo = seen in lines[-1] and now - int(when) <= _ECHO_SECONDS
            if (by, seen) == (route, mark) and (stamp or echo):
                event.id = numbered(key, int(number))
                return False
        count = 1 + max((int(row[1]) for row in rows if row[2] in (route, _IMPORTED)), default=0)
        self._add(f"{key} {count} {route} {mark} {now}\n")
        event.id = numbered(key, count)
        return all(int(row[1]) != count for row in rows)

    def _read(self) -> str:
        try:
            with open(self._path, encoding="utf-8", errors="replace") as file:
                return file.read()
        except FileNotFoundError:
            return ""

    def _add(self, lines: str) -> None:
        if lines:
            with open(self._store.open(self._path, os.O_WRONLY | os.O_APPEND), "wb") as file:
                file.write(lines.encode())
