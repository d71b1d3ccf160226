"""`git mem history`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from gitmem.base.settings import MAX_REHYDRATE_BYTES
from gitmem.contract.plugin_types import Reply
from gitmem.display import render
from gitmem.display.render import INDENT
from gitmem.display.terminal import Style, one_line
from gitmem.memory import Memory
from gitmem.operations.declaration import NOT_MCP, Argument, Operation, Served, Switch, limit

if TYPE_CHECKING:
    from gitmem.contract.replies import HistoryEntry, HistoryReply

_AGENT_BYTES = 16_000
_START_COLUMNS = 20  # a short id and a date


def _render(history: HistoryReply, args: Namespace) -> Reply:
    hints = [] if history["on_head"] else ["HEAD never had this file; these are other branches"]
    if history["truncated"]:
        whole = next(n for n, entry in enumerate(history["commits"]) if entry.get("truncated"))
        go_on = f"--skip {args.skip + whole} goes on from there, and " if whole else ""
        after = render.counted(whole, "version")
        hints.append(f"content was cut after {after}; {go_on}--max-bytes 0 lifts the cap")
    if history["more"]:
        older = render.counted(history["more"], "older version")
        skip = history["total"] - history["more"]
        hints.append(f"{older} not shown; --skip {skip} goes on from here")
    if cut := history.get("story_cut"):
        hints.append(cut)
    elif "line" in history and not history["total"]:
        hints.append("these lines are not committed yet")
    if args.skip and not history["commits"]:
        hints.append(f"the file has only {render.counted(history['total'], 'version')}")
    style = Style()
    lines = (line for entry in history["commits"] for line in _lines(style, entry, history["path"]))
    return Reply(history, "" if args.json else render.joined(lines), hints=hints)


def _lines(style: Style, entry: HistoryEntry, path: str) -> Iterator[str]:
    change = entry["change"]
    if "old_path" in entry:
        change = f"renamed from {entry['old_path']}"
    elif entry["path"] != path:
        change = f"{change} as {entry['path']}".removeprefix("modified ")
    if entry.get("how") and "old_path" not in entry:
        change = f"mechanical: {entry['how']}"
    if entry.get("shallow"):
        change = "this shallow clone's history ends here"
    note = "" if change == "modified" else f" [{one_line(change)}]"
    author = f" ({one_line(entry['author'].partition(' <')[0])})"
    start = f"{style('yellow', entry['commit'][:8])} {style('dim', entry['time'][:10])}"
    title, room = one_line(entry["title"]), style.width - _START_COLUMNS - render.columns_of(author)
    row = f"{start} {render.passage(style, title, (), (0, len(title)), room)}{style('dim', author)}"
    if note and render.columns_of(title + note) > room:
        yield from (row, INDENT + style("cyan", note.lstrip()))
    else:
        yield row + style("cyan", note)
    for event in entry["events"]:
        yield INDENT + render.headline(style, event, reserved=len(INDENT))
    has_content = "patch" in entry or "content" in entry
    if has_content and entry.get("omitted") not in ("budget", "deleted"):
        yield from render.content(style, entry)
        yield ""


def _for_agent(
    memory: Memory, path: str, content: Literal["none", "patch", "full"], limit: int, skip: int
) -> object:
    budget = min(memory.config("rehydrate.max_bytes"), _AGENT_BYTES)
    return memory.history(path, content=content, limit=limit, skip=skip, max_bytes=budget)


OPERATION = Operation(
    "history",
    "list every version of a file or function, with the memory around each",
    group="find",
    arguments=[
        Argument(
            "path",
            str,
            "a file, also one that is gone; or FILE:NAME or FILE:A-B",
            cli="PATH[:NAME|:A-B]",
            required=True,
        ),
        Argument(
            "content",
            str,
            "add each version's patch, or its full text",
            cli="",
            default="none",
            choices=["none", "patch", "full"],
            exclusive=True,
            switches=[
                Switch("-p --patch", "patch", "add what each version changed"),
                Switch("--full", "full", "add each version whole"),
            ],
        ),
        limit("at most this many versions", mcp=20, http=100, cli="--limit -n --max-count"),
        Argument("skip", int, "leave out the newest N", default=0),
        Argument(
            "max_bytes",
            int,
            "the budget for content (51,200; 0 for none)",
            front_ends=NOT_MCP,
            http=Served(least=1, most=MAX_REHYDRATE_BYTES),
        ),
    ],
    call=Memory.history,
    render=_render,
    read_only=True,
    mcp_call=_for_agent,
    mcp_help="List a file's versions, newest first and through renames, with the memory around "
    "each. content adds each version's patch, or its full text. skip leaves out the newest.",
)
