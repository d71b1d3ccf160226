"""Conversations as lines for people."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.contract.authorship import person_name
from gitmem.display import render
from gitmem.display.render import INDENT
from gitmem.display.terminal import Style, one_line, safe

if TYPE_CHECKING:
    from gitmem.base.event import Event
    from gitmem.contract.conversations import SessionJson, SessionReply
    from gitmem.contract.replies import EventJson

_SHORT_ID = 8
_SPEAKERS = {"prompt": "green", "reply": "cyan", "contract": "yellow", "conversation": "cyan"}
_QUOTED_LINES = 6


def listing(style: Style, sessions: list[SessionJson]) -> Iterator[str]:
    for session in sessions:
        yield f"{style('yellow', short_id(session['id']))} {style('bold', _title(session))}"
        facts = [render.age(session["end"]), *_who(session), session["branch"], *counts(session)]
        yield INDENT + style("dim", one_line(" · ".join(filter(None, facts))))


def short_id(id: str) -> str:
    """A random UUID is told by its start. One that starts with a time, or any other id, is not."""
    is_random = len(id) == 36 and id[8] == "-" and id[14] == "4"
    return one_line(id[:_SHORT_ID] if is_random else id)


def counts(session: SessionJson) -> list[str]:
    numbers = {
        "prompt": session["prompts"],
        "file": len(session["files"]),
        "commit": len(session["commits"]),
    }
    return [render.counted(number, noun) for noun, number in numbers.items() if number]


def transcript(style: Style, shown: SessionReply) -> Iterator[str]:
    """What was said, in full, with a line for each thing that was done in between."""
    session = shown["session"]
    yield style("yellow", f"conversation {one_line(session['id'])}")
    yield style("bold", _title(session))
    facts = [*_who(session), session["branch"], f"{session['start']} to {session['end']}"]
    yield style("dim", one_line(" · ".join(filter(None, facts))))
    if session["commits"]:
        yield style("dim", "commits: ") + one_line(" ".join(c[:8] for c in session["commits"]))
    was_speech = True
    for event in map(render.event_of, shown["events"]):
        is_speech = event.kind in _SPEAKERS
        if is_speech or was_speech:
            yield ""
        yield from _speech(style, event) if is_speech else _action(style, event)
        was_speech = is_speech


def meaning(style: Style, prompt: EventJson, context: list[EventJson]) -> Iterator[str]:
    """What a prompt such as "yes" answered, to go under that prompt."""
    import textwrap

    for event in map(render.event_of, context):
        text = gist(event.kind, event.text, prompt["text"])
        name = "the plan" if event.kind == "contract" else event.kind
        verb = "continuing" if event.kind == "prompt" else "in answer to"
        yield INDENT + style("dim", f"{verb} {name} {render.short_id(event)}:")
        rows = textwrap.wrap(one_line(text[:2000]), max(style.width - 10, 20))
        if len(rows) > _QUOTED_LINES:
            rows[_QUOTED_LINES - 3 : -2] = ["…"]
        yield from (INDENT + style("dim", "| ") + row for row in rows)


def gist(kind: str, text: str, answer: str) -> str:
    """The part of a reply, plan or prompt that an answer such as "yes" was about."""
    from gitmem.answers.conversations import passages, prompts

    if kind == "reply":
        return passages.proposal(text, answer)
    plan = text if kind == "contract" else prompts.plan_in(text)
    return passages.outline(plan) if plan else text


def _speech(style: Style, event: Event) -> Iterator[str]:
    name = "plan" if event.kind == "contract" else event.kind
    when = style("dim", one_line(event.time[:16].replace("T", " ")))
    yield f"{style(_SPEAKERS[event.kind], name)} {when} {style('yellow', render.short_id(event))}"
    text = "\n".join(filter(None, (event.title, event.text)))
    yield from ((INDENT + line).rstrip() for line in safe(text).split("\n"))


def _action(style: Style, event: Event) -> Iterator[str]:
    failed = style("red", " [failed]") if event.data.get("exit") or event.data.get("failed") else ""
    text = event.title or event.text
    words = render.passage(style, text, (), (0, len(text)), style.width - 32)
    yield f"{INDENT}{style('dim', f'{event.kind:<5} {render.short_id(event)}')} {words}{failed}"
    if "todo" in event.tags:
        yield from (2 * INDENT + one_line(line) for line in event.text.splitlines())


def _title(session: SessionJson) -> str:
    return one_line(session["title"]) or "(no title)"


def _who(session: SessionJson) -> list[str | None]:
    source = session.get("imported_from") or ("the team" if "shared_from" in session else None)
    return [person_name(session["author"]), session["agent"], source and f"from {source}"]
