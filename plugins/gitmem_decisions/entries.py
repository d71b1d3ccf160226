"""Splitting a file that holds many decision records, such as DECISIONS.md."""

import re
from itertools import pairwise
from typing import NamedTuple

from gitmem_decisions import folders, markup
from gitmem_decisions.dates import date_in
from gitmem_decisions.vocabulary import CONTEXT_NAMES, OUTCOME_NAMES, STATUS_NAMES

_MAX_ENTRIES = 1000
_NUMBERED = re.compile(
    r"\W{0,3}(?:(?P<prefix>adr|ad|dec|dr|d|decision)[ _#-]{0,2})?(?P<number>\d{1,5})"
    r"(?:[\]*]{0,2}(?:[:.)]| [–—-]) |(?(prefix) |(?!)))\s*",
    re.IGNORECASE,
)
_DATED = re.compile(r"\W{0,3}\d{4}-\d\d-\d\d[\])]?[\s:–—-]*")
_PARTS = (*STATUS_NAMES, *OUTCOME_NAMES, "rationale", "why")
_PART = re.compile(rf"^[ #>*_-]{{0,8}}(?:{'|'.join(_PARTS)})[*_ ]{{0,3}}(?:[:：]|$)", re.I | re.M)


class Entry(NamedTuple):
    number: int | None
    record: markup.Record


def split(text: str, *, is_log: bool) -> list[Entry]:
    """Empty if the file is no list of records. Unless its name says so, that takes more proof."""
    if not is_log and len(re.findall(r"^[#=]{1,4} \W{0,3}adr[ _-]?\d", text, re.I | re.M)) < 2:
        return []
    lines, headings = markup.headings(text)
    by_level: dict[int, list[tuple[str, str]]] = {}
    for level in sorted({level for _, level, _ in headings}):
        names = {_name(title) for _, depth, title in headings if depth == level}
        if names.intersection(CONTEXT_NAMES) and names.intersection(OUTCOME_NAMES):
            break  # these are the parts of one record
        bounds = [heading for heading in headings if heading.level <= level]
        for (start, depth, title), (end, _, _) in pairwise([*bounds, (len(lines), 0, "")]):
            body = "\n".join(lines[start + 1 : end]).lstrip("=~-")
            if depth == level and _is_entry(title, body):
                by_level.setdefault(level, []).append((title, body))
    sections = max(reversed(by_level.values()), key=len, default=[])[:_MAX_ENTRIES]
    found = [entry for title, body in sections if (entry := _entry(title, body))]
    if is_log or (len(found) > 1 and all(entry.record.stated for entry in found)):
        return found
    return []


def _is_entry(title: str, body: str) -> bool:
    if _name(title) in (*_PARTS, *CONTEXT_NAMES, "template", "format") or not body.strip():
        return False
    if folders.is_log(f"{_name(title)}.md"):  # the file's own heading, such as "Decision log"
        return False
    prose = "".join(body.split("```")[::2])
    return bool(_NUMBERED.match(title) or date_in(title) or _PART.search(prose))


def _name(title: str) -> str:
    return title.lower().strip("*: ").lstrip("0123456789. ")


def _entry(title: str, body: str) -> Entry | None:
    dated, numbered = _DATED.match(title), _NUMBERED.match(title)
    prefix = dated or numbered
    name = (title[prefix.end() :] if prefix else "") or title
    if re.match(r"\W*(?:adr|d)[ _-]?[nx]{2,}|.*yyyy-mm", title, re.I):
        return None
    if not (record := markup.parse(f"# {name}\n{body}")):
        return None
    record = record._replace(date=record.date or date_in(title))
    return Entry(int(numbered["number"]) if numbered and not dated else None, record)
