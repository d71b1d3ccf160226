"""Keeping a conversation single when it comes both from this machine and from another tool.

Most steps get the same id either way. Those that the tool masked or summed up do not, nor do those
that were stored under other rules for masking.
"""

from gitmem.base import times
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.index.snapshot import Snapshot
from gitmem.privacy.redact import Redactor
from gitmem.vql.conditions import Match

_SAME_STEP_MS = 5000  # a hook notes the time itself


def _said(event: Event) -> list[str]:
    return f"{event.title} {event.text}".split()


class _Held:
    def __init__(self, events: list[Event]) -> None:
        self.events = {event.id: event for event in events}
        self.own = any("imported_from" not in event.data for event in events)
        self.calls = {event.id for event in events if event.kind == "tool"}
        noted = [event for event in events if event.data.get("imported_from") == "git-ai"]
        self.noted_until = max((event.time for event in noted), default="")
        self.noted_files = {path for event in noted for path in event.files}
        self.masked = {
            (event.kind, event.time)
            for event in events
            if "imported_from" in event.data and "REDACTED" in event.title + event.text
        }
        self.wrapped = [e for e in events if e.kind == "prompt" and e.text.startswith(("#", "<"))]


def _was_stored_wrapped(event: Event, held: _Held) -> bool:
    """Earlier versions kept what an editor put in front of a prompt."""
    return event.kind == "prompt" and any(
        stored.text.endswith("\n" + event.text)
        and abs(times.from_iso(stored.time) - times.from_iso(event.time)) <= _SAME_STEP_MS
        for stored in held.wrapped
    )


class HeldConversations:
    """What the memory had of each conversation when an import began."""

    def __init__(self, snapshot: Snapshot, redactor: Redactor) -> None:
        self._snapshot, self._redactor = snapshot, redactor
        self._sessions: dict[str, _Held] = {}

    def is_own(self, session: str) -> bool:
        """Whether any of it was recorded on this machine."""
        return self._of(session).own

    def covers(self, event: Event) -> bool:
        """Whether to leave the event out. No stranger's text may join a conversation of ours."""
        held = self._of(event.session or "")
        if not held.events:
            return False
        if "imported_from" in event.data:
            return held.own
        if event.kind == "edit" and event.files[0] in held.noted_files:  # a note has no call ids
            return event.time <= held.noted_until
        return (
            (event.kind, event.time) in held.masked
            or self._was_masked_otherwise(event, held)
            or _was_stored_wrapped(event, held)
        )

    def _was_masked_otherwise(self, event: Event, held: _Held) -> bool:
        if event.id in held.events or "[REDACTED:" not in event.title + event.text:
            return False
        millis = times.from_iso(event.time)
        first, last = times.to_iso(millis - _SAME_STEP_MS), times.to_iso(millis + _SAME_STEP_MS)
        return any(
            _said(self._redactor.event(stored)) == _said(event)
            for stored in held.events.values()
            if stored.kind == event.kind and first <= stored.time <= last
        )

    def is_plain_call(self, event: Event) -> bool:
        """Whether it is stored as a tool call, as earlier versions stored a question."""
        return event.id in self._of(event.session or "").calls

    def _of(self, session: str) -> _Held:
        if session not in self._sessions:
            events = self._snapshot.all(Match(fields.SESSION, session.lower()))
            steps = [e for e in events if "agent" in e.data and "derived_from" not in e.data]
            self._sessions[session] = _Held(steps)
        return self._sessions[session]
