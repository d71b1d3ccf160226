"""`git mem review`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections import Counter
from typing import TYPE_CHECKING

from gitmem.base.errors import GitmemError
from gitmem.contract.plugin_types import Reply
from gitmem.display import asking, pending, render, terminal
from gitmem.display.terminal import Style, Styled
from gitmem.memory import Memory
from gitmem.operations.declaration import CLI, Argument, Operation, limit
from gitmem.workspace import actor

if TYPE_CHECKING:
    from gitmem.contract.review import PendingEvent

_HOW = "`git mem confirm ID` accepts one, and `git mem retire ID` dismisses it"
_CHOICES = {"a": "accept", "r": "reword", "d": "dismiss", "s": "skip", "q": "quit"}


def _run(memory: Memory, args: Namespace) -> Reply:
    reply, style = memory.review(limit=args.limit), Style()
    if not (events := reply["pending"]):
        return Reply(reply, "Nothing awaits review.")
    if args.json or args.list or not asking.on_terminal() or actor.calling_agent():
        lines = (line for event in events for line in pending.summary(style, event))
        return Reply(reply, render.joined(lines), hints=[] if args.json else [_HOW])
    outcomes = Counter[str]()
    for number, event in enumerate(events, 1):
        print(f"\n{style('dim', f'{number} of {len(events)}')}")
        terminal.write(render.joined(pending.in_full(style, event)) + "\n")
        try:
            if (outcome := _settle(memory, event)) is None:
                break
            outcomes[outcome] += 1
        except GitmemError as error:  # an earlier answer may have settled this one
            terminal.say("warning", str(error))
    outcomes["left"] += len(events) - outcomes.total()
    said = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items() if count)
    return Reply(None, Styled(f"\n{said}."))


def _settle(memory: Memory, event: PendingEvent) -> str | None:
    """Ask about one, and do as the person says. None if they quit."""
    choices = dict(_CHOICES)
    if event["data"].get("proposal"):
        del choices["r"]
    match asking.choose(choices, at_end="q"):
        case "a":
            memory.confirm(event["id"])
            return "accepted"
        case "d":
            memory.retire([event["id"]], why="Dismissed in review")
            return "dismissed"
        case "r":
            print("An empty line keeps the old words.", file=sys.stderr)
            title, text = asking.line("Title: "), asking.line("Text: ")
            if not (title or text):
                return _settle(memory, event)
            memory.reword(event["id"], title or event["title"], text or None)
            return "reworded"
        case "s":
            return "left"
    return None


OPERATION = Operation(
    "review",
    "accept, reword or dismiss what agents recorded and what was inferred",
    group="correct",
    arguments=[
        limit("at most this many", mcp=20, http=100),
        Argument("list", bool, "only list them, also on a terminal", front_ends=CLI),
    ],
    call=Memory.review,
    run=_run,
    read_only=True,
    mcp_help="List what agents recorded or proposed, and what was inferred, that no person has "
    "confirmed yet. Only a person can accept these.",
)
