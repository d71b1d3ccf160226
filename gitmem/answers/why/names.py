"""The lines of a function, class, constant or section that is asked for by name."""

import re

from gitmem.base.errors import UsageError
from gitmem.git import headings
from gitmem.git.repo import Repo

_KEYWORD = (
    r"\b(?:class|def|defp|defmodule|defmacro|define|defun|enum|fn|fun|func|function|interface|mod"
    r"|module|namespace|object|package|procedure|protocol|record|struct|sub|subroutine|trait|type"
    r"|union|impl|extension|actor|const|let|var|for|implementation)"
)
_SECTIONS = ("markdown", "tex", "html", "ini", "bibtex", "fountain")
_TEX_LEVELS = ("part", "chapter", "section", "subsection", "subsubsection")
_FENCE = re.compile(r"\s*(?:`{3,}+(?!.*`)|~{3,})")
_CLOSING = re.compile(r"\s*(?:\}|end\b|@end)", re.IGNORECASE)
_GOING_ON = re.compile(r"\s*(?:[{)\]#]|//|(?:begin|var|where|rescue|ensure|else|contains)\b)", re.I)


def lines_of(repo: Repo, path: str, text: str, name: str) -> range:
    """`name` may follow those of what holds it, as in `Class.method` or `Class::method`."""
    rows = _rows(text)
    source = _Source(repo, headings.driver_of(repo, path, text), rows)
    found = source.find(name, range(len(rows))) if name.strip() else []
    parts = re.split(r"\.|::|#", name)[-8:]
    found = found or source.find_nested(parts) or source.find_value(parts)
    if not found:
        raise UsageError(
            f"{name!r} is not a line, a range, or a function, class or constant of {path}; "
            "write PATH:12, PATH:12-30 or PATH:NAME"
        )
    if len(found) > 1:
        places = ", ".join(f"{path}:{span.start + 1}-{span.stop}" for span in found[:8])
        raise UsageError(f"{name} is ambiguous; write Class.method, or one of {places}")
    return range(found[0].start + 1, found[0].stop + 1)


def around(repo: Repo, path: str, text: str, line: int) -> tuple[str, range] | None:
    """The first row and the lines of the innermost function, class or section that holds a line."""
    rows = _rows(text)
    if (driver := headings.driver_of(repo, path, text)) == "default":
        return None
    if not (found := _Source(repo, driver, rows).around(line - 1)):
        return None
    heading, span = found
    return rows[heading].strip()[:200], range(span.start + 1, span.stop + 1)


def _rows(text: str) -> list[str]:
    return [row.rstrip() for row in text.removeprefix("\ufeff").removesuffix("\n").split("\n")]


def _without_fenced_code(rows: list[str]) -> list[str]:
    """Markdown with those rows blank, since git takes a `# comment` there for a heading."""
    kept, fence = [], ""
    for row in rows:
        if fence:
            if row.lstrip().startswith(fence) and not row.strip().strip(fence[0]):
                fence = ""
        elif opening := _FENCE.match(row):
            fence = opening[0].strip()
        kept.append("" if fence else row)
    return kept


class _Source:
    """Rows count from 0 here."""

    def __init__(self, repo: Repo, driver: str, rows: list[str]) -> None:
        self._repo, self._driver = repo, driver
        self._rows = _without_fenced_code(rows) if driver == "markdown" else rows

    def around(self, row: int) -> tuple[int, range] | None:
        earlier = {n: text[:500] for n, text in enumerate(self._rows[: row + 1]) if text}
        starts = headings.among(self._repo, self._driver, earlier) if earlier else []
        if self._driver in _SECTIONS:
            return (starts[-1], self._section(starts[-1])) if starts else None
        for start in reversed(starts):
            if row < (end := self._end(start)) and end > start + 1:
                return start, range(self._with_decorators(start), end)
            if not _indent(self._rows[start]):
                break
        return None

    def find_nested(self, parts: list[str]) -> list[range]:
        *outer, name = parts
        if not outer or not all(parts):
            return []
        everywhere = range(len(self._rows))
        holders = self.find_nested(outer) or self.find(outer[-1], everywhere, every=True)
        inside = [span for holder in holders for span in self.find(name, holder[1:])]
        # Go and C++ define a method outside its type, which the heading names.
        return inside or self.find(name, everywhere, owner=outer[-1])

    def find(self, name: str, within: range, owner: str = "", every: bool = False) -> list[range]:
        """The outermost definitions. Neighbours, such as overloads, count as one."""
        word = rf"(?<![\w$]){re.escape(name)}(?![\w$])"
        wanted = re.compile(rf"\b{re.escape(owner)}\b.*{word}" if owner else word)
        rows = {n: self._rows[n] for n in within if wanted.search(self._rows[n][:500])}
        starts = headings.among(self._repo, self._driver, rows) if rows else []
        if self._driver in _SECTIONS:
            exact = [n for n in starts if rows[n].strip("#[] ") == name]
            return [self._section(n) for n in exact or starts]
        starts = [n for n in starts if self._defines(rows[n], word)]
        spans = [range(n, self._end(n)) for n in starts]
        spans = [span for span in spans if not self._is_declaration(span)] or spans
        if every:
            return spans
        types = [span for span in spans if not rows[span.start].lstrip().startswith("impl")]
        spans = types or spans
        least = min((_indent(rows[span.start]) for span in spans), default=0)
        merged: list[range] = []
        for span in (span for span in spans if _indent(rows[span.start]) == least):
            start = self._with_decorators(span.start)
            if merged and not any(self._rows[merged[-1].stop : start]):
                start = merged.pop().start
            merged.append(range(start, span.stop))
        return merged

    def find_value(self, parts: list[str]) -> list[range]:
        """The outermost statements that give a constant or variable its value."""
        *outer, name = parts
        is_prose = self._driver in _SECTIONS and self._driver != "ini"
        if is_prose or not all(part.strip() for part in parts):
            return []
        everywhere = range(len(self._rows))
        holders = self.find(outer[-1], everywhere, every=True) if outer else [everywhere]
        word = re.escape(name)
        sets = re.compile(
            rf"\s*(?:#\s*define\s+{word}\b"
            rf"|(?:[\w<>\[\]]+[ *&]+){{0,6}}{word}(?:\[\w*\])?"  # after modifiers and a type
            rf"(?:\s*:[^=]+|\s+[\w.*\[\]]+)?\s*[:?]?=(?![=>~]))"  # or before a type
        )
        starts = [n for holder in holders for n in holder if sets.match(self._rows[n][:500])]
        least = min((_indent(self._rows[n]) for n in starts), default=0)
        return [range(n, self._value_end(n)) for n in starts if _indent(self._rows[n]) == least]

    def _value_end(self, start: int) -> int:
        rows, depth = self._rows, _indent(self._rows[start])
        last, in_string = start, False
        for number in range(start, len(rows)):
            row = rows[number]
            inside = number == start or in_string or _indent(row) > depth
            if row and not (inside or (_indent(row) == depth and row.lstrip()[0] in ")]}")):
                break
            in_string ^= bool((row.count('"""') + row.count("'''")) % 2)
            last = number if row else last
        return last + 1

    def _with_decorators(self, heading: int) -> int:
        start, depth = heading, _indent(self._rows[heading])
        for number in reversed(range(heading)):
            row = self._rows[number]
            if _indent(row) == depth and row.lstrip().startswith(("@", "#[")):
                start = number
            elif not row or (_indent(row) <= depth and row.strip() != ")"):
                break
        return start

    def _defines(self, row: str, word: str) -> bool:
        """A heading also names its parameters, base classes and result."""
        if self._driver == "css":
            return True
        row = re.sub(r"^func \([^)]*\)", "func", row)  # Go's receiver
        if self._driver == "cpp" and "(" in row:
            return bool(re.match(rf"[^(=]*{word}\s*\(", row))
        after_keyword = rf"(?i:{_KEYWORD})(?:<[^(]*>)?[\s*(]+(?:[\w.]+\.)?{word}"
        before_body = rf"{word}\s*(?:<[^(]*>)?(?:\(|<-|[=:]\s*(?:async|function|\()|[{{:]?$)"
        if re.match(rf"[^(]*?\(?{after_keyword}", row):
            return True
        if self._driver == "objc" and re.match(rf"[-+]\s*\([^)]*\)\s*{word}", row):
            return True
        has_keyword = re.match(r"\s*(?:\w+ )*(?:class|def|func|fn|type) ", row)
        return not has_keyword and bool(re.match(rf"[^(=]*{before_body}", row))

    def _is_declaration(self, span: range) -> bool:
        rows = self._rows[span.start : span.stop]
        return rows[-1].endswith(";") and not any("{" in row for row in rows)

    def _end(self, start: int) -> int:
        """Git ends a class at its first method, so the end is found by indentation."""
        rows, depth = self._rows, _indent(self._rows[start])
        last, in_string = start, False
        python = self._driver == "python"
        in_braces = not python and rows[start].endswith("{")
        if self._driver == "objc" and rows[start].startswith("@"):
            in_braces = True
        for number in range(start + 1, len(rows)):
            row = rows[number]
            if not row:
                continue
            if _indent(row) <= depth and not in_string:
                if not python and _indent(row) == depth and _CLOSING.match(row):
                    if not row.endswith("{"):
                        return number + 1
                elif not in_braces and not _GOING_ON.match(row):
                    break
                elif row.lstrip().startswith(("#", "//")):
                    continue
            if python and (row.count('"""') + row.count("'''")) % 2:
                in_string = not in_string
            if not python and _indent(row) <= depth and row.endswith("{"):
                in_braces = True
            last = number
        return last + 1

    def _section(self, start: int) -> range:
        later = {n: self._rows[n] for n in range(start + 1, len(self._rows))}
        level = _level(self._rows[start])
        starts = headings.among(self._repo, self._driver, later) if later else []
        return range(start, next((n for n in starts if _level(later[n]) <= level), len(self._rows)))


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())


def _level(heading: str) -> int:
    if found := re.match(r"\s*(#+)", heading):
        return len(found[1])
    if found := re.search(r"<[hH]([1-6])", heading):
        return int(found[1])
    return next((n for n, word in enumerate(_TEX_LEVELS) if f"\\{word}" in heading), 0)
