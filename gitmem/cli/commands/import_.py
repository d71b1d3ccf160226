"""`git mem import`."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from gitmem.cli import terminal
from gitmem.cli.render import counted
from gitmem.errors import GitmemError
from gitmem.memory import Memory
from gitmem.offers import Reply


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="JSON Lines; - is standard input")


def run(memory: Memory, args: Namespace) -> Reply:
    total: dict[str, Any] = {"added": 0, "known": 0, "bad": 0, "problems": []}
    for name in args.files:
        try:
            result = memory.import_events(sys.stdin.buffer if name == "-" else name)
        except GitmemError as error:
            result = {"problems": [str(error)]}
        for key, value in result.items():
            total[key] += value
    for problem in total["problems"]:
        terminal.say("error", problem)
    text = f"Added {counted(total['added'], 'event')}"
    text += f"; {total['known']:,} already known" * bool(total["known"])
    text += f"; skipped {counted(total['bad'], 'bad line')}" * bool(total["bad"])
    hints = ["mend those lines and import again; nothing is added twice"] * bool(total["bad"])
    return Reply(total, text, hints=hints, status=int(bool(total["problems"])))
