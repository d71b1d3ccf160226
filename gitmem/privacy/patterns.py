"""Patterns from the settings and from plugins. Anyone may write one, so each has a time limit."""

from __future__ import annotations

import time
import warnings

from gitmem.base import lazy_re as re
from gitmem.base.errors import GitmemError, warn

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    import regex

_SECONDS = 0.25
_SECONDS_PER_CHARACTER = 1e-6
_LEAST_SECONDS = 0.002  # so that a quick pattern still runs after a slow one
_MAX_REPEATS = 100_000


class Pattern:
    """One pattern, and the label of its masks. Raises GitmemError if it is invalid.

    One that is not `trusted` is given up if it takes too long; any other masks the whole text.
    """

    def __init__(self, source: str, label: str = "pattern", *, trusted: bool = True) -> None:
        self.trusted = trusted
        self.label = label
        self.source = source
        self.clue = _opening_literal(source)
        self._compiled: regex.Pattern[str] | None = None
        if _repeats(source) > _MAX_REPEATS:
            raise self._invalid(f"it repeats more than {_MAX_REPEATS:,} times")
        if not _is_standard(source):
            self._compile()

    def spans(self, text: str, seconds: float | None = None) -> list[tuple[int, int]]:
        """Where it matches. Raises TimeoutError if finding out takes too long."""
        if self.clue not in text:
            return []
        timeout = time_limit(text) if seconds is None else seconds
        return [match.span() for match in self._compile().finditer(text, timeout=timeout)]

    def _compile(self) -> regex.Pattern[str]:
        if self._compiled is None:
            import regex

            try:
                self._compiled = regex.compile(self.source)
            except Exception as error:  # bad flags and deep nesting raise more than `regex.error`
                raise self._invalid(str(error)) from None
        return self._compiled

    def _invalid(self, reason: str) -> GitmemError:
        return GitmemError(f"the redaction pattern {self.source[:200]!r} is invalid: {reason}")


def time_limit(text: str) -> float:
    return _SECONDS + len(text) * _SECONDS_PER_CHARACTER


def findings(patterns: list[Pattern], text: str) -> list[tuple[int, int, str]] | None:
    """Each match and its label, or None if a trusted pattern took too long.

    The others share one time limit, and the one that passes it is taken out of `patterns`.
    """
    found = []
    left = time_limit(text)
    for pattern in [pattern for pattern in patterns if pattern.clue in text]:
        started = time.process_time()
        try:
            spans = pattern.spans(text, None if pattern.trusted else max(left, _LEAST_SECONDS))
            found += [(*span, pattern.label) for span in spans]
        except (TimeoutError, MemoryError):
            shown = f"the redaction pattern {pattern.source[:200]!r}"
            if pattern.trusted:
                warn(f"{shown} took too long, so a whole text was masked")
                return None
            warn(f"{shown} of the committed file took too long; ignored")
            patterns.remove(pattern)
        if not pattern.trusted:
            left -= time.process_time() - started
    return found


def _is_standard(source: str) -> bool:
    """Whether `re` accepts it, which proves it valid without the cost of importing `regex`."""
    with warnings.catch_warnings(action="error"):
        try:
            re.compile(source)
        except (re.error, Warning, ValueError, OverflowError, RecursionError):
            return False
    return True


def _opening_literal(source: str) -> str:
    """Text that every match contains, or "" if the pattern is too complex to tell."""
    if "|" in source or "(?" in source.replace("(?:", ""):
        return ""
    rest = source.removeprefix("^").removeprefix(r"\b")
    end = next((at for at, sign in enumerate(rest) if sign in r"\.^$*+?{}[]()"), len(rest))
    return rest[: max(end - 1, 0) if rest.startswith(("*", "?", "{"), end) else end]


def counted_repeats(source: str) -> tuple[list[int], int]:
    """The counts of single items, as in `a{5}`, and the product of those of groups.

    In verbose mode, a count after a space may belong to a group.
    """
    if "{" not in source:
        return [], 1
    verbose = re.search(r"\(\?[\w-]*x", source)
    singles, grouped = [], 1
    for before, count in re.findall(r"([)\s]?)\{\s*+0*(\d{1,12})", source):
        if before == ")" or (before and verbose):
            grouped *= max(int(count), 1)
        else:
            singles.append(int(count))
    return singles, grouped


def _repeats(source: str) -> int:
    """An upper bound on how far `regex` unrolls counted repeats, which it does with no timeout."""
    singles, grouped = counted_repeats(source)
    return max([1, *singles]) * grouped
