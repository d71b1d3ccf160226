"""Which conversation owns a turn that several transcripts have, as a fork has its parent's.

The first to store it does, for good. A line of `sessions/owners` is `record session event`, all
hashes. A hook is not told a record's id, so what it stored is recognised by content and time.
"""

import os
from collections.abc import Callable
from functools import lru_cache

from gitmem.base import times
from gitmem.base.event import Event, event_id
from gitmem.base.store import Store
from gitmem.base.text import decode
from gitmem.contract import fields
from gitmem.index.snapshot import Snapshot
from gitmem.vql.conditions import Match, Period

_SAME_STEP_MS = 20_000  # a hook notes the time itself
_SPAN_MS = 600_000  # stored steps are read this much at a time

_session_key = lru_cache(16)(event_id)


def record_key(record: str) -> str:
    """What the methods below take for a record's id."""
    return record and event_id(record)


class Owners:
    def __init__(self, store: Store, snapshot: Snapshot) -> None:
        self._store, self._snapshot = store, snapshot
        self._sessions: dict[str, str] = {}
        self._claimed: set[str] = set()
        self._unsaved: list[str] = []
        self._spans: dict[int, dict[str, list[Event]]] = {}
        self._days: dict[int, bool] = {}
        if os.path.exists(path := store.path("sessions", "owners")):
            with open(path, "rb") as file:
                for words in map(str.split, decode(file.read()).splitlines()):
                    if list(map(len, words)) == [16, 16, 16]:  # or else it is half written
                        self._sessions.setdefault(words[0], words[1])
                        self._claimed.add(words[2])

    def is_anothers(self, record: str, session: str) -> bool:
        return record in self._sessions and self._sessions[record] != _session_key(session)

    def may_be_stored(self, record: str, millis: int) -> bool:
        """Whether it has no owner yet, and there are steps from that day."""
        if record in self._sessions:
            return False
        if (day := millis // times.DAY) not in self._days:
            period = Period(day * times.DAY - _SPAN_MS, (day + 1) * times.DAY + _SPAN_MS)
            steps = period & ~Match(fields.KIND, "commit")
            self._days[day] = bool(self._snapshot.count(self._snapshot.query(steps)))
        return self._days[day]

    def was_stored_by_another(
        self, record: str, event: Event, millis: int, is_same: Callable[[Event], bool]
    ) -> bool:
        """For a record that `may_be_stored`. If so, that conversation becomes its owner."""
        near = [
            stored
            for span in {(millis + shift) // _SPAN_MS for shift in (-_SAME_STEP_MS, _SAME_STEP_MS)}
            for stored in self._span(span).get(_content(event), ())
            if stored.id not in self._claimed and _apart(stored, millis) <= _SAME_STEP_MS
        ]
        same = list(filter(is_same, near))
        if not same or any(stored.session == event.session for stored in same):
            return False
        self.claim(record, min(same, key=lambda stored: _apart(stored, millis)))
        return True

    def claim(self, record: str, event: Event) -> None:
        if record not in self._sessions:
            self._sessions[record] = session = _session_key(event.session)
            self._claimed.add(event.id)
            self._unsaved.append(f"{record} {session} {event.id}\n")

    def save(self) -> None:
        """Call it once the events are in the log."""
        if self._unsaved:
            path = os.path.join(self._store.folder("sessions"), "owners")
            with open(self._store.open(path, os.O_WRONLY | os.O_APPEND), "wb") as file:
                file.write("".join(["\n", *self._unsaved]).encode())
            self._unsaved = []

    def _span(self, span: int) -> dict[str, list[Event]]:
        if span not in self._spans:
            period = Period(span * _SPAN_MS - 1, (span + 1) * _SPAN_MS)
            self._spans[span] = {}
            for event in self._snapshot.all(period & ~Match(fields.IS, fields.RECEIVED)):
                if "agent" in event.data and not event.data.keys() & {"derived_from", "copy_of"}:
                    self._spans[span].setdefault(_content(event), []).append(event)
        return self._spans[span]


def _content(event: Event) -> str:
    return event_id(event.data["agent"], event.kind, event.title or "".join(event.text.split()))


def _apart(event: Event, millis: int) -> int:
    return abs(times.from_iso(event.time) - millis)
