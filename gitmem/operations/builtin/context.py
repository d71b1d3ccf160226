"""`git mem context`."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from gitmem.contract.plugin_types import Reply
from gitmem.display import render
from gitmem.display.brief import PAGE_TOKENS, Whole
from gitmem.display.terminal import one_line
from gitmem.memory import Memory
from gitmem.operations.declaration import NOT_MCP, Argument, Operation, Served

if TYPE_CHECKING:
    from gitmem.contract.replies import ContextReply

_FILES = 5


def _render(found: ContextReply, args: Namespace) -> Reply:
    quality, hints = found["quality"], []
    if not quality["ok"]:
        hints.append(f"{render.counted(quality['items'], 'item')} of the {args.min_items} wanted")
    if quality["budget_truncated"]:
        hints.append("the budget left some out; raise --max-chars or --max-tokens")
    elif not quality["items"]:
        nothing = "nothing cited" if args.require_citations else "nothing"
        hints.append(f"{nothing} in the memory bears on that")
    if files := [one_line(file["path"]) for file in found["files"][:_FILES]]:
        hints.append(f"similar changes touched {', '.join(files)}")
    return Reply(found, found["context"], hints=hints)


def _for_agent(memory: Memory, task: str, max_tokens: int) -> dict[str, object]:
    bundle = memory.context(task, max_tokens=max_tokens)
    ids = [item["id"] for item in bundle["items"]]
    files = [file["path"] for file in bundle["files"][:_FILES]]
    return {
        "context": Whole(bundle["context"]),
        "ids": ids,
        "files": files,
        "quality": bundle["quality"],
    }


OPERATION = Operation(
    "context",
    "pack what bears on a task for a prompt",
    group="work",
    arguments=[
        Argument(
            "task", str, "what is to be done, in plain words or VQL", cli="TASK...", required=True
        ),
        Argument("max_chars", int, "the most characters", front_ends=NOT_MCP),
        Argument(
            "max_tokens",
            int,
            "the most tokens (2,000 with no budget)",
            cli="-t --max-tokens",
            mcp=Served(2000, most=PAGE_TOKENS),
        ),
        Argument("min_items", int, "shorten items to fit so many", default=0, front_ends=NOT_MCP),
        Argument(
            "require_citations", bool, "drop items that cite no commit or file", front_ends=NOT_MCP
        ),
    ],
    call=Memory.context,
    render=_render,
    read_only=True,
    takes_query=True,
    mcp_call=_for_agent,
    mcp_help="Pack what the memory holds that bears on a task into one text, with ids to open.",
)
