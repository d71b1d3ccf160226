"""A conversation in pages, with an outline of all its prompts."""

from typing import TypedDict

from gitmem.answers.conversations import listing, prompts
from gitmem.answers.conversations.reader import of_session
from gitmem.base.errors import GitmemError
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.index.snapshot import Snapshot
from gitmem.vql.conditions import Condition, Match

_PAGE = 300  # events

_TITLE = 120


class Heading(TypedDict):
    id: str
    title: str
    place: int  # among the conversation's events


class Page(TypedDict):
    events: list[Event]
    skip: int
    size: int
    total: int
    outline: list[Heading]


def page(snapshot: Snapshot, name: str, number: int, holding: str) -> Page:
    """Pages count from 1. With `holding`, the page that has the event with that id."""
    if not (session := listing.named(snapshot, name)):
        raise GitmemError(f"no conversation has the id {name}")
    shown = of_session(session) & ~Match(fields.IS, fields.BOOKKEEPING)

    def lines(condition: Condition) -> list[int]:
        return listing.lines_by_time(snapshot, shown & condition)

    everything = listing.lines_by_time(snapshot, shown)
    places = {seq: place for place, seq in enumerate(everything)}
    hit = lines(Match(fields.ID, holding)) if holding else []
    place = places[hit[0]] if hit else min((number - 1) * _PAGE, len(everything) - 1)
    skip = max(place, 0) // _PAGE * _PAGE
    return {
        "events": list(snapshot.events(everything[skip : skip + _PAGE])),
        "skip": skip,
        "size": _PAGE,
        "total": len(everything),
        "outline": [
            {"id": prompt.id, "title": _title(prompt), "place": places[seq]}
            for seq in lines(Match(fields.KIND, "prompt"))
            if (prompt := snapshot.event(seq))
        ],
    }


def _title(prompt: Event) -> str:
    text = prompt.title or prompts.title(prompt.text[:4000]) or prompt.text
    return " ".join(text[: 2 * _TITLE].split())[:_TITLE]
