"""Reading transcript files, whose formats change and whose last line may be half written."""

from __future__ import annotations

import os

from gitmem.capture.agents.values import MAX_BYTES, parse

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gitmem.capture.agents.values import Record

UNKNOWN: Record = {"kind": "unknown"}
_TAIL = 1 << 20


def lines(path: str) -> Iterator[Record]:
    """Each line's object. A line that holds none gives an empty one, which no adapter knows."""
    with _opened(path) as file:
        while line := file.readline(MAX_BYTES + 1):
            rest = line
            while len(rest) > MAX_BYTES and not rest.endswith("\n"):
                rest = file.readline(MAX_BYTES + 1)
            if line := line.strip().lstrip("\ufeff"):
                yield _record(line)


def tail(path: str, clue: str) -> Iterator[Record]:
    """The latest records that hold this text, newest first, for a hook that is told too little."""
    try:
        if not os.path.isfile(path):
            return
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL))
            text = file.read().decode(errors="replace")
    except OSError:
        return
    yield from (_record(line) for line in reversed(text.split("\n")) if clue in line)


def under(folder: str, *endings: str) -> list[str]:
    """The files with these endings, at any depth."""
    found = (os.path.join(top, name) for top, _, names in os.walk(folder) for name in names)
    return sorted(path for path in found if path.endswith(endings))


def in_projects(folder: str, roots: list[str]) -> list[str]:
    """The folders named after one of the roots, or after a folder in one. The names are lossy."""
    starts = tuple(slug(root)[:190] for root in roots)
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [os.path.join(folder, name) for name in sorted(names) if slug(name).startswith(starts)]


def slug(path: str) -> str:
    kept = "".join(letter if letter.isascii() and letter.isalnum() else " " for letter in path)
    return "-".join(kept.split())


def home(variable: str, *default: str) -> str:
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), *default)


def _opened(path: str) -> Any:
    if path.endswith(".zst"):
        import zstandard

        return zstandard.open(path, "rt", encoding="utf-8", errors="replace")
    from json import detect_encoding

    with open(path, "rb") as file:
        encoding = detect_encoding(file.read(4))
    return open(path, encoding=encoding, errors="replace")


def _record(line: str) -> Record:
    try:
        return parse(line)
    except ValueError:
        return {}
