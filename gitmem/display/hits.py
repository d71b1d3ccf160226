"""The hits of a search, as lines for people and as passages for an agent."""

from __future__ import annotations

import os
from collections.abc import Iterator

from gitmem.contract.authorship import person_name
from gitmem.display import render
from gitmem.display.render import INDENT
from gitmem.display.shipped import shipped
from gitmem.display.terminal import Style, one_line
from gitmem.search import highlight
from gitmem.search.hits import Hit, Results, marks_of, terms_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace

    from gitmem.contract.labels import Labels

_LINES = 10
_PASSAGE = 200  # characters
_NAME = 20  # columns of a person's name
_FILE = 24  # characters of a file's name before a changed line
_TITLE = 50  # columns; flags that would leave a longer title less get a line of their own


class Printer:
    """Hits as lines. With `whole`, all of a hit's text is shown, as it was fitted to a budget."""

    def __init__(self, results: Results, args: Namespace, *, whole: bool) -> None:
        self._style, self._args, self._whole = Style(), args, whole
        self._columns = self._style.width - len(INDENT) - 2
        self._kind_width = max((len(hit.event.kind) for hit in results), default=0)
        roots = {hit.labels["repo"] for hit in results} if args.repos else set()
        names = {root: os.path.basename(root) for root in roots}
        self._repos = names if len(set(names.values())) == len(roots) else {r: r for r in roots}

    def cost(self, hit: Hit) -> int:
        from gitmem.base import tokens

        return tokens.estimate("\n".join(self.lines(hit)) + "\n")

    def lines(self, hit: Hit) -> Iterator[str]:
        style = self._style
        labels = hit.labels.copy()
        labels.pop("shortened", None)
        yield from self._heading(hit, labels)
        if self._args.explain:
            factors = " × ".join(f"{name} {value:.3g}" for name, value in hit.factors.items())
            why = f"score {hit.score:.3g} = {factors}" if hit.score else "no score: newest first"
            yield INDENT + style("dim", why.replace("_", " "))
        if self._args.compact:
            return
        yield from self._numbered(hit) if hit.lines else self._passage(hit)
        yield from self._changed(hit)
        yield self._byline(hit)
        if hit.rehydrated:
            yield from _files(style, hit)

    def _heading(self, hit: Hit, labels: Labels) -> Iterator[str]:
        style, event, compact = self._style, hit.event, self._args.compact
        repo = ""
        if self._repos:
            widest = max(map(len, self._repos.values()))
            repo = one_line(self._repos[hit.labels["repo"]]).ljust(widest) + " "
        who = f" ({name})" if compact and (name := _name(hit)) else ""
        notes, reserved = render.flag_notes(event, labels), render.columns_of(repo + who)
        room = style.width - self._kind_width - reserved - len(notes) - 17
        below = notes and not compact and room < min(len(event.title or event.text), _TITLE)
        headline = render.headline(
            style, event, {} if below else labels, marks_of(hit)[1], self._kind_width, reserved
        )
        yield style("green", repo) + headline + style("dim", who)
        if below:
            yield INDENT + style("red", notes.strip())

    def _byline(self, hit: Hit) -> str:
        """Who, when, how it was shipped, and the files."""
        line = ", ".join(filter(None, [_name(hit), hit.event.time[:10], *shipped(hit.labels)]))
        if hit.event.files and not hit.rehydrated:
            gone = hit.labels.get("gone_files", ())
            files = [f"{path} (gone)" if path in gone else path for path in hit.event.files]
            line += ": " + render.paths_in(files, self._columns - render.columns_of(line))
        return INDENT + self._style("dim", line)

    def _changed(self, hit: Hit) -> Iterator[str]:
        for line in hit.changed_lines:
            place = one_line(f"{os.path.basename(line['path'])[-_FILE:]}:{line['line']}")
            sign = self._style("green" if line["sign"] == "+" else "red", line["sign"])
            text, room = line["text"], self._columns - render.columns_of(place) - 3
            marks = highlight.spans(text, terms_of(hit))
            start = 0
            if marks and marks[0][1] > room:
                start = max(0, marks[0][0] - room // 4)
            shown = render.passage(self._style, text, marks, (start, len(text)), room - 1)
            yield f"{INDENT}{self._style('dim', place)} {sign} {'…' if start else ''}{shown}"

    def _numbered(self, hit: Hit) -> Iterator[str]:
        for line in hit.lines[:_LINES]:
            text = line["text"]
            marks = highlight.spans(text, terms_of(hit))
            shown = render.passage(self._style, text, marks, (0, len(text)), self._columns - 6)
            yield f"{INDENT}{self._style('dim', str(line['line']) + ':')} {shown}"
        if len(hit.lines) > _LINES:
            yield INDENT + self._style("dim", "(and more lines; `git mem show` has them all)")

    def _passage(self, hit: Hit) -> Iterator[str]:
        event, columns = hit.event, self._columns
        text, marks = marks_of(hit)
        begin = len(event.title) + 1
        if not event.title:
            begin += render.fitting(event.text, columns - 20)
        if not text[begin:].strip():
            return
        if self._whole:
            span = (len(event.title) + 1, len(text))
            yield INDENT + render.passage(self._style, text, marks, span, 2 * len(text) + 2)
        elif any(end > begin for _, end in marks) or (event.title and event.kind != "commit"):
            wide = render.fitting(text[begin : begin + columns], columns)
            start, _ = highlight.excerpt(text, marks, max(wide, columns // 2), begin)
            passage = render.passage(self._style, text, marks, (start, len(text)), columns)
            yield INDENT + ("…" + passage if start > begin else passage)


def _name(hit: Hit) -> str:
    name = one_line(person_name(hit.event.author))
    if render.columns_of(name) <= _NAME:
        return name
    return name[: render.fitting(name, _NAME - 1)] + "…"


def _files(style: Style, hit: Hit) -> Iterator[str]:
    files = hit.rehydrated or []
    over = [file["path"] for file in files if file.get("omitted") == "budget"]
    for file in files:
        if file.get("omitted") != "budget":
            when = f" at {(file['commit'] or 'HEAD')[:8]}"
            if "deleted" in file:
                when += ", then deleted"
            yield "  " + style("bold", one_line(f"── {file['path']}{when}"))
            yield from render.content(style, file)
    if over:
        yield render.file_names(style, over) + style("dim", " (over the byte budget)")
    if more := files[-1].get("more_files"):
        yield INDENT + style("dim", f"(and {render.counted(more, 'more file')})")


def with_passage(hit: Hit) -> dict[str, object]:
    """The event's JSON, with the passage that matched as its text."""
    found: dict[str, object] = {**hit.event.to_dict(), **hit.labels}
    text, marks = marks_of(hit)
    begin = len(hit.event.title) + 1
    if len(text) - begin > _PASSAGE:
        start, end = highlight.excerpt(text, marks, _PASSAGE, begin)
        before, after = "…" if start > begin else "", "…" if end < len(text) else ""
        found["text"] = before + text[start:end] + after
    if hit.changed_lines:
        found["changed_lines"] = [
            f"{line['path']}:{line['line']} {line['sign']} {line['text']}"
            for line in hit.changed_lines
        ]
    return found
