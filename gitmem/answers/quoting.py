"""Stored text as it goes into an agent's prompt."""

import unicodedata

from gitmem.base import lazy_re as re
from gitmem.base import tokens

ELLIPSIS_TOKENS = 3  # the most that the sign of a cut adds

_HARMLESS = str.maketrans("<＜＞﹤﹥［］“”", '‹‹›‹›[]""')


def quoted(text: str, most: int, *, keep_end: bool = False) -> str:
    """In quotes, and cut to `most` tokens: at its end, or with `keep_end` in the middle."""
    start = plain(text, most)
    if not keep_end or start == _harmless(text):
        return f"“{start}”"
    end = tokens.cut(_harmless(text[-most * 4 :])[::-1], most // 3)[::-1]
    start = plain(text, most - most // 3).removesuffix("…")
    return f"“{start} … {end.partition(' ')[2] or end}”"


def plain(text: str, most: int) -> str:
    """Stored text that cannot end its line, its quotes or the frame, open a tag, or hide."""
    whole = len(text) <= most * 8
    text = _harmless(text[: most * 8])
    cut = tokens.cut(text, most)
    return cut if whole and cut == text else cut.rstrip() + "…"


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[: characters - 1].rstrip() + "…"


def _harmless(text: str) -> str:
    text = " ".join(text.split())
    if not text.isprintable():
        seen = "".join(c for c in text if unicodedata.category(c) not in ("Cc", "Cf", "Cs", "Co"))
        text = " ".join(seen.split())
    text = text.translate(_HARMLESS)
    if "‹" in text:  # with nothing to close, the sign of `2>&1` or `->` stays as it is
        text = re.sub(r"(‹[^‹>]*)>", r"\1›", text)
    return re.sub(r"(?i)\[(?=.{0,12}gitmem)", "(", text) if "[" in text else text
