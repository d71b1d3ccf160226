"""Which paths are decision records."""

import re
from collections.abc import Iterable

SUFFIXES = (".md", ".markdown", ".mdx", ".rst", ".adoc")

_USUAL = re.compile(
    r"(?:^|/)\.?(?:m?adrs?|(?:(?:architectur(?:e|al)|design|technical|tech)[ _-]?)?"
    r"decision(?:s|[ _-]?(?:records?|logs?)))/"
)
_NOT_OURS = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third[_-]party|fixtures|testdata|templates?|(?:\w+-)?tests?)/"
)
_NOT_A_RECORD = re.compile(
    r"(?:readme|_?index|toc|summary|contents|contributing|changelog|license|overview|_sidebar)"
    r"(?:\.[a-z-]{2,5})?"
    r"|(?:(?:[a-z]+-)?m?adr|decision|record|short|long|[\dxn]|yyyy|mm|dd|[ ._-])*"
    r"template(?:[ ._-](?:bare|minimal|short|long|full|m?adr))*"
)


def is_usual(path: str) -> bool:
    lower = path.lower()
    if not (folder := _USUAL.search(lower)) or "/templates/" in lower or "/template/" in lower:
        return False
    return not _NOT_OURS.search(lower[: folder.start() + 1])


def is_listed(path: str, folders: Iterable[str]) -> bool:
    """Whether the path lies under one of the folders of the setting, however they were typed."""
    names = (folder.strip().replace("\\", "/").removeprefix("./").strip("/") for folder in folders)
    return any(path.lower().startswith(name.lower() + "/") or name == "." for name in names)


def is_record(path: str, folders: Iterable[str]) -> bool:
    lower = path.lower()
    if not (lower.endswith(SUFFIXES) and (is_usual(path) or is_listed(path, folders))):
        return False
    stem = lower.rpartition("/")[2].rpartition(".")[0]
    return len(stem) < 256 and not _NOT_A_RECORD.fullmatch(stem)


def number_of(path: str) -> int | None:
    found = re.match(r"(?:[a-z]+[_-]){0,2}(?:adr)?(\d{1,6})(?!\d)", path.rpartition("/")[2].lower())
    return int(found[1]) if found else None
