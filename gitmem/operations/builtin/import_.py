"""`git mem import`."""

import sys
from argparse import Namespace

from gitmem.base.errors import GitmemError, UsageError
from gitmem.contract.plugin_types import Reply
from gitmem.contract.replies import ImportTranscriptsReply
from gitmem.display import terminal
from gitmem.display.render import counted
from gitmem.memory import Memory
from gitmem.operations.declaration import Argument, Operation

_REFS = {"entire": "refs/entire/*", "git-ai": "refs/notes/ai"}


def _run(memory: Memory, args: Namespace) -> Reply:
    if args.tool:
        if args.agent is not None or args.files:
            raise UsageError("--from reads this repository, and takes no FILE or --agent")
        return _other_tool(memory, args.tool)
    if args.agent is not None:
        return _transcripts(memory, args.agent, args.files)
    if not args.files:
        raise UsageError("name a FILE of events, an agent with --agent, or a tool with --from")
    added = known = bad = 0
    problems: list[str] = []
    for name in args.files:
        try:
            result = memory.import_events(sys.stdin.buffer if name == "-" else name)
        except GitmemError as error:
            problems.append(str(error))
            continue
        added += result["added"]
        known += result["known"]
        bad += result["bad"]
        problems += result["problems"]
    for problem in problems:
        terminal.say("error", problem)
    text, hints = f"Added {counted(added, 'event')}", []
    if known:
        text += f"; {known:,} already known"
    if bad:
        text += f"; skipped {counted(bad, 'bad line')}"
        hints.append("mend those lines and import again; nothing is added twice")
    total = {"added": added, "known": known, "bad": bad, "problems": problems}
    return Reply(total, text, hints=hints, status=1 if problems else 0)


def _report(result: ImportTranscriptsReply, hints: list[str]) -> Reply:
    for problem in result["problems"]:
        terminal.say("error", problem)
    text = f"Added {counted(result['added'], 'event')}"
    text += f" from {counted(result['transcripts'], 'transcript')}"
    if agents := result.get("agents"):
        text += f" ({', '.join(f'{name} {count:,}' for name, count in agents.items())})"
    if result["known"]:
        text += f"; {result['known']:,} already known"
    if result["skipped"]:
        text += f"; skipped {counted(result['skipped'], 'unknown record')}"
    return Reply(result, text, hints=hints, status=1 if result["problems"] else 0)


def _other_tool(memory: Memory, tool: str) -> Reply:
    result = memory.import_from(tool)
    hints = []
    if not (result["transcripts"] or result["problems"]):
        refs = _REFS[tool.strip().lower()]
        hints = [f"a plain clone may lack them; try `git fetch origin '{refs}:{refs}'`"]
    return _report(result, hints)


def _transcripts(memory: Memory, agent: str, files: list[str]) -> Reply:
    result = memory.import_transcripts(agent, files)
    agent = agent or "NAME"
    hints = []
    if not files and not result["transcripts"]:
        hints = [
            f"none was recorded in this repository; `git mem import --agent {agent} FILE` reads any"
        ]
    if files and result["skipped"] and not (result["added"] or result["known"]):
        hints = [f"nothing there is in {agent}'s format; is it another agent's transcript?"]
    return _report(result, hints)


OPERATION = Operation(
    "import",
    "add events from JSON Lines, an agent's past transcripts, or Entire or git-ai",
    group="share",
    arguments=[
        Argument("files", list, "JSON Lines; - is standard input", cli="FILE..."),
        Argument(
            "agent",
            str,
            "read this agent's transcripts: the files named, or else this repository's. "
            "With no NAME, those of every agent that has worked here",
            cli="--agent [NAME]",
        ),
        Argument(
            "tool",
            str,
            "read the conversations that this tool keeps in git: entire or git-ai",
            cli="--from TOOL",
        ),
    ],
    run=_run,
)
