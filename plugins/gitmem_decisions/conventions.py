"""Decisions in the commit conventions of other tools: Contextual Commits and Lore."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem import Event, event_id
from gitmem_decisions.events import decision, stated_in, title_key

_MAX_LINES = 200  # labelled lines of one message
_MAX_WHY = 2000
_ACTION = re.compile(
    r"(?:[*•-] )?(intent|decision|rejected|constraint|learned)\(([^()]{1,80})\): *(.*)", re.I
)
_TRAILER = re.compile(r"([A-Za-z][A-Za-z-]{1,30})(): +(.*)")
_ANY_TRAILER = re.compile(r"\w+-[\w-]{1,30}: ")
_REASON = re.compile(r" (?:—|--|-) | because |; ")
_LORE_ID = re.compile(r"[0-9a-f]{8}")


class _Line(NamedTuple):
    name: str
    scope: str
    words: str


def decisions(commit: Event) -> Iterator[Event]:
    lower = commit.text.lower()
    if "decision(" in lower or "rejected(" in lower:
        for made in _contextual(_labelled(commit.text, _ACTION)):
            yield stated_in(commit, made, title_key(made.title))
    if "lore-id:" in lower:
        # A forge's squash lists the messages that it joins, each after a bullet.
        joined = commit.text.startswith("* ") and lower.count("lore-id:") > 1
        messages = commit.text[2:].split("\n* ") if joined else [f"{commit.title}\n{commit.text}"]
        for message in messages[:_MAX_LINES]:
            if made_here := _lore(message):
                yield stated_in(commit, made_here, made_here.id)


def _contextual(lines: list[_Line]) -> Iterator[Event]:
    chosen = [line for line in lines if line.name == "decision"]
    scopes = {line.scope for line in chosen}
    for line in chosen:
        near = [
            other
            for other in lines
            if other.scope == line.scope or (len(chosen) == 1 and other.scope not in scopes)
        ]
        title, *reason = _REASON.split(line.words, maxsplit=1)
        why = [*reason, *_notes(near, "intent", "constraint")]
        made = decision(title, "\n".join(why), _said(near, "rejected"))
        yield made.replace(tags=[line.scope])
    if len(chosen) != 1:
        for line in lines:
            if line.name == "rejected" and line.scope not in scopes:
                option, *reason = _REASON.split(line.words, maxsplit=1)
                made = decision(f"Decided against {option}", "".join(reason), [option])
                yield made.replace(tags=[line.scope])


def _lore(message: str) -> Event | None:
    subject, _, body = message.partition("\n")
    paragraphs = body.replace("\r\n", "\n").strip().split("\n\n")
    is_trailers = (_is_lore_block(paragraph) for paragraph in paragraphs)
    start = next((at for at, found in enumerate(is_trailers) if found), len(paragraphs))
    lines = _labelled("\n\n".join(paragraphs[start:]), _TRAILER)
    id = "".join(_said(lines, "lore-id")[:1]).lower()
    why = ["\n\n".join(paragraphs[:start])[:_MAX_WHY], *_notes(lines, "constraint", "directive")]
    rejected = [option.replace(" | ", ": ", 1) for option in _said(lines, "rejected")]
    older = _said(lines, "supersedes")
    made = decision(subject.strip(), "\n".join(why), rejected, supersedes=older)
    if not (_LORE_ID.fullmatch(id) and (made.text or older)):
        return None
    # It starts with Lore's id, which is how another commit's `Supersedes:` finds it.
    return made.replace(id=id + event_id("lore", id)[:8])


def _is_lore_block(paragraph: str) -> bool:
    names = ("lore-id:", "constraint:", "rejected:", "directive:", "supersedes:")
    return any(line.lstrip().lower().startswith(names) for line in paragraph.split("\n"))


def _labelled(text: str, pattern: re.Pattern[str]) -> list[_Line]:
    """The lines of that form outside code, each with the lines that it wraps onto."""
    found: list[tuple[re.Match[str], list[str]]] = []
    is_open = False
    for line in "\n\n".join(text.split("```")[::2]).splitlines():
        words = line.strip()
        if match := pattern.fullmatch(words):
            found.append((match, [match[3]]))
            is_open = True
        elif is_open and words and not _ANY_TRAILER.match(words):
            found[-1][1].append(words)
        else:
            is_open = False
    lines = (
        _Line(match[1].lower(), match[2].strip().lower(), " ".join(parts).strip())
        for match, parts in found[:_MAX_LINES]
    )
    return [line for line in lines if line.words]


def _said(lines: list[_Line], name: str) -> list[str]:
    return [line.words for line in lines if line.name == name]


def _notes(lines: list[_Line], *names: str) -> list[str]:
    return [f"{line.name.capitalize()}: {line.words}" for line in lines if line.name in names]
