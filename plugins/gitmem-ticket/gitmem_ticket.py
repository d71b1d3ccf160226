"""`ticket:ABC-123` finds the events that name a ticket in their title, text or branch."""

import re

from gitmem import Condition, Event, Filter, Match, Memory, UsageError, hookimpl

TICKET = re.compile(r"\b[A-Z][A-Z0-9]+-\d+\b")


@hookimpl
def gitmem_fields(event: Event) -> dict[str, list[str]]:
    return {"ticket": TICKET.findall(f"{event.title} {event.text} {event.branch}")}


def ticket(value: str, memory: Memory) -> Condition:
    if not TICKET.fullmatch(value.upper()):
        raise UsageError(f"ticket: takes an id such as ABC-123, not {value!r}")
    return Match("ticket", value.upper())


@hookimpl
def gitmem_filters() -> list[Filter]:
    return [Filter("ticket", "events that name a ticket, such as ABC-123", ticket)]
