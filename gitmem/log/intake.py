"""The one way from an event to a line of the log: checked, masked and given its id."""

from __future__ import annotations

import re

from gitmem import times
from gitmem.errors import UsageError
from gitmem.event import Event, complete, to_line
from gitmem.log.log import MAX_LINE
from gitmem.log.redact import Redactor

MAX_NESTING = 64

_ID = re.compile(r"[0-9a-f]{16}").fullmatch
_KIND = re.compile(r"\w[\w.-]{0,63}").fullmatch
_OPTIONAL = (str, type(None))


def prepare(event: Event, redactor: Redactor) -> tuple[Event, bytes]:
    """The event as it will be stored, and its line. Raises UsageError if it cannot be."""
    check(event)
    try:
        event = redactor.event(event)
        if not (event.id and event.time):
            event = event.replace()
            complete(event)
        line = to_line(event)
    except (TypeError, ValueError) as error:
        raise UsageError(f"data must be plain JSON: {error}") from None
    if len(line) > MAX_LINE:
        raise UsageError(f"the event is {len(line):,} bytes; the limit is {MAX_LINE:,}")
    return event, line


def check(event: Event) -> None:
    if not (isinstance(event.kind, str) and _KIND(event.kind) and event.kind == event.kind.lower()):
        raise UsageError(f"kind must be one lower-case word, not {str(event.kind)[:70]!r}")
    if event.id and not (isinstance(event.id, str) and _ID(event.id)):
        raise UsageError("id must be 16 hex digits")
    if not (isinstance(event.title, str) and isinstance(event.text, str)):
        raise UsageError("title and text must be text")
    for name in ("author", "commit", "session", "branch"):
        if not isinstance(getattr(event, name), _OPTIONAL):
            raise UsageError(f"{name} must be text or null")
    try:
        "".join(event.files + event.tags)
    except TypeError:
        raise UsageError("files and tags must be lists of text") from None
    if not isinstance(event.data, dict):
        raise UsageError("data must be an object")
    if event.data:
        _check_nesting(event.data)
    if event.time:
        try:
            times.from_iso(event.time)
        except (TypeError, ValueError):
            raise UsageError(f"time must be ISO 8601, not {str(event.time)[:60]!r}") from None


def _check_nesting(data: object) -> None:
    level = [data]
    for _ in range(MAX_NESTING):
        level = [
            child
            for value in level
            if isinstance(value, dict | list | tuple)
            for child in (value.values() if isinstance(value, dict) else value)
        ]
        if not level:
            return
    raise UsageError(f"data is nested more than {MAX_NESTING} deep")
