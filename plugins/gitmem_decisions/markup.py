"""Reading a decision record: Nygard, MADR, log4brains, and their kin in AsciiDoc and reST."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_MAX_LINE = 500  # a longer line is prose; the patterns below never see more
_HEADING = re.compile(r" {0,3}(?:#{1,6}(?!#)|={1,6} )\s*(.*)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,}|~{3,}|\^{3,}|#{7,}|\*{4,})")
_FENCE = re.compile(r"\s*(```+|~~~+(?=\w|$))")
_FIELD = re.compile(
    r"[\s>|*_:+-]{0,12}(status|title|tags|super[sc]edes"
    r"|super[sc]eded[ _-]by|replaces|replaced[ _-]by)"
    r"[*_ ]{0,40}[:|：][*_:| ]{0,40}(.*)",
    re.IGNORECASE,
)
_RELATION = re.compile(
    r"[\s>*_+{-]{0,12}(?:this (?:adr|decision|record) (?:is |was |has been )?)?"
    r"(super[sc]edes|replaces|super[sc]eded|replaced|deprecated in favou?r)\b(.*)",
    re.IGNORECASE,
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(<?([^()\s>]*)[^()]*\)")
_TARGET = re.compile(r"(?<![^\s(<\[:\"'`])[^\s()<>\[\]:\"'`]+\.(?:md|markdown|mdx|rst|adoc)\b")
_NUMBER = re.compile(r"\badr[ _-]?(\d{1,6})\b|^[\s:*_\[\"']*(?:by\W+)?(\d{1,5})(?![\d/-])", re.I)
_TITLE_PREFIX = re.compile(
    r"(?:.{0,40}? - )?(?:[a-z]+-){0,2}m?adr[ _#-]{0,2}(?:[a-z]+-)?\d+\]?(?:\s*[:.)|–—-]\s*|\s+)"
    r"|\[adr[ _-]?\d+\]\s*"
    r"|(?:architectur(?:e|al) )?(?:decision(?: record)?|adr)(?: \d+)?\s*(?::| [–—-] )\s*"
    r"|\d+(?:[.:)]| [–—-])\s+|0\d+[ -]",
    re.IGNORECASE,
)
_STATES = {
    "active": "accepted approved active adopted implemented decided agreed done final amended "
    "partly partially",
    "superseded": "superseded superceded deprecated obsolete obsoleted replaced retired outdated "
    "archived reverted",
    "proposed": "proposed proposal draft pending hold review open wip discussion rfc deferred "
    "postponed progress undecided tbd consideration",
    "rejected": "rejected declined withdrawn abandoned cancelled canceled not",
}
_STATE_OF = {word: state for state, words in _STATES.items() for word in words.split()}
_PLACEHOLDER = re.compile(
    r"[\[{<].*title.*[\]}>]|(?:short |decision )?title|(?:adr )?template", re.I
)


class Record(NamedTuple):
    title: str
    text: str
    stated: str  # the status in the record's own words, if it has one
    status: str
    supersedes: list[str]  # relative paths, or numbers as "ADR-12"
    superseded_by: list[str]
    tags: list[str]


def parse(text: str) -> Record | None:
    """None for what is plainly a template."""
    front, body = _split(_without_comments(text))
    title, title_at = "", None
    fields: dict[str, list[str]] = {}
    for line in front:
        _note(fields, line, relations=False)
    section = ""
    for at, heading, line in _outline(body):
        if heading and title_at is None and not _is_section(line):
            title, title_at = line, at
        elif heading:
            section = _plain(line).lower().rstrip(":")
            _note(fields, line, relations=False)
        elif section == "status":
            _note(fields, line, relations=True)
            if not line.lower().startswith("date"):
                fields.setdefault("status", []).append(line)
        elif section in ("", "metadata", "links", "more information") or section.startswith(
            "status:"
        ):
            _note(fields, line, relations=True)
    title = _title(title or "".join(fields.get("title", [])[:1]).strip("\"' "))
    if _PLACEHOLDER.fullmatch(title):
        return None
    stated = next(iter(fields.get("status", ())), "")
    _note(fields, stated.strip("\"'"), relations=True)
    newer, status = _targets(fields.get("superseded", ())), _state(stated)
    rest = [line for at, line in enumerate(body) if at != title_at]
    tags = re.split(r"[,\s]+", "".join(fields.get("tags", [])[:1]).strip("[] "))
    return Record(
        title,
        "\n".join(rest).strip(),
        _plain(stated).strip("{}\"' .").lower(),
        "superseded" if newer and status == "active" else status,
        _targets(fields.get("supersedes", ())),
        newer,
        [tag for word in tags if (tag := word.strip("\"'`|"))][:20],
    )


def _without_comments(text: str) -> str:
    first, *rest = text.split("<!--")
    return first + "".join(
        part.partition("-->")[2] if "-->" in part else "<!--" + part for part in rest
    )


def _split(text: str) -> tuple[list[str], list[str]]:
    """The lines of the front matter, and the others."""
    lines = [line.replace("\xa0", " ").rstrip() for line in text.strip().split("\n")]
    if lines[0] in ("---", "+++") and lines[0] in lines[1:]:
        end = lines.index(lines[0], 1)
        front = [re.sub(r"^(\w+) ?= ?", r"\1: ", line[:_MAX_LINE]) for line in lines[1:end]]
        return [line for line in front if not line.startswith(" ")], lines[end + 1 :]
    return [], lines


def _outline(lines: list[str]) -> Iterator[tuple[int, bool, str]]:
    """Each line that is neither blank nor code: its place, whether it is a heading, its text."""
    fence, underlined = "", False
    for at, (whole, below) in enumerate(zip(lines, [*lines[1:], ""], strict=False)):
        line = whole[:_MAX_LINE]
        if underlined:
            underlined = False
        elif fence:
            fence = "" if line.strip().startswith(fence) else fence
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif not line or _UNDERLINE.fullmatch(line):
            continue
        elif heading := _HEADING.fullmatch(line):
            yield at, True, re.sub(r" #+$", "", heading[1])
        else:
            underlined = bool(_UNDERLINE.fullmatch(below[:_MAX_LINE])) and not _FIELD.match(line)
            yield at, underlined, line.strip()


def _is_section(heading: str) -> bool:
    return _plain(heading).lower().partition(":")[0] in ("status", "context", "metadata", "")


def _note(fields: dict[str, list[str]], line: str, *, relations: bool) -> None:
    """Keep what a line such as "Status: accepted" or "Supersedes [2](0002-x.md)" says."""
    if not (found := _FIELD.fullmatch(line) or (relations and _RELATION.fullmatch(line))):
        return
    name = found[1].lower()
    if name not in ("status", "title", "tags"):
        name = "supersedes" if name.endswith("es") else "superseded"
    if value := found[2].strip("| "):
        fields.setdefault(name, []).append(value)


def _targets(values: Iterable[str]) -> list[str]:
    found: list[str] = []
    for value in values:
        local = re.sub(r"https?://\S*", "", value)
        numbers = [f"ADR-{int(one or other)}" for one, other in _NUMBER.findall(local)]
        found += _TARGET.findall(local) or numbers
    return list(dict.fromkeys(found))[:20]


def _state(stated: str) -> str:
    words = re.findall(r"[a-z]+", _plain(re.sub(r"~~[^~]*~~", "", stated)).lower())
    return next((_STATE_OF[word] for word in words[:6] if word in _STATE_OF), "active")


def _plain(text: str) -> str:
    return " ".join(_LINK.sub(r"\1", text).replace("**", "").split()).strip("*_ -")


def _title(heading: str) -> str:
    title = _plain(heading)
    prefix = _TITLE_PREFIX.match(title)
    return title[prefix.end() :] or title if prefix else title
