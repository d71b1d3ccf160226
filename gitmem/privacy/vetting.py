"""Trying patterns on ordinary text. Those of the committed file may be a stranger's."""

from __future__ import annotations

import time

from gitmem.privacy.patterns import Pattern, counted_repeats

_MAX_PATTERNS = 300
_MAX_SIZE = 5000  # characters of a pattern, with its counted repeats written out
_MAX_TOTAL_SIZE = 30_000
_SECONDS = 0.05  # of processor time, for one pattern on one sample
_TOTAL_SECONDS = 1.0
_MAX_SHARE = 0.05  # of all the ordinary text
_MAX_SHARE_OF_ONE = 0.5

_LINES = (
    "Fix it",
    "Use a queue for outgoing mail",
    "We chose SQLite because the server has just one writer, and a backup is a copy of a file.",
    "Why does this test fail when it runs after the others? Please look, but do not change much.",
    "def total(items):\n    return sum(item.price * item.count for item in items if item.size)",
    "git commit -m 'Retry the upload' && make test",
    "FAILED tests/test_cart.py::test_empty - AssertionError: expected 3, got 4",
    "The cache was removed. It is quick enough without, and stale pages had confused users.",
    "Änderung geprüft. Ошибка исправлена. 设置已经保存。",
)
_ORDINARY = (*_LINES, "\n".join(_LINES), "\n\n".join(_LINES * 12))
# Runs on which a pattern that backtracks takes longest.
_AWKWARD = "\n".join(run * 40 + "!" for run in ("a", "x", "A", "0", " ", "ab", "a ", "a.", "a-"))


def objections(sources: list[str]) -> dict[str, str]:
    """Why each pattern that is unfit is so. Raises GitmemError if one is invalid."""
    found = {}
    masked: list[set[int]] = [set() for _ in _ORDINARY]
    total_size, deadline = 0, time.process_time() + _TOTAL_SECONDS
    for number, source in enumerate(sources):
        size = _size(source)
        if size > _MAX_SIZE:
            found[source] = "is too large"
        elif (
            number - len(found) >= _MAX_PATTERNS
            or total_size + size > _MAX_TOTAL_SIZE
            or time.process_time() > deadline
        ):
            found[source] = "costs too much together with the others"
        elif (own := _masked_by(Pattern(source))) is None:
            found[source] = "takes too long"
        elif _is_wholesale(joined := [a | b for a, b in zip(masked, own, strict=True)]):
            found[source] = "masks ordinary text wholesale"
        else:
            masked = joined
            total_size += size
    return found


def _size(source: str) -> int:
    """An upper bound on its length with the counted repeats written out."""
    singles, grouped = counted_repeats(source[: _MAX_SIZE + 1])
    return (len(source) + sum(singles)) * grouped


def _masked_by(pattern: Pattern) -> list[set[int]] | None:
    """The places that it masks in each ordinary text. None if it is too slow."""
    try:
        pattern.spans(_AWKWARD + pattern.clue + _AWKWARD, _SECONDS)
        return [
            {at for span in pattern.spans(text, _SECONDS) for at in range(*span)}
            for text in _ORDINARY
        ]
    except (TimeoutError, MemoryError):
        return None


def _is_wholesale(masked: list[set[int]]) -> bool:
    shares = [len(places) / len(text) for places, text in zip(masked, _ORDINARY, strict=True)]
    of_lines = sum(map(len, masked[: len(_LINES)])) / sum(map(len, _LINES))
    return max(of_lines, shares[-1]) > _MAX_SHARE or max(shares) > _MAX_SHARE_OF_ONE
