"""Telling a name that was renamed from a name that was swapped for another."""

import re
from collections import Counter
from collections.abc import Iterable

from gitmem.git.patches import FilePatch

_TOKEN = re.compile(r"\w+|[^\w\s,;]")
_QUALIFIER = re.compile(r"(?<![\w.)\]])(?:[A-Za-z_]\w*(?:\.|::))+(?=[A-Za-z_])")
_SAYS_RENAME = re.compile(r"(?i)\brenam|\bs/\w+/\w+|\brebrand")
_SAYS_MOVE = re.compile(r"(?i)\b(?:mov(?:e|ing)|extract|split|relocat|renam|refactor|reorgani)")
_VALUES = frozenset(["true", "false", "none", "null", "nil", "and", "or", "not", "if", "while"])
_DEFINING = (
    r"(?:\b(?:def|class|func|function|fn|type|struct|enum|interface|const|let|var|define|as|for)\s+"
    r"|^func \([^)]*\) |^(?:\w+[ *]+)+|^\s*(?!return|else|await|raise|new|go|defer)\w+ \**(?=\w+;))"
    r"{0}\b|^\s*(?:self\.|this\.|\w+, )?{0}(?:, \w+|: [^=]+)?\s*:?=(?!=).*[^,]$"
    r"|^\s*(?:def|func|function|fn) .*[(,] ?{0}\b"
)


def tokens(line: str) -> list[str]:
    return _TOKEN.findall(line[:1000].replace("'", '"'))


def swapped_names(old: str, new: str) -> set[tuple[str, str]] | None:
    """The names that were replaced, if the two lines differ in nothing else."""
    before, after = tokens(old), tokens(new)
    if len(before) != len(after):
        return None
    pairs = {(one, other) for one, other in zip(before, after, strict=True) if one != other}
    names = (name for pair in pairs for name in pair)
    if all(name.isidentifier() and name.lower() not in _VALUES for name in names):
        return pairs
    return None


def may_be_renamed(old: str, new: str) -> bool:
    """A quick test, before the whole commit is read."""
    return swapped_names(_unqualified(old), _unqualified(new)) is not None


class Renames:
    """What one commit renamed."""

    def __init__(self, subject: str, files: list[FilePatch]) -> None:
        self._subject, self._files = subject, files
        self._known: dict[tuple[str, str], bool] = {}

    def explain(self, old: str, new: str) -> bool:
        pairs = swapped_names(old, new)
        if pairs and all(map(self._is_rename, pairs)):
            return True
        if not _SAYS_MOVE.search(self._subject):
            return False
        # What moves to another module is reached through another prefix.
        pairs = swapped_names(_unqualified(old), _unqualified(new))
        if pairs is None or len(_QUALIFIER.findall(old)) == len(_QUALIFIER.findall(new)) == 0:
            return False
        named = (swapped_names(old, new) or set()) - pairs
        return all(map(self._is_rename, pairs)) and all(self._count(*pair) > 1 for pair in named)

    def _is_rename(self, pair: tuple[str, str]) -> bool:
        if pair not in self._known:
            self._known[pair] = self._detect(*pair)
        return self._known[pair]

    def _detect(self, old: str, new: str) -> bool:
        if _SAYS_RENAME.search(self._subject) and self._count(old, new) > 1:
            return True
        before, after = self._lines(old, added=False), self._lines(new, added=True)
        defined = _defines(before, old) and _defines(after, new)
        if old.strip("_").lower() == new.strip("_").lower():  # as when a name is made public
            return defined or self._count(old, new) > 2
        if not defined:
            return False
        # The definition itself must have changed in nothing but this name.
        definitions = [tokens(line) for line in before if _defines([line], old)]
        renamed = [[new if token == old else token for token in line] for line in definitions]
        kept = any(tokens(line) in renamed for line in after)
        return (
            kept and self._count(old, new) > 1 and not _defines(self._lines(old, added=True), old)
        )

    def _count(self, old: str, new: str) -> int:
        """How many lines had the one name replaced by the other."""
        before = Counter(map(_shape, self._lines(old, added=False)))
        return (before & Counter(map(_shape, self._lines(new, added=True)))).total()

    def _lines(self, name: str, *, added: bool) -> list[str]:
        lines = (line.text for f in self._files for line in (f.added if added else f.removed))
        return [line[:500] for line in lines if name in line and name in tokens(line)]


def _defines(lines: Iterable[str], name: str) -> bool:
    return any(map(re.compile(_DEFINING.format(re.escape(name))).search, lines))


def _shape(line: str) -> tuple[str, ...]:
    return tuple("" if token.isidentifier() else token for token in tokens(line))


def _unqualified(line: str) -> str:
    return _QUALIFIER.sub("", line[:1000])
