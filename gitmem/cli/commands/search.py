"""`git mem search`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from gitmem.cli import render
from gitmem.cli.render import INDENT
from gitmem.cli.terminal import Style, one_line
from gitmem.errors import UsageError
from gitmem.git import hooks
from gitmem.memory import Memory, internals
from gitmem.offers import Reply
from gitmem.recall import highlight
from gitmem.recall.hits import Hit, marks_of
from gitmem.settings import MODES


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="words and filters; see `git mem help vql`")
    add("--any", action="store_true", help="match any of the words, not all")
    add("--limit", type=int, metavar="N", help="how many results (20)")
    add("--kinds", metavar="A,B", help="only these kinds of event")
    add("--no-recency", action="store_true", help="rank old events like new ones")
    add("--explain", action="store_true", help="show the factors of each score")
    add("--rehydrate", action="store_true", help="add the files as they were")
    add("--max-bytes", type=int, metavar="N", help="the budget for those files (51,200)")
    add("--compact", action="store_true", help="summaries alone, one line each")
    add("--mode", type=str.lower, choices=MODES, help="how to search")


def protect(parser: ArgumentParser, arguments: list[str]) -> list[str]:
    """Put the query after `--`, so that argparse does not take `-token` for an option."""
    actions = {name: action for action in parser._actions for name in action.option_strings}
    options, query, rest = list[str](), list[str](), iter(arguments)
    for argument in rest:
        name, equals, _ = argument.partition("=")
        if argument == "--":
            query += rest
        elif argument in actions or (name in actions and name.startswith("--")):
            value = None if equals or actions[name].nargs == 0 else next(rest, None)
            options.append(argument if value is None else f"{name}={value}")
        elif argument.startswith("--") and argument[2].isalpha() and " " not in argument:
            parser.error(f"{name} is not an option (to search for it, put `--` before it)")
        else:
            query.append(argument)
    return [*options, "--", *query] if query else options


def run(memory: Memory, args: Namespace) -> Reply:
    query = " ".join(args.query)
    if args.kinds:
        query = f"kind:{''.join(args.kinds.split())} {query}".strip()
    if not query.strip():
        raise UsageError("say what to search for, as in `git mem search kind:decision since:30d`")
    results = memory.search(
        query,
        limit=args.limit,
        mode=args.mode,
        any_word=args.any,
        recency=not args.no_recency,
        rehydrate=args.rehydrate and not args.compact,
        max_bytes=args.max_bytes,
    )
    hints = results.hints if results else ["no results", *results.hints]
    if any(file["truncated"] for hit in results for file in hit.rehydrated or ()):
        hints.append("some files were cut; raise --max-bytes, or use `git mem show ID PATH`")
    if not hooks.installed(internals(memory)[0].repo.store):
        hints.append("`git mem init` adds the hooks that keep this memory current")
    if not args.json:
        style = Style()
        lines = (line for hit in results for line in _lines(style, hit, args))
        return Reply(None, render.joined(lines), hints=hints)
    reply = results.to_dict()
    if args.explain:
        for hit, result in zip(results, reply["results"], strict=True):
            result["explain"] = hit.factors
    return Reply(reply, "", hints=hints)


def _lines(style: Style, hit: Hit, args: Namespace) -> Iterator[str]:
    event = hit.event
    text, marks = marks_of(hit)
    yield render.headline(style, event, hit.labels, marks)
    if args.explain:
        factors = " × ".join(f"{name} {value:.3g}" for name, value in hit.factors.items())
        working = f"score {hit.score:.3g} = {factors}" if hit.score else "no score: newest first"
        yield INDENT + style("dim", working.replace("_", " "))
    if args.compact:
        return
    columns = style.width - len(INDENT) - 2
    begin = len(event.title) + 1 if event.title else 1 + render.fitting(event.text, columns - 20)
    worth_it = any(end > begin for _, end in marks) or (event.title and event.kind != "commit")
    if worth_it and text[begin:].strip():
        wide = render.fitting(text[begin : begin + columns], columns)
        start, _ = highlight.excerpt(text, marks, max(wide, columns // 2), begin)
        passage = render.passage(style, text, marks, (start, len(text)), columns)
        yield INDENT + "…" * (start > begin) + passage
    if hit.rehydrated:
        yield from _files(style, hit)
    elif event.files:
        yield render.file_names(style, event.files)


def _files(style: Style, hit: Hit) -> Iterator[str]:
    files = hit.rehydrated or []
    over = [file["path"] for file in files if file.get("omitted") == "budget"]
    for file in files:
        if file.get("omitted") != "budget":
            when = f" at {(file['commit'] or 'HEAD')[:8]}" + ", then deleted" * ("deleted" in file)
            yield "  " + style("bold", one_line(f"── {file['path']}{when}"))
            yield from render.content(style, file)
    if over:
        yield render.file_names(style, over) + style("dim", " (over the byte budget)")
    if more := files[-1].get("more_files"):
        yield INDENT + style("dim", f"(and {render.counted(more, 'more file')})")
