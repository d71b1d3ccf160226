"""`git mem search`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import pairwise

from gitmem.base.errors import UsageError
from gitmem.base.settings import MAX_REHYDRATE_BYTES, MODES
from gitmem.contract.plugin_types import Reply
from gitmem.display import render
from gitmem.display.hits import Printer, with_passage
from gitmem.git import hooks
from gitmem.memory import MAX_RESULTS, Memory
from gitmem.operations.declaration import (
    CLI,
    NOT_MCP,
    SERVERS,
    Argument,
    Operation,
    Served,
    Switch,
    limit,
)
from gitmem.operations.opening import opened
from gitmem.search.hits import Results
from gitmem.search.request import RERANK_TOKENS
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from typing import Any


def _run(args: Namespace) -> Reply:
    with opened(args.repos[0] if args.repos else None) as (memory, workspace):
        if args.mode is None:
            args.mode, scope = workspace.config.lookup("search.mode")
            if scope == "default" and not args.json:  # scripts rely on keyword
                args.mode = "smart"
        reply = _search(memory, _query(workspace, args), args)
        if not args.repos and not hooks.installed(workspace.repo.store):
            reply.hints.append("`git mem init` adds the hooks that keep this memory current")
        return reply


def _query(workspace: Workspace, args: Namespace) -> str:
    """The arguments, and the flags that stand for filters, as one query."""
    terms = list(args.query or ())
    if any(" " in term and ":" in term for term in terms):
        from gitmem.search.shell_words import requoted

        terms = [requoted(workspace, term) for term in terms]
    if args.kinds and not args.kinds.strip(", \t"):
        raise UsageError("--kinds needs a value")
    filters = [f"kind:{''.join(args.kinds.split())}"] if args.kinds else []
    flags = {"since": args.since, "until": args.until, "author": ",".join(args.authors) or None}
    for name, value in flags.items():
        if value is not None:
            if not (value := value.replace('"', " ").strip()):
                raise UsageError(f"--{name} needs a value")
            filters.append(f'{name}:"{value}"')
    return " ".join([*filters, *terms])


def _search(memory: Memory, query: str, args: Namespace) -> Reply:
    if not query.strip():
        raise UsageError("say what to search for, as in `git mem search kind:commit since:30d`")
    budget = RERANK_TOKENS if args.max_tokens is None and args.rerank else args.max_tokens
    # Lines cost less than JSON, so they are fitted here, by what is really printed.
    by_lines = bool(budget and 0 < budget <= MAX_RESULTS and not args.json)
    results = memory.search(
        query,
        limit=args.limit,
        mode=args.mode,
        any_word=args.any_word,
        recency=args.recency,
        rehydrate=args.rehydrate and not args.compact,
        max_bytes=_file_budget(memory, args.max_bytes, budget) if by_lines else args.max_bytes,
        rerank=args.rerank,
        max_tokens=MAX_RESULTS if by_lines else budget,
        hyde=args.hyde,
        repos=map(os.path.abspath, args.repos),
    )
    printer = Printer(results, args, whole=by_lines)
    if by_lines:
        from gitmem.search.modes.budget import fit

        fit(results, budget, printer.cost)
    hints = [*results.hints] if results else ["no results", *results.hints]
    hints += _shell_hints(args.query or [])
    if any(file["truncated"] for hit in results for file in hit.rehydrated or ()):
        hints.append("some files were cut; raise --max-bytes, or use `git mem show ID PATH`")
    if not args.json:
        if results and results[0].score and (args.mode != "keyword" or results.details):
            hints.insert(0, _how(results))
        lines = (line for hit in results for line in printer.lines(hit))
        return Reply(None, render.joined(lines), hints=hints)
    reply = results.to_dict()
    if not args.explain:
        return Reply(reply, "", hints=hints)
    pairs = zip(results, reply["results"], strict=True)
    explained = [{**result, "explain": hit.factors} for hit, result in pairs]
    return Reply({**reply, "results": explained}, "", hints=hints)


def _shell_hints(arguments: list[str]) -> Iterator[str]:
    for word, after in pairwise([*" ".join(arguments).split(), ""]):
        left_out, value = f"{word} leaves out the word {word[1:]}", word[2:] or after
        is_count = word[:2] == "-n" and value.isdecimal()
        if is_count or (word[:1] == "-" and word[1:].isdecimal() and len(word) < 4):
            yield f"{left_out}; --limit sets how many results"
        elif word[:2] in ("-S", "-G") and value and (not word[2:] or len(arguments) == 1):
            instead = f"added:{value} OR removed:{value}" if word[1] == "S" else f"code:{value}"
            yield f"{left_out}; for git's {word[:2]}, write {instead}"
    for argument in arguments:
        first, _, rest = argument.partition(" ")
        if rest and first[0:1] == "-" and first[1:2].isalnum() and not {*':"'} & {*argument}:
            yield f"""{first} leaves out one word; for the phrase, write '-"{argument[1:]}"'"""


def _file_budget(memory: Memory, given: int | None, budget: int) -> int:
    return min(memory.config("rehydrate.max_bytes"), budget * 2) if given is None else given


def _how(results: Results) -> str:
    details = results.details
    if results.mode == "text":
        return "read as exact text"
    if results.mode == "semantic":
        return "read as a question, and matched by meaning"
    if results.mode == "hybrid":
        return "read as a question, and matched by words and by meaning"
    if "any_word" in details:
        return "read as a question, and matched by any of its words"
    return "read as keywords"


def _for_agent(
    memory: Memory, query: str, mode: str, limit: int, any_word: bool, recency: bool, hyde: str
) -> dict[str, object]:
    results = memory.search(
        query, mode=mode, limit=limit, any_word=any_word, recency=recency, hyde=hyde or False
    )
    hints = list(results.hints)
    if not results and not hints:
        other = "keyword, for exact words" if results.mode != "keyword" else "smart, for an idea"
        hints.append(f"nothing was found; try fewer words or filters, or the mode {other}")
    found: dict[str, object] = {"mode": results.mode, "results": list(map(with_passage, results))}
    if hints:
        found["hints"] = hints
    return found


def _with_hints(memory: Memory, **arguments: Any) -> dict[str, object]:
    results = memory.search(**arguments)
    return {**results.to_dict(), "hints": results.hints}


_MCP_HELP = """\
Search the repository's memory: commits, notes, conversations and what plugins record.

The query is words, "a phrase", -without, a OR b, prefix* and filters, as in file:src/a.py
kind:commit since:30d until:2026-10-01. The filters are {filters}.
mode: smart suits most questions; keyword needs every word, unless any_word; text finds exact
characters; semantic and hybrid go by meaning. limit is 1 to 100. hyde is a made-up answer of
yours, worded as the record might be, to search with beside the query."""


OPERATION = Operation(
    "search",
    "find events with a VQL query",
    group="find",
    arguments=[
        Argument(
            "query",
            list,
            "words and filters; see `git mem help vql`",
            cli="QUERY...",
            front_ends=CLI,
        ),
        Argument("query", str, "words and filters", default="", front_ends=["http"]),
        Argument("query", str, "words and filters", required=True, front_ends=["mcp"]),
        Argument("any_word", bool, "match any of the words, not all", cli="--any"),
        limit("how many results (20)", setting="search.limit"),
        Argument("kinds", str, "only these kinds of event", cli="--kinds A,B", front_ends=CLI),
        Argument("since", str, "as since:DATE", cli="--since --after DATE", front_ends=CLI),
        Argument("until", str, "as until:DATE", cli="--until --before DATE", front_ends=CLI),
        Argument(
            "authors", list, "as author:NAME; repeatable", cli="--author NAME", front_ends=CLI
        ),
        Argument(
            "recency",
            bool,
            "rank old events like new ones",
            cli="--no-recency",
            default=True,
            front_ends=CLI,
        ),
        Argument("recency", bool, "rank new events higher", default=True, front_ends=SERVERS),
        Argument("explain", bool, "show the factors of each score", front_ends=CLI),
        Argument("rehydrate", bool, "add the files as they were", front_ends=NOT_MCP),
        Argument(
            "max_bytes",
            int,
            "the budget for those files (51,200)",
            front_ends=NOT_MCP,
            http=Served(least=1, most=MAX_REHYDRATE_BYTES),
        ),
        Argument("compact", bool, "summaries alone, one line each", front_ends=CLI),
        Argument(
            "mode",
            str,
            ", ".join(MODES),
            cli="--mode MODE",
            choices=MODES,
            switches=[Switch("--semantic", "hybrid", "--mode hybrid")],
            mcp=Served("smart"),
        ),
        Argument("hyde", bool, "also search with a made-up answer", front_ends=CLI),
        Argument("hyde", str, "a made-up answer to search with", default="", front_ends=["mcp"]),
        Argument(
            "rerank",
            bool,
            "look closer at the best results",
            cli="",
            switches=[
                Switch("-r --rerank", True, "look closer at the best results"),
                Switch("--no-rerank", False, "do not"),
            ],
            front_ends=NOT_MCP,
        ),
        Argument(
            "max_tokens",
            int,
            "fit the output (2,000 under -r)",
            cli="-t --max-tokens",
            front_ends=NOT_MCP,
        ),
        Argument("repos", list, "search there; repeatable", cli="--repo PATH", front_ends=CLI),
    ],
    read_only=True,
    standalone=_run,
    takes_query=True,
    mcp_call=_for_agent,
    mcp_help=_MCP_HELP,
    http_call=_with_hints,
)
