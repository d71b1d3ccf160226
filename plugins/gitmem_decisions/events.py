"""A decision as an event, and what makes two statements of one the same."""

import unicodedata
from collections.abc import Iterable

from gitmem import Event, event_id

_MAX_FILES = 1000


def title_key(title: str) -> str:
    """The id of a decision stated in commits. Made of the title alone, it outlives rewrites."""
    words = unicodedata.normalize("NFKC", title).casefold().split()
    return event_id("decision", " ".join(words).strip("\"“”'.。 "))


def path_key(path: str) -> str:
    """The id of the decision record at a path."""
    return event_id("decision record", unicodedata.normalize("NFC", path))


def decision(title: str, why: str, rejected: Iterable[str], **lists: Iterable[str]) -> Event:
    """What was rejected is in the text too, so that searching for it finds the decision."""
    data = {name: list(items) for name, items in {"rejected": rejected, **lists}.items()}
    text = "\n".join([why, *(f"Rejected: {option}" for option in data["rejected"])]).strip()
    return Event(
        "decision", title, text, data={name: items for name, items in data.items() if items}
    )


def stated_in(commit: Event, made: Event, id: str) -> Event:
    """The decision as that commit has it. With no files of its own, it takes the commit's."""
    files = made.files or commit.files[:_MAX_FILES]
    return made.replace(
        id=id, author=commit.author, files=files, commit=commit.commit, branch=commit.branch
    )


def texts(value: object) -> list[str]:
    """The texts in a value from `data`, which an import may have filled with anything."""
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]
