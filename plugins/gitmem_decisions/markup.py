"""Reading a decision record: Nygard, MADR, log4brains, and their kin in AsciiDoc and reST."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from gitmem_decisions import retirement, vocabulary
from gitmem_decisions.dates import date_in
from gitmem_decisions.vocabulary import CONTEXT_NAMES, DATE_NAMES, OUTCOME_NAMES, STATUS_NAMES

_MAX_LINE = 500  # a longer line is prose; the patterns below never see more
_HEADING = re.compile(r" {0,3}(#{1,6}(?!#)|={1,6}(?= ))\s*(.*)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,}|~{3,}|\^{3,}|#{7,}|\*{4,})")
_FENCE = re.compile(r"\s*(```+|~~~+(?=\w|$))")
_FIELD = re.compile(
    rf"[\s>|*_:+`-]{{0,12}}({'|'.join(STATUS_NAMES + DATE_NAMES)}|title|tags|super[sc]edes"
    r"|super[sc]eded[ _-]by|replaces|replaced[ _-]by)"
    r"[*_` ]{0,40}[:|：][*_:| ]{0,40}(.*)",
    re.IGNORECASE,
)
_RELATION = re.compile(
    r"(?<![^\s*_\"'{(])(super[sc]ede[sd]|replace[sd]|deprecated in favou?r)(?![a-z-])",
    re.IGNORECASE,
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(<?([^()\s>]*+)[^()]*+\)")
_TARGET = re.compile(r"(?<![^\s(<\[:\"'`])[^\s()<>\[\]:\"'`]+\.(?:md|markdown|mdx|rst|adoc)\b")
_NUMBER = re.compile(
    r"(?<![a-z])(?:adr|[a-z]ep|dec|d)[ _-]?(\d{1,6})(?![\da-z])"
    r"|^[\s:*_\[\"']*(?:by\W+)?(\d{1,5})(?![\d/-])",
    re.IGNORECASE,
)
_CELL = re.compile(r"<t[dh]\b[^<>]*>(.*?)</t[dh]>")
_BADGE = re.compile(r"/badge/status-([^-/)]+)-", re.IGNORECASE)
_HEADER = re.compile(r"[A-Z][\w-]{1,30}:(?: |$)")
_TITLE_PREFIX = re.compile(
    r"(?:.{0,40}? [–—-] )?(?:[a-z]+-){0,2}m?adr[ _#-]{0,2}(?:[a-z]+-)?\d+\]?(?:\s*[:.)|–—-]\s*|\s+)"
    r"|\[adr[ _-]?\d+\]\s*"
    r"|(?:architectur(?:e|al) )?(?:decision(?: record)?|adr)(?: \d+)?\s*(?::| [–—-] )\s*"
    r"|\d+(?:[.:)]| [–—-])\s+|0\d+[ -]",
    re.IGNORECASE,
)
_SECTIONS = ("metadata", *STATUS_NAMES, *CONTEXT_NAMES, *OUTCOME_NAMES)
_PLACEHOLDER = re.compile(
    r"[\[{<].*title.*[\]}>]|(?:short |decision )?title|(?:adr )?template", re.I
)

Fields = dict[str, list[str]]


class Line(NamedTuple):
    at: int
    level: int  # of a heading; 0 for any other line
    text: str


class Record(NamedTuple):
    title: str
    text: str
    stated: str  # the status in the record's own words, if it has one
    status: str
    supersedes: list[str]  # relative paths, or numbers as "ADR-12"
    superseded_by: list[str]
    tags: list[str]
    date: str  # YYYY-MM-DD, or empty
    is_understood: bool  # false if `stated` has no word that is known


def parse(text: str, path: str = "") -> Record | None:
    """None for what is plainly a template."""
    front, body = _split(_without_comments(text))
    fields: Fields = {}
    for line in front:
        _note(fields, line)
    outline = list(_outline(_without_list_tables(_without_html_rows(body))))
    title_at, heading = _heading(outline, named="title" in fields)
    if _has_title_header(body):
        title_at, heading = None, ""
    head = _read_sections(fields, [line for line in outline if line.at != title_at])
    title = _title(heading or _first(fields, "title").strip("\"' "))
    if _PLACEHOLDER.fullmatch(title):
        return None
    stated = _first(fields, "status")
    _note_relations(fields, stated)
    before = "superseded" if _targets(fields.get("superseded", ())) else _state(stated)
    if before not in ("superseded", "rejected"):
        stated = (
            retirement.in_history(_statuses(fields) if before == "active" else [])
            or retirement.in_notice(head)
            or retirement.in_title(title)
            or retirement.in_folder(path)
            or stated
        )
        _note_relations(fields, stated)
    newer, state = _targets(fields.get("superseded", ())), _state(stated)
    status = state or "active"
    if status == "superseded" and not (newer or "supersedes" in fields):
        newer = _targets([stated])  # where the verb comes last, as in Japanese
    tags = re.split(r"[,\s]+", _first(fields, "tags").strip("[] "))
    return Record(
        title,
        _text(body, outline, title_at),
        _plain(stated).strip("{}\"' .").lower(),
        "superseded" if newer and status == "active" else status,
        _targets(fields.get("supersedes", ())),
        newer,
        [tag for word in tags if (tag := word.strip("\"'`|"))][:20],
        date_in(_first(fields, "date")),
        bool(state or newer or not any(map(str.isalpha, stated))),
    )


def headings(text: str) -> tuple[list[str], list[Line]]:
    """The lines of a file's body, and the headings among them."""
    _, body = _split(_without_comments(text))
    return body, [line for line in _outline(body) if line.level]


def _has_title_header(body: list[str]) -> bool:
    """Whether it opens as a PEP does, with headers like an e-mail's that name its title."""
    head = list(takewhile(bool, body))
    return bool(head and _HEADER.match(head[0])) and any(h.startswith("Title:") for h in head)


def _without_list_tables(lines: list[str]) -> list[str]:
    """Each row of a reStructuredText list-table as "name: value", on the row's first line."""
    rows = list(lines)
    for at, (line, below) in enumerate(pairwise(lines)):
        if line.lstrip().startswith("* - ") and below.lstrip().startswith("- "):
            rows[at], rows[at + 1] = f"{line.lstrip()[4:].rstrip(':')}: {below.lstrip()[2:]}", ""
    return rows


def _without_html_rows(lines: list[str]) -> list[str]:
    """Each pair of cells in an HTML table as "name: value", on the first one's line."""
    rows = list(lines)
    for at, line in enumerate(lines):
        if "<t" in line:
            pair = line[:_MAX_LINE] + "".join(lines[at + 1 : at + 2])[:_MAX_LINE]
            cells = [re.sub(r"<[^<>]*>", "", cell).strip() for cell in _CELL.findall(pair)]
            if len(cells) > 1 and _CELL.search(line[:_MAX_LINE]):
                rows[at] = f"{cells[0].rstrip(':')}: {cells[1]}"
    return rows


def _statuses(fields: Fields) -> list[str]:
    return [_plain(re.sub(r"~~[^~]*~~", "", line)) for line in fields["status"]]


def _text(body: list[str], outline: list[Line], title_at: int | None) -> str:
    """All but the title, with what was decided first: most readers see only the start."""
    starts = [(at, _plain(text).lower()) for at, level, text in outline if level]
    kept = [(at, line) for at, line in enumerate(body) if at != title_at]
    for (start, name), (end, _) in pairwise([*starts, (len(body), "")]):
        if name in OUTCOME_NAMES and start != title_at:
            outcome = "\n".join(body[start + 1 : end])
            if not body[start].startswith("#"):  # the heading may be underlined
                outcome = outcome.lstrip("=~-\n")
            rest = "\n".join(line for at, line in kept if not start <= at < end)
            return f"{outcome.strip()}\n\n{rest.strip()}".strip()
    return "\n".join(line for _, line in kept).strip()


def _first(fields: Fields, name: str) -> str:
    return next(iter(fields.get(name, ())), "")


def _heading(outline: list[Line], *, named: bool) -> tuple[int | None, str]:
    """The heading that is the title. If the front matter names one, only the top level beats it."""
    for at, level, text in outline:
        if level:
            section = _section_name(text) in _SECTIONS
            return (None, "") if section or (named and level > 1) else (at, text)
    return None, ""


def _read_sections(fields: Fields, outline: list[Line]) -> list[str]:
    """Prose can say "Status:" of anything, so only the head and a few sections are believed.

    Gives the lines of those.
    """
    section = ""
    head: list[str] = []
    said: list[str] = []
    for index, (_, level, line) in enumerate(outline):
        if level:
            if section == "status" and not said and len(line.split()) == 1 and _state(line):
                said.append(line)  # the status is itself a heading
            section = _section_name(line)
            _note(fields, line)
        elif section == "date":
            _keep(fields, section, line)
            _note(fields, line)
        elif section in ("", "status", "metadata", "links", "more information"):
            head.append(line)
            if badge := _BADGE.search(line):
                _keep(fields, "status", re.sub(r"%20|_", " ", badge[1]))
                continue
            below = [text for _, _, text in outline[index + 1 : index + 3]]
            for part in _columns(line, below) or [line, *line.split(" | ")[1:]]:
                _note(fields, part)
            if section == "status" or _RELATION.match(vocabulary.in_english(line.lstrip(" >*_+-"))):
                _note_relations(fields, line)
            if section == "status" and not line.lower().startswith(("date", "- [ ]", "* [ ]")):
                said.append(line)
    dated = [line for line in said if re.match(r"\W{0,4}\d{4}-\d\d-\d\d", line)]
    if dated and said[0] == dated[0]:  # a dated history, whose latest entry holds
        said = [max(dated)]
    fields.setdefault("status", []).extend(said)
    return head


def _section_name(heading: str) -> str:
    name = re.split("[:：]", _plain(heading).lower())[0]
    # Without a number or an emoji before it, or a translation after it.
    return _usual_name(re.sub(r"^[\W\d]+| ?[(（/].*", "", name).strip())


def _usual_name(name: str) -> str:
    return "status" if name in STATUS_NAMES else "date" if name in DATE_NAMES else name


def _columns(line: str, below: list[str]) -> list[str]:
    """A table with its names across the top, as lines of "name: value"."""
    if len(below) < 2 or "|" not in below[0] or below[0].strip("|:- "):
        return []
    names, values = (
        [cell.strip() for cell in row.strip("|").split("|")] for row in (line, below[1])
    )
    if any(
        " " not in name and _usual_name(name.lower()) != "date" and _state(name) for name in names
    ):
        return []
    return [f"{name}: {value}" for name, value in zip(names, values, strict=False)]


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


def _outline(lines: list[str]) -> Iterator[Line]:
    """Each line that is neither blank nor code."""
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
            yield Line(at, len(heading[1]), re.sub(r" #+$", "", heading[2]))
        elif _UNDERLINE.fullmatch(below[:_MAX_LINE]) and not _FIELD.match(line):
            underlined = True
            yield Line(at, 1 if below.startswith("=") else 2, line.strip())
        else:
            yield Line(at, 0, line.strip())


def _note(fields: Fields, line: str) -> None:
    """Keep what a line such as "Status: accepted" says."""
    if found := _FIELD.fullmatch(line):
        _keep(fields, _usual_name(found[1].lower()), found[2])


def _note_relations(fields: Fields, line: str) -> None:
    """Keep what words such as "Supersedes [2](0002-x.md)" say."""
    if not vocabulary.says_partly(line):
        _, *pieces = _RELATION.split(vocabulary.in_english(line))
        for name, value in zip(pieces[::2], pieces[1::2], strict=True):
            _keep(fields, name.lower(), value)


def _keep(fields: Fields, name: str, value: str) -> None:
    if name not in ("status", "title", "tags", "date"):
        name = "supersedes" if name.endswith("es") else "superseded"
    if value := value.strip("| "):
        fields.setdefault(name, []).append(value)


def _targets(values: Iterable[str]) -> list[str]:
    found: list[str] = []
    for value in values:
        local = re.sub(r"https?://\S*", "", value)
        numbers = [f"ADR-{int(one or other)}" for one, other in _NUMBER.findall(local)]
        if re.fullmatch(r"\d{1,5}(?:, ?\d{1,5})+", local):
            numbers = [f"ADR-{int(number)}" for number in local.split(",")]
        found += _TARGET.findall(local) or numbers
    return list(dict.fromkeys(found))[:20]


def _state(stated: str) -> str | None:
    words = _plain(re.sub(r"~~[^~]*~~", "", stated))
    english = vocabulary.in_english(words)
    if english.lower().startswith("supersedes"):  # it says only what it replaces
        return "active"
    *_, last = re.split(r"-+>|=>|[→⇒➔➡]", words)  # as in "Proposed -> Accepted"
    is_a_step = len(re.findall(r"[^\W\d_]+", last)) == 1
    return (is_a_step and vocabulary.state_of(last)) or vocabulary.state_of(words)


def _plain(text: str) -> str:
    return " ".join(_LINK.sub(r"\1", text).replace("**", "").split()).strip("*_ -")


def _title(heading: str) -> str:
    title = _plain(heading)
    prefix = _TITLE_PREFIX.match(title)
    return title[prefix.end() :] or title if prefix else title
