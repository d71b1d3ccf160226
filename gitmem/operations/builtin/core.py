"""`git mem core`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, TypeGuard

from gitmem.base.event import Event
from gitmem.contract.plugin_types import Reply
from gitmem.display import render
from gitmem.display.terminal import Style, one_line
from gitmem.memory import Memory
from gitmem.operations.declaration import CLI, NOT_MCP, Argument, Operation, limit

if TYPE_CHECKING:
    from gitmem.contract.replies import CoreEntry, CoreReply, FullCoreEntry


def _call(
    memory: Memory,
    query: str = "",
    limit: int | None = None,
    compact: bool = False,
    max_bytes: int | None = None,
) -> CoreReply:
    return memory.core(query.strip() or None, limit=limit, compact=compact, max_bytes=max_bytes)


def _render(found: CoreReply, args: Namespace) -> Reply:
    text = "" if args.json else render.joined(_lines(Style(), found))
    return Reply(found, text, hints=_hints(found, args))


def _hints(found: CoreReply, args: Namespace) -> Iterator[str]:
    settings = found["settings"]
    if not found["kept"]:
        yield "the core is empty; `git mem note --kind learning` adds to it"
    elif not found["results"]:
        yield "nothing in the core matches; `git mem search` looks at the whole memory"
    if found["query"] and (args.limit or 0) > settings["max_results"]:
        yield f"the setting core.max_results allows at most {settings['max_results']} results"
    if found.get("compressed"):
        limit = render.size(min(settings["compress_bytes"], settings["max_bytes"]))
        yield f"past {limit} only the relevant hunks show; `git mem show ID PATH` has a whole file"
    if found["truncated"]:
        yield "the byte budget left some out; raise --max-bytes"


def _is_full(entry: CoreEntry) -> TypeGuard[FullCoreEntry]:
    return "merged" in entry


def _lines(style: Style, found: CoreReply) -> Iterator[str]:
    if found["kept"] and not found["query"]:
        counts = render.counts_by_kind(found["counts"])
        yield style("bold", one_line(f"The core holds {counts}.")) + "\n"
    for entry in found["results"]:
        event = Event(entry["kind"], entry["summary"], id=entry["id"], time=entry["time"])
        if not _is_full(entry):
            yield render.headline(style, event)
            continue
        yield render.headline(style, event, entry)
        if found["query"] and (text := entry.get("text")) and text != entry["summary"]:
            yield render.INDENT + render.passage(style, text, (), (0, len(text)), 3 * style.width)
        for file in entry.get("rehydrated", ()):
            where = f"── {file['path']} at {(file['commit'] or 'HEAD')[:8]}"
            if "hunks" in file:
                where += ", hunks only"
            yield "  " + style("bold", one_line(where))
            yield from render.content(style, file)


OPERATION = Operation(
    "core",
    "show or search the long-term core",
    group="work",
    arguments=[
        Argument("query", str, "what to look for; with none, show the core", cli="QUERY..."),
        limit("how many entries (of a query: 5, at most 20)"),
        Argument("compact", bool, "summaries alone, with no files", front_ends=NOT_MCP),
        Argument("max_bytes", int, "the budget for files or a listing (51,200)", front_ends=CLI),
    ],
    call=_call,
    render=_render,
    read_only=True,
    mcp_call=partial(_call, compact=True),
    mcp_help="List the long-term core, which is the records that are meant to last, or search it.",
)
