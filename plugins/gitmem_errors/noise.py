"""Taking out of a message all that changes from one run of a failure to the next."""

import re

_MAX_LINE = 1000
_MAX_LINES = 20_000
_ESCAPES = r"\x1b(?:\[[0-9;?]{0,40}[A-Za-z]|\]8;[^\x07\x1b]{0,500}(?:\x07|\x1b\\)|\(B)"
_TEMPORARY = r"(?:/private)?(?:/var)?/(?:tmp|folders/[^/]+/[^/]+/T|dev/shm)/(.*)"
_MACHINE = r"/(?:home|Users|root|usr|opt|var|mnt|srv|nix|work\w*|builds?)/.*|.*/[^/]+\.\w{1,5}"
_MONTHS = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_NUMBERED = "line|column|col|char|position|pid|process|thread|seed"
_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
# Compiling all of these would slow the hook at a failure by a tenth. So each has signs, one of
# which is in any text that it matches, once that is in lower case and has 0 for every digit.
_CHANGING = {
    r"\b\d{4}[-/]\d\d[-/]\d\d"
    r"(?:[T _]\d\d[:-]?\d\d(?:[:-]?\d\d)?(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?)?": ("0000-", "0000/"),
    r"\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:\d\d? )?"
    rf"(?:{_MONTHS}) +\d\d?(?:\d\d)?\b": [f"{month} " for month in _MONTHS.lower().split("|")],
    r"\b\d\d?:\d\d:\d\d(?:[.,]\d+)?": ("0:00:00",),
    r"\bdatetime\([\d, ]+": ("datetime(",),
    r"\b1\d{9}(?:\d{3})?(?:\.\d+)?\b": ("0" * 10,),  # an epoch time
    r"\b(?:\d+m)?\d+(?:\.\d+)? ?(?:[nµum]?s|secs?|seconds?|minutes?|milliseconds?)\b": (
        "0s", "0m", "0ns", "0us", "0 s", "0 m", "0 ns", "0 us",
    ),
    r"\b0x[0-9a-fA-F]{5,}\b|\b0x[0-9a-f]*\.\.\.[0-9a-f]*|\.\.\.[0-9a-fx]{4,}>": ("0x", "..."),
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b": ("-",),
    r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{12,}\b": (
        "0a", "0b", "0c", "0d", "0e", "0f", "a0", "b0", "c0", "d0", "e0", "f0",
    ),
    rf"(?i:\b(?:{_NUMBERED})[ =:]{{1,2}}\d+)": _NUMBERED.split("|"),
    r"\bid='\d+'": ("id='0",),
    r"(?<=\.[a-z])(?::\d+)+|(?<=\.[a-z]{2})(?::\d+)+|(?<=\.[a-z]{3})(?::\d+)+": (":0",),
    r"\(\d+,\d+\)(?=:)": ("0,0",),
    r"(?<=\.java):\d+|(?<=\.json):\d+": (":0",),
    r"(?<=\w):[3-6]\d{4}\b": (":00000",),  # a port picked by chance
    r"\btmp[\w.]\w{5,}|\bpytest-\d+|\+0x[0-9a-f]+": ("tmp", "pytest-0", "+0x"),
}  # fmt: skip


def lines_of(output: str) -> list[str]:
    """The lines as a terminal would leave them, without colour, and within bounds."""
    lines = output.lstrip("\ufeff").split("\n")
    if len(lines) > _MAX_LINES:
        lines = lines[: _MAX_LINES // 2] + lines[-_MAX_LINES // 2 :]
    lines = [line.rstrip().rpartition("\r")[2][:_MAX_LINE] for line in lines]
    return [re.sub(_ESCAPES, "", line).rstrip() if "\x1b" in line else line for line in lines]


def steady(message: str) -> str:
    """The message without its times, temporary paths, addresses and line numbers."""
    message = message.translate(dict.fromkeys(map(ord, '‘’`"'), "'"))
    if "/" in message:
        message = re.sub(r"(?:file://|(?<![\w./:~-]))(/[\w.@+~/-]+)", _path, message)
    if (any(map(str.isdigit, message)) or "tmp" in message) and (found := _changing_in(message)):
        message = re.sub("|".join(found), "#", message)
    return " ".join(message.split())


def _changing_in(message: str) -> list[str]:
    """The patterns that match. The signs know only ASCII's digits and letters."""
    shape, is_ascii = message.lower().translate(_DIGITS_AS_ZERO), message.isascii()
    return [
        pattern
        for pattern, signs in _CHANGING.items()
        if (not is_ascii or any(sign in shape for sign in signs)) and re.search(pattern, message)
    ]


def lost_from(name: str) -> str:
    """A test's name, if `steady` would alter it: there `10s` or a date is a case, and no noise."""
    by_chance = r"\b0x[0-9a-f]{9,}|\btmp\w{8}\b|\bpytest-\d+"
    return "" if steady(name) == name else re.sub(by_chance, "#", name)


def _path(match: re.Match[str]) -> str:
    """A file's name without the folders, which differ between runs and between clones."""
    path = match[1]
    name = path.rstrip("/").rpartition("/")[2]
    if temporary := re.fullmatch(_TEMPORARY, path):
        return re.sub(r"\d+", "#", name) if "/" in temporary[1].strip("/") else "#"
    return name if re.fullmatch(_MACHINE, path) else path
