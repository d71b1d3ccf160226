"""What a search gives back."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from gitmem.base.event import Event
from gitmem.contract.event_json import labelled
from gitmem.index.query_terms import QueryTerm
from gitmem.search import highlight

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.labels import Labels
    from gitmem.contract.replies import (
        ChangedLine,
        HitDetails,
        HitJson,
        LineJson,
        MatchJson,
        RehydratedFile,
        SearchReply,
    )

_BACKENDS = {"text": "log", "semantic": "vectors", "hybrid": "tantivy+vectors"}
_MAX_MATCHES = 5
_SNIPPET = 200
_CONTEXT = 60
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;"})


class Hit:
    """One result. `labels` holds what applies to it now, such as `status`.

    `factors` are the numbers that were multiplied to give `score`. `rehydrated` is None unless
    the search was asked for files.
    """

    def __init__(
        self,
        event: Event,
        score: float,
        factors: dict[str, float],
        labels: Labels,
        terms: Sequence[QueryTerm],
    ) -> None:
        self.event = event
        self.score = score
        self.factors = factors
        self.labels = labels
        self.rehydrated: list[RehydratedFile] | None = None
        self._terms = terms
        self._read_changes: Callable[[], list[ChangedLine]] = list

    @property
    def snippet(self) -> str:
        """The best passage, HTML-escaped, with the matches in `<mark>`."""
        text = self._text
        start, end = (0, len(text))
        if end > _SNIPPET:
            start, end = highlight.excerpt(text, self._marks, _SNIPPET)
        html = "".join(
            f"<mark>{piece.translate(_ESCAPES)}</mark>" if marked else piece.translate(_ESCAPES)
            for piece, marked in highlight.pieces(text, self._marks, start, end)
        )
        before = "…" if start > 1 else ""
        after = "…" if end < len(text) else ""
        return before + html.strip() + after

    @property
    def matches(self) -> list[MatchJson]:
        """Up to five matches. Offsets count code points in the title, a newline and the text."""
        text = self._text
        return [
            {
                "start": start,
                "end": end,
                "context": text[max(0, start - _CONTEXT) : end + _CONTEXT].strip(),
            }
            for start, end in self._marks[:_MAX_MATCHES]
        ]

    @cached_property
    def lines(self) -> list[LineJson]:
        """In the mode `text`, the lines that match. The title, if there is one, is line 1."""
        if not self._terms or self._terms[0].how != "text":
            return []
        return [{"line": number, "text": self._text[a:b]} for number, (a, b) in _lines_of(self)]

    @property
    def changed_lines(self) -> list[ChangedLine]:
        """Up to three lines that a commit added or removed and that match, read from git."""
        return self._read_changes()

    def to_dict(self) -> HitJson:
        found: HitDetails = {"score": self.score, "snippet": self.snippet, "matches": self.matches}
        if self.lines:
            found["lines"] = self.lines
        if self.changed_lines:
            found["changed_lines"] = self.changed_lines
        if self.rehydrated is not None:
            found["rehydrated"] = self.rehydrated
        return {**labelled(self.event, self.labels), **found}

    def __repr__(self) -> str:
        return f"<Hit {self.score:.3g} {self.event!r}>"

    @cached_property
    def _text(self) -> str:
        return f"{self.event.title}\n{self.event.text}"

    @cached_property
    def _marks(self) -> list[highlight.Span]:
        return highlight.spans(self._text, self._terms)


def marks_of(hit: Hit) -> tuple[str, list[highlight.Span]]:
    """The text that a hit's offsets count in, and all of its matches."""
    return hit._text, hit._marks


def terms_of(hit: Hit) -> Sequence[QueryTerm]:
    return hit._terms


def give_changes(hit: Hit, read: Callable[[], list[ChangedLine]]) -> None:
    hit._read_changes = read


def _lines_of(hit: Hit) -> list[tuple[int, highlight.Span]]:
    """The number of each line with a match, and the stretch of it around the first."""
    text, found = hit._text, dict[int, highlight.Span]()
    number = 1 if hit.event.title else 0  # an empty title is no line
    at = 0
    for start, end in hit._marks:
        number, at = number + text.count("\n", at, start), start
        begin = max(text.rfind("\n", 0, start) + 1, start - _CONTEXT)
        rest = text[end : end + _SNIPPET].partition("\n")[0].removesuffix("\r")
        found.setdefault(number, (begin, end + len(rest)))
    return list(found.items())


def shortened(hit: Hit, event: Event) -> Hit:
    """The same hit on a shorter copy of its event. Line numbers stay those of the whole."""
    if event == hit.event:
        return hit
    made = Hit(event, hit.score, hit.factors, {**hit.labels, "shortened": True}, hit._terms)
    made.lines = hit.lines[: max(1, len(made._marks))]
    made.rehydrated = hit.rehydrated
    return made


class Results(list[Hit]):
    """The hits, best first, with the `mode` that really ran and `hints` for the person asking.

    `details` says more of how they were found, such as a hybrid search's counts.
    """

    def __init__(
        self,
        hits: Iterable[Hit],
        query: str,
        mode: str,
        hints: Iterable[str],
        details: Mapping[str, str | int] | None = None,
    ) -> None:
        super().__init__(hits)
        self.query = query
        self.mode = mode
        self.hints = list(hints)
        self.details = dict(details or {})

    def to_dict(self) -> SearchReply:
        return {
            "query": self.query,
            "mode": self.mode,
            "backend": _BACKENDS.get(self.mode, "tantivy"),
            **self.details,  # type: ignore[typeddict-item]  # each mode has keys of its own
            "results": [hit.to_dict() for hit in self],
        }
