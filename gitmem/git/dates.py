"""Dates in words, such as "last friday" or "yesterday 5pm", as git reads them."""

import re

from gitmem.base import times
from gitmem.git.repo import Repo

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CLOCK = ("am", "pm", "noon", "midnight")
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_FILLERS = ("last", "ago", "at", "and", "st", "nd", "rd", "th", *_NUMBERS)


def read(repo: Repo, text: str, *, end: bool) -> int | None:
    """Epoch milliseconds. A day with no time stands for its start, or with `end` for its end.

    Git skips the words that it does not know, so a text that has any is refused here.
    """
    text = text.lower().strip()
    words = [word for word in re.findall(r"[^\W\d]+", text) if word not in _FILLERS]
    if not words or not all(map(_is_known, words)) or re.search(r"\d{5}|[^\w .,:-]|^-", text):
        return None
    if _starts(words[0], _DAYS) and text.startswith(words[0]):
        text = f"last {text}"
    seconds = repo.text("-c", f"a.date={text}", "config", "--type=expiry-date", "a.date")
    if not (seconds and seconds.isdecimal() and len(seconds) <= 10):
        return None
    exact = ":" in text or any(word in _CLOCK or word.removesuffix("s") in _UNITS for word in words)
    return int(seconds) * 1000 if exact else times.local_day(int(seconds) * 1000, end=end)


def _is_known(word: str) -> bool:
    plain = word in (*_CLOCK, "yesterday") or word.removesuffix("s") in _UNITS
    return plain or _starts(word, (*_DAYS, *times.MONTHS))


def _starts(word: str, names: tuple[str, ...]) -> bool:
    return len(word) >= 3 and any(name.startswith(word) for name in names)
