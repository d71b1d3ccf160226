"""A tool's answer as compact JSON of bounded size."""

from collections.abc import Mapping
from typing import Any

from gitmem.base import tokens
from gitmem.base.errors import GitmemError
from gitmem.base.event import FIELDS, Event, dump_json
from gitmem.base.text import decode_exactly
from gitmem.contract.authorship import person_name, recording_agent
from gitmem.contract.plugin_types import Reply

MAX_TOKENS = 8000
PAGE_TOKENS = 5000

_BRIEF_TEXT = 240
_BRIEF_FILES = 5
# Characters of a text and items of a list, tried in turn until the reply fits.
_LIMITS = (
    (32_000, 1000), (4000, 100), (1000, 100), (200, 100), (100, 100),
    (100, 70), (100, 50), (100, 30), (100, 15), (100, 5), (40, 1),
)  # fmt: skip
_CUT = "this reply was cut to fit; ask for less, or open an id with show"


class Whole(str):
    """Text that its tool has already bounded, and that is not cut again."""


class Full(dict[str, object]):
    """An event's JSON that is not made brief."""


def text(answer: object) -> str:
    """Every event in the answer is made brief, and then texts and lists are cut until it fits."""
    data = _compact(answer.data if isinstance(answer, Reply) else answer)
    for characters, items in _LIMITS:
        cut = _cut(data, characters, items)
        if cut != data:
            cut = (cut if isinstance(cut, dict) else {"result": cut}) | {"cut": _CUT}
        if tokens.estimate(written := _written(cut)) <= MAX_TOKENS:
            return written
    raise GitmemError("the answer is too large to send; ask for less")


def page(name: str, whole: str, offset: int) -> dict[str, object]:
    """As much of a text as fits from `offset` on, and where the rest starts."""
    start = max(offset, 0)
    piece = tokens.cut(whole[start:], PAGE_TOKENS)
    while tokens.estimate(_written(piece)) > PAGE_TOKENS:  # escapes take room too
        piece = piece[: len(piece) * 9 // 10]
    end = start + len(piece)
    if end < len(whole):
        return {name: Whole(piece), "next_offset": end}
    return {name: Whole(piece)}


def shorten_lists(answer: Mapping[str, object], most: int) -> dict[str, object]:
    """The answer with each list cut to `most` items, and under `more` how many each has lost."""
    shortened, more = dict(answer), {}
    for key, value in answer.items():
        if isinstance(value, list) and len(value) > most:
            shortened[key], more[key] = value[:most], len(value) - most
    if more:
        shortened["more"] = more
    return shortened


def _brief(event: Mapping[str, Any]) -> dict[str, object]:
    """An event's JSON, with its labels, down to what it takes to choose whether to open it."""
    words = " ".join(event["text"][: 2 * _BRIEF_TEXT].split())
    agent = recording_agent(Event(event["kind"], data=event["data"]))
    found = {
        "id": event["id"],
        "kind": event["kind"],
        "time": event["time"][:10],
        "author": agent or person_name(event["author"]),
        "title": event["title"],
        "text": _cut(words, _BRIEF_TEXT, 0),
        "commit": (event["commit"] or "")[:12] if event["kind"] == "commit" else "",
        "files": _cut(event["files"], 200, _BRIEF_FILES),
    }
    labels = {name: value for name, value in event.items() if name not in FIELDS}
    if labels.get("freshness") in ("fresh", "unknown"):
        del labels["freshness"]
    return {name: value for name, value in (found | labels).items() if value}


def _compact(data: object) -> object:
    if isinstance(data, Event):
        data = data.to_dict()
    if isinstance(data, Mapping):
        given = _brief(data) if data.keys() >= set(FIELDS) and type(data) is not Full else data
        return {key: _compact(value) for key, value in given.items()}
    if isinstance(data, list | tuple):
        return [_compact(item) for item in data]
    return round(data, 3) if isinstance(data, float) else data


def _cut(data: object, characters: int, items: int) -> object:
    if isinstance(data, dict):
        return {key: _cut(value, characters, items) for key, value in data.items()}
    if isinstance(data, list):
        more = [f"… {len(data) - items:,} more"] if len(data) > items else []
        return [_cut(item, characters, items) for item in data[:items]] + more
    if isinstance(data, str) and len(data) > characters and not isinstance(data, Whole):
        return data[:characters] + "…"
    return data


def _written(data: object) -> str:
    return decode_exactly(dump_json(data))
