"""Finding a query's words in an event's text, to show them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice

from gitmem.index import analysis
from gitmem.index.query_terms import QueryTerm

MAX_SPANS = 50
_SCANNED = 200_000  # characters; a match past them is found but not marked

_PLAIN_WORDS = re.compile("[a-z0-9]+").finditer

Span = tuple[int, int]
_Token = tuple[str, int, int]  # its text, start and end


def spans(text: str, terms: Sequence[QueryTerm]) -> list[Span]:
    """Where the terms are, in code points, in order and not overlapping."""
    if not terms:
        return []
    if terms[0].how == "text":
        places = literal(terms[0].tokens[0]).finditer(text)
        return [place.span() for place in islice(places, MAX_SPANS)]
    found: list[Span] = []
    text = text[:_SCANNED]
    for row in [_plain_row(text)] if analysis.is_plain(text) else _rows(text):
        for term in dict.fromkeys(terms):
            found += _find(row, term.tokens, term.how)
            if term.parts:
                found += _find(row, term.parts, "exact")
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged[:MAX_SPANS]


def literal(text: str) -> re.Pattern[str]:
    """Finds this text in any letter case, composed or not."""
    forms = {text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)}
    return re.compile("|".join(map(re.escape, sorted(forms))), re.IGNORECASE)


def excerpt(text: str, marks: Sequence[Span], width: int, begin: int = 0) -> Span:
    """The stretch of about `width` characters, from `begin` on, that shows the most marks."""
    marks = [mark for mark in marks if mark[0] >= begin]
    if not marks:
        return begin, min(len(text), begin + width)

    def variety(first: Span) -> int:
        inside = (m for m in marks if first[0] <= m[0] and m[1] <= first[0] + width * 3 // 4)
        return len({text[start:end].lower() for start, end in inside})

    first, last = max(marks, key=variety)
    start = max(begin, min(first - width // 4, len(text) - width))
    start = max(start, text.rfind("\n", begin, first) + 1)
    if start > begin and not text[start - 1].isspace():
        start = text.find(" ", start, first) + 1 or start
    return start, min(len(text), max(start + width, min(last, start + 4 * width)))


def pieces(text: str, marks: Sequence[Span], start: int, end: int) -> Iterator[tuple[str, bool]]:
    """That stretch of the text in pieces, and whether each is marked."""
    for mark_start, mark_end in marks:
        if mark_end > start and mark_start < end:
            yield text[start : max(start, mark_start)], False
            yield text[max(start, mark_start) : min(mark_end, end)], True
            start = min(mark_end, end)
    yield text[start:end], False


def _plain_row(text: str) -> list[_Token]:
    """What `_rows` comes to for a plain text, several times as fast."""
    return [(word[0], word.start(), word.end()) for word in _PLAIN_WORDS(text.lower())]


def _rows(text: str) -> list[list[_Token]]:
    """The text's tokens as the index has them: the run of words, then each row of extras."""
    main: list[_Token] = []
    extras: list[list[_Token]] = []
    syllables: list[_Token] = []
    for start, end, unspaced in analysis.runs(text):
        if unspaced:
            letters = _syllables(text, start, end)
            pairs = zip(letters, letters[1:], strict=False)  # noqa: RUF007
            main += [(a[0] + b[0], a[1], b[2]) for a, b in pairs] or letters
            syllables += [*letters, (analysis.GAP, end, end)]
            continue
        word = text[start:end]
        main.append((analysis.fold(word), start, end))
        if parts := analysis.camel_parts(word):
            extras.append([])
            for part in parts:
                start = text.index(part, start)
                extras[-1].append((part.lower(), start, start + len(part)))
                start += len(part)
    return [main, syllables, *extras]


def _syllables(text: str, start: int, end: int) -> list[_Token]:
    """A syllable may be written as several code points."""
    letters: list[_Token] = []
    for at in range(start, end):
        joined = analysis.fold(text[letters[-1][1] : at + 1]) if letters else ""
        if len(joined) == 1:
            letters[-1] = (joined, letters[-1][1], at + 1)
        else:
            letters.append((analysis.fold(text[at]), at, at + 1))
    return letters


def _find(row: list[_Token], wanted: tuple[str, ...], how: str) -> Iterator[Span]:
    *before, last = wanted
    stem = analysis.stem(last) if how == "stem" else None
    beginning = last if how == "prefix" else last[:1]
    for at, (token, _, end) in enumerate(row):
        if not token.startswith(beginning) or (first := at - len(before)) < 0:
            continue
        same = token == last or how == "prefix" or (stem and analysis.stem(token) == stem)
        if same and [earlier[0] for earlier in row[first:at]] == before:
            yield row[first][1], end
