"""`git mem why`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING

from gitmem.contract.plugin_types import Reply
from gitmem.display import conversation, render
from gitmem.display.brief import shorten_lists
from gitmem.display.render import INDENT
from gitmem.display.shipped import shipped
from gitmem.display.terminal import Style, one_line, safe
from gitmem.memory import Memory
from gitmem.operations.declaration import CLI, SERVERS, Argument, Operation, limit

if TYPE_CHECKING:
    from gitmem.contract.replies import WhyReply

_QUOTED_LINES = 8
_EXPLAINING_LINES = 16
_STORY_LINES = 10
_SOURCE = itemgetter("commit", "prompt", "doubt")


def _run(memory: Memory, args: Namespace) -> Reply:
    answer = memory.why(args.place)
    style = Style()
    sources = set(map(_SOURCE, answer["spans"]))
    if len(sources) == 1:
        details = chain(_one_source(style, answer), _story(style, answer))
    else:
        details = chain(_story(style, answer), _table(style, answer))
    parts = (_origin(style, answer), details, _sections(style, answer))
    return Reply(answer, render.joined(chain([_heading(style, answer)], *parts)))


def _heading(style: Style, answer: WhyReply) -> str:
    heading = one_line(answer["path"])
    if answer["line"]:
        heading += ":" + _line_range(answer["line"], answer["end"])
    elif not answer["spans"]:
        heading += " is empty"
    return style("bold", heading)


def _line_range(first: int, last: int | None) -> str:
    return str(first) if last == first else f"{first}-{last}"


def _origin(style: Style, answer: WhyReply) -> Iterator[str]:
    """The change that gave the lines their meaning, and what it says about them."""
    if answer["uncommitted"] and not answer["commits"]:
        yield "\n" + style("cyan", "not committed yet")
    if not (origin := answer["origin"]):
        return
    event = render.event_of(origin)
    yield "\n" + (headline := render.headline(style, event, origin))
    yield INDENT + style("dim", one_line(", ".join(filter(None, [event.author, *shipped(origin)]))))
    if one_line(event.title) not in headline:  # it was cut, and is often all of the reason
        yield from _quote(style, event.title, render.short_id(event))
    for quote in answer["quotes"]:
        if quote["path"]:
            source = "its comment:" if quote["source"] == "comment" else f"in {quote['path']}:"
            yield "\n" + INDENT + style("dim", one_line(source))
        yield from _quote(style, quote["text"], render.short_id(event), _EXPLAINING_LINES)


def _story(style: Style, answer: WhyReply) -> Iterator[str]:
    story = answer["story"]
    if len(story) > 1:
        yield "\n" + style("bold", "Story")
        for step in story[:_STORY_LINES]:
            event = render.event_of(step)
            note = f" [mechanical: {step['how']}]" if step["mechanical"] else ""
            if step == answer["origin"]:
                note = " [origin]"
            start = f"{style('yellow', render.short_id(event))} {style('dim', event.time[:10])}"
            room = style.width - len(note) - 25
            title = render.passage(style, event.title, (), (0, len(event.title)), room)
            yield f"{INDENT}{start} {title}{style('cyan', note)}"
    if len(story) > _STORY_LINES:
        yield INDENT + style("dim", "… (`git mem history` lists the older ones too)")
    elif answer["story_cut"] and not answer["doubtful"]:
        yield "\n" + style("red", answer["story_cut"])


def _one_source(style: Style, answer: WhyReply) -> Iterator[str]:
    """There is room to quote the commit and the prompt."""
    span = answer["spans"][0]
    in_story = {commit["id"] for commit in answer["story"]} if answer["origin"] else set()
    others = [commit for commit in answer["commits"] if commit["id"] not in in_story]
    for shown in (*others, *answer["prompts"]):
        event = render.event_of(shown)
        quoted = event.title or "\n" in event.text or len(event.text) > style.width - 40
        heading = event.replace(text="") if quoted else event
        yield "\n" + render.headline(style, heading, shown).rstrip()
        who = [event.data.get("agent"), event.author, event.session and f"session {event.session}"]
        who += shipped(shown)
        yield INDENT + style("dim", one_line(", ".join(map(str, filter(None, who)))))
        if quoted:
            yield from _quote(style, event.text, render.short_id(event))
    for prompt in answer["prompts"]:
        yield from conversation.meaning(style, prompt, prompt["context"])
    if not answer["prompts"]:
        edit = f"edit {span['edit'][:8]} has no prompt" if span["edit"] else None
        yield "\n" + style("dim", edit or "no agent's edit in this memory wrote it")
    if span["doubt"]:
        yield "\n" + style("red", f"doubtful: {span['doubt']}")


def _quote(style: Style, text: str, id: str, most: int = _QUOTED_LINES) -> Iterator[str]:
    rows = list(_wrapped(safe(text[:5000]).splitlines(), style.width - len(INDENT)))
    yield from ((INDENT + row).rstrip() for row in rows[:most])
    if len(rows) > most:
        yield INDENT + style("dim", f"… (`git mem show {id}` has it all)")


def _wrapped(rows: list[str], width: int) -> Iterator[str]:
    """The end of a row that is too long joins the next, if that goes on with the paragraph."""
    import re
    import textwrap

    carried = ""
    for row, after in pairwise([*rows, ""]):
        *parts, last = textwrap.wrap(carried + row, width, break_on_hyphens=False) or [""]
        goes_on = parts and not re.match(r"$|\s|[-*+>#] |\d+[.)] |[\w-]+: |```", after)
        carried = f"{last} " if goes_on else ""
        yield from parts if goes_on else (*parts, last)


def _table(style: Style, answer: WhyReply) -> Iterator[str]:
    """Each commit and prompt once, under the lines that it stands behind."""
    commits = {shown["commit"]: shown for shown in answer["commits"]}
    prompts = {shown["id"]: shown for shown in answer["prompts"]}
    mechanical = {step["commit"] for step in answer["story"] if step["mechanical"]}
    groups: dict[tuple[str, str, str], list[str]] = {}
    for source, run in groupby(answer["spans"], _SOURCE):
        spans = list(run)
        groups.setdefault(source, []).append(_line_range(spans[0]["line"], spans[-1]["end"]))
    for (commit, prompt, doubt), places in groups.items():
        yield "\n" + ", ".join(places) + (style("red", f" [doubtful: {doubt}]") if doubt else "")
        if commit is None:
            yield INDENT + style("cyan", "not committed yet")
        if made := commits.get(commit):
            note = " [mechanical]" if commit in mechanical else ""
            row = render.headline(style, render.event_of(made), made, reserved=len(INDENT + note))
            yield INDENT + row + style("cyan", note)
        if asked := prompts.get(prompt):
            labels = asked.copy()
            labels["doubtful"] = False  # the line above has said so
            yield INDENT + render.headline(
                style, render.event_of(asked), labels, reserved=len(INDENT)
            )
            yield from conversation.meaning(style, asked, asked["context"])


def _sections(style: Style, answer: WhyReply) -> Iterator[str]:
    for section in answer["sections"]:
        yield "\n" + style("bold", one_line(section["title"]))
        yield from (INDENT + one_line(line) for line in section["lines"])


def _for_agent(
    memory: Memory, path: str, limit: int, line: int | None = None, end: int | None = None
) -> dict[str, object]:
    answer = memory.why(path, line, end)
    # The origin is there in full, and `show` opens any other.
    story = [
        {"commit": (step["commit"] or "")[:12], "time": step["time"][:10], "title": step["title"]}
        | {"mechanical": step["mechanical"]}
        for step in answer["story"]
    ]
    return shorten_lists({**answer, "story": story}, limit)


OPERATION = Operation(
    "why",
    "give the commits, prompts and records behind a line",
    group="find",
    arguments=[
        Argument(
            "place",
            str,
            "a line, a range, a function, a class or a file",
            cli="PATH[:LINE[-END]|:NAME]",
            required=True,
            front_ends=CLI,
        ),
        Argument(
            "path", str, "a file, or FILE:NAME for a function", required=True, front_ends=SERVERS
        ),
        Argument("line", int, "the first line; with none, the whole file", front_ends=SERVERS),
        Argument("end", int, "the last line of a range", front_ends=SERVERS),
        limit("how many of each list", mcp=20, front_ends=["mcp"]),
    ],
    call=Memory.why,
    read_only=True,
    run=_run,
    mcp_call=_for_agent,
    mcp_help="Give the commits, prompts and records behind a line, a range, a function or a file. "
    "origin is the change that gave it its meaning.",
)
