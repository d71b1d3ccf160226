"""Text to index tokens, the same way for events and for queries.

A text gives a run of lower-case words, split at all punctuation, so `atomic_write_json` and
`src/lib/i18n.ts` are found by any part, and whole as a phrase. Scripts written without spaces give
overlapping bigrams. After the run come the extras: camelCase parts, and single syllables.
"""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse

import tantivy

from gitmem.base import lazy_re as re

GAP = "|"  # takes a position and is not indexed, so that no phrase matches across it
MAX_TOKEN_BYTES = 200

_SHAPE = b" " * 48 + b"0" * 10 + b" " * 7 + b"A" * 26 + b" " * 6 + b"a" * 26 + b" " * 133  # by byte
_CASED = bytes([32 if shape == 32 else code for code, shape in enumerate(_SHAPE)])
_LOWER = _CASED.lower()
_PARTS = r"[A-Z]+s?(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+"
_RUNS = r"w[wm]*|c[cm]*|e"
_UNSPACED = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1100, 0x11FF),  # Hangul letters
    (0x3005, 0x30FF),  # kana
    (0x31F0, 0x9FFF),  # Han
    (0xAC00, 0xD7FF),  # Hangul syllables
    (0x20000, 0x3FFFF),  # more Han
)
_PLAIN: dict[int, str | None] = dict.fromkeys([*range(0x300, 0x370), *range(0xFE00, 0xFE10)])
_PLAIN |= {ord(letter): plain for letter, plain in zip("øłđıħ", "oldih", strict=True)}


class _Classes(dict[int, str]):
    """Each character's class: w for words, c for unspaced scripts, m for marks, e for emoji."""

    def __missing__(self, point: int) -> str:
        character = chr(point)
        category = unicodedata.category(character)
        if category[0] == "M" or character in "ﾞﾟ":
            found = "m"
        elif category[0] in "LN":
            base = ord(unicodedata.normalize("NFKC", character)[0])
            found = "c" if any(low <= base <= high for low, high in _UNSPACED) else "w"
        else:
            found = "e" if category == "So" and point >= 0x2600 and point != 0xFFFD else " "
        self[point] = found
        return found


_CLASSES = _Classes()


def fold(text: str) -> str:
    """Without case, accents or differences of Unicode form."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", decomposed.translate(_PLAIN))


def runs(text: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each word, and whether it is in a script written without spaces."""
    for run in re.finditer(_RUNS, text.translate(_CLASSES)):
        yield run.start(), run.end(), run[0][0] == "c"


def bigrams(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(len(run) - 1)] or [run]


def words(text: str) -> list[str]:
    """The text's run of tokens, without the extras."""
    found = []
    for start, end, unspaced in runs(text):
        run = fold(text[start:end])
        found += bigrams(run) if unspaced else run.split()
    return found


def camel_parts(word: str) -> list[str]:
    """`parseHTTPResponse` as parse, HTTP, Response. A word of one part gives none."""
    if len(word) > MAX_TOKEN_BYTES or not word.isascii() or not _has_hump(word):
        return []
    parts: list[str] = re.findall(_PARTS, word)
    return parts if len(parts) > 1 else []


def _has_hump(text: str) -> bool:
    shape = text.encode("ascii", "replace").translate(_SHAPE)
    return b"aA" in shape or b"0A" in shape or b"AAa" in shape


def is_plain(text: str) -> bool:
    """Whether the text's only tokens are its runs of ASCII letters and digits."""
    return text.isascii() and (text.islower() or not _has_hump(text))


def tokens(text: str) -> str:
    """All of a text's tokens, separated by spaces."""
    found = text.encode().translate(_LOWER).decode() if text.isascii() else _unicode_tokens(text)
    if not text.islower() and _has_hump(text):
        cased = text.encode("ascii", "replace").translate(_CASED).decode().split()
        humps = map(camel_parts, filterfalse(str.islower, cased))
        found += "".join(f" {GAP} {' '.join(parts).lower()}" for parts in humps if parts)
    return found


def _unicode_tokens(text: str) -> str:
    """Line by line, since often only a name in a long message is not ASCII."""
    row, syllables = [], list[str]()
    for line in text.split("\n"):
        if line.isascii():
            row.append(line.encode().translate(_LOWER).decode())
            continue
        for start, end, unspaced in runs(line):
            run = fold(line[start:end])
            row += bigrams(run) if unspaced else [run]
            if unspaced and len(run) > 1:
                syllables += run
    return f" {GAP} ".join([" ".join(row), *syllables])


def analyzer(*, stemmed: bool) -> tantivy.TextAnalyzer:
    """What tantivy does with `tokens`."""
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    builder = builder.filter(tantivy.Filter.custom_stopword([GAP]))
    builder = builder.filter(tantivy.Filter.remove_long(MAX_TOKEN_BYTES + 1))
    return (builder.filter(tantivy.Filter.stemmer("english")) if stemmed else builder).build()


_stemmer = analyzer(stemmed=True).analyze


@lru_cache(20_000)
def stem(token: str) -> str:
    return (_stemmer(token) or [token])[0]
