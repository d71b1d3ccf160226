"""`git mem help`."""

from argparse import Namespace

from gitmem.cli import catalog
from gitmem.cli.parsing import parser_of
from gitmem.contract.plugin_types import Filter, Reply
from gitmem.operations.declaration import Argument, Operation
from gitmem.search import filters

_HEADINGS = {
    "find": "Ask about the past",
    "work": "Start or resume work",
    "record": "Remember something",
    "correct": "Correct the memory",
    "share": "Share, import and export",
    "connect": "Use it from an agent or a browser",
    "setup": "Set up",
    "upkeep": "Check and maintain",
    "": "Other commands",
}
_SYNTAX = {
    "token refresh": "all of the words, in any form (--any for any of them)",
    "'\"refresh race\"'": "the phrase; the inner quotes must reach gitmem",
    "-word  -kind:tool": "without",
    "a OR b": "either; brackets group, as in (a OR b) c",
    "refr*": "a prefix",
}


def _run(args: Namespace) -> Reply:
    if args.topic is None:
        return Reply(None, overview())
    if args.topic.lower() == "vql":
        return Reply(None, vql())
    return Reply(None, parser_of(catalog.find(args.topic)).format_help())


def overview() -> str:
    commands = catalog.everything()
    width = max(map(len, commands))  # the same in every group
    groups: dict[str, dict[str, str]] = {group: {} for group in _HEADINGS}
    for name, command in commands.items():
        group = command.group if command.group in _HEADINGS else ""
        groups[group][name.ljust(width)] = command.help
    tables = (f"{_HEADINGS[group]}:\n{_table(rows)}\n\n" for group, rows in groups.items() if rows)
    return (
        "usage: git mem COMMAND [ARGUMENTS]\n\n"
        "A repository's memory: what happened, why, and the files as they were.\n\n"
        f"{''.join(tables)}"
        "Start with `git mem init`, then `git mem search kind:commit since:30d`.\n"
        "`git mem help COMMAND` explains a command, and `git mem help vql` the queries."
    )


def filter_help() -> dict[str, str]:
    offered = list(catalog.plugins().collect("gitmem_filters", Filter))
    helps = {**filters.built_in(offered), **{each.name: each.help for each in offered}}
    return {f"{name}:": help for name, help in helps.items()}


def vql() -> str:
    heading = "Filters (alone, they list the newest first):"
    return f"Words:\n{_table(_SYNTAX)}\n\n{heading}\n{_table(filter_help())}"


def _table(rows: dict[str, str]) -> str:
    width = max(map(len, rows))
    return "\n".join(f"  {name:<{width}}  {meaning}" for name, meaning in rows.items())


OPERATION = Operation(
    "help",
    "explain a command, or the query language",
    group="setup",
    arguments=[Argument("topic", str, "a command, or vql", cli="TOPIC")],
    standalone=_run,
    takes_json=False,
)
