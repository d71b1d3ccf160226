"""A decision as an event, and what makes two statements of one the same."""

import unicodedata
from collections.abc import Iterable
from typing import Any

from gitmem import Event, event_id


def title_key(title: str) -> str:
    """The id of a decision stated in commits. Made of the title alone, it outlives rewrites."""
    words = unicodedata.normalize("NFKC", title).casefold().split()
    return event_id("decision", " ".join(words).strip("\"“”'.。 "))


def decision(title: str, why: str, rejected: Iterable[str], **lists: Iterable[str]) -> Event:
    """What was rejected is in the text too, so that searching for it finds the decision."""
    data: dict[str, Any] = {
        name: list(items) for name, items in {"rejected": rejected, **lists}.items()
    }
    text = "\n".join([why, *(f"Rejected: {option}" for option in data["rejected"])]).strip()
    return Event(
        "decision", title, text, data={name: items for name, items in data.items() if items}
    )
