"""A kind of secret that one regular expression finds.

Every pattern must take linear time: it starts with a literal, and whatever it may read and then
give up is bounded, or cannot contain another start.
"""

from __future__ import annotations

import sys

from gitmem.base import lazy_re as re

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from gitmem.privacy.scan import Finding, Span


class Rule:
    """The last group that took part is the secret, or else the whole match. `accept` may veto it.

    The pattern is compiled only for a text that has one of the `words` of a `Scan`, and one of
    the `signs`.
    """

    def __init__(
        self,
        name: str,
        pattern: str,
        accept: Callable[[str], bool] | None = None,
        *,
        words: str = "",
        signs: str = "",
    ) -> None:
        self.name = name
        self.pattern = pattern
        self.accept = accept
        self.words = words.encode().split()
        self.signs = signs.split()
        self._compiled: re.Pattern[str] | None = None

    def spans(self, text: str, start: int = 0, end: int = sys.maxsize) -> Iterator[Span]:
        if self._compiled is None:
            self._compiled = re.compile(self.pattern, re.ASCII)
        for match in self._compiled.finditer(text, start, end):
            group = match.lastindex or 0
            if self.accept is None or self.accept(match[group]):
                yield match.span(group)


def apply_all(rules: Iterable[Rule], text: str) -> list[Finding]:
    found = []
    for rule in rules:
        if not rule.signs or any(map(text.__contains__, rule.signs)):
            found += [(*span, rule.name) for span in rule.spans(text)]
    return found
