"""`git mem summary`."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from gitmem.contract.plugin_types import Reply
from gitmem.display import render, summaries
from gitmem.display.brief import shorten_lists
from gitmem.display.terminal import Style
from gitmem.memory import Memory
from gitmem.operations.declaration import CLI, NOT_MCP, Argument, Operation, limit

if TYPE_CHECKING:
    from gitmem.contract.replies import SummaryReply


def _run(memory: Memory, args: Namespace) -> Reply:
    since, author = args.since, args.author
    found = memory.summary(args.range, conversation=args.conversation, since=since, author=author)
    return _of_range(found, args) if since is None and author is None else _of_period(found, args)


def _of_range(found: SummaryReply, args: Namespace) -> Reply:
    if not found["total"]:
        advice = "name a range, as in `git mem summary main..HEAD`"
        hint = f"{found['range']} has no commits" if args.range else f"nothing to push; {advice}"
        return Reply(found, "", hints=[hint])
    hints = []
    if missing := found["total"] - len(found["commits"]):
        hints.append(f"{missing:,} of the commits are too far back, or not in the memory")
    if args.format == "markdown":
        return Reply(found, "\n".join(summaries.markdown(found)), hints=hints)
    commits = render.counted(found["total"], "commit")
    heading = f"{commits} in {found['range']}" if args.range else f"{commits} to push"
    return Reply(found, render.joined(summaries.text(Style(), heading, found)), hints=hints)


def _of_period(found: SummaryReply, args: Namespace) -> Reply:
    limits = [
        args.range and f"in {args.range}",
        args.since and f"since {args.since}",
        args.author and f"by {args.author}",
    ]
    scope = " ".join(filter(None, limits))
    if not (found["total"] or found["sections"]):
        return Reply(found, "", hints=[f"there is no commit or conversation {scope}"])
    if args.format == "markdown":
        shown = found.copy()
        if not args.conversation:  # Markdown gets pasted where others read it
            shown["sections"] = [part for part in found["sections"] if part["key"] != "sessions"]
        return Reply(found, "\n".join(summaries.markdown(shown)))
    heading = f"{render.counted(found['total'], 'commit')} {scope}"
    return Reply(found, render.joined(summaries.text(Style(), heading, found)))


def _for_agent(
    memory: Memory,
    limit: int,
    range: str | None = None,
    since: str | None = None,
    author: str | None = None,
) -> dict[str, object]:
    return shorten_lists(memory.summary(range, since=since, author=author), limit)


OPERATION = Operation(
    "summary",
    "say what a push or a range of commits carries",
    group="find",
    arguments=[
        Argument("range", str, "such as main..HEAD; by default what is unpushed", cli="RANGE"),
        Argument(
            "format", str, "markdown suits a forge", choices=["text", "markdown"], front_ends=CLI
        ),
        Argument("since", str, "the work since an age or date, such as 1d", cli="--since WHEN"),
        Argument("author", str, "the work of one person, or `me`", cli="--author NAME"),
        Argument("conversation", bool, "add the prompts behind the commits", front_ends=NOT_MCP),
        limit("how many of each list", mcp=20, front_ends=["mcp"]),
    ],
    call=Memory.summary,
    read_only=True,
    run=_run,
    mcp_call=_for_agent,
    mcp_help="Say what a range of commits, such as main..HEAD, carries. With none, what "
    "a push would.",
)
