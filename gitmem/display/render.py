"""Events, files and patches as lines for people. All stored text passes through `safe` here."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gitmem.base import times
from gitmem.base.event import FIELDS, Event
from gitmem.contract.authorship import recording_agent
from gitmem.contract.flags import flags
from gitmem.display.terminal import Style, Styled, decode_escaped, one_line, safe
from gitmem.search import highlight
from gitmem.search.highlight import Span

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitmem.contract.labels import Labels
    from gitmem.contract.replies import EventJson, HistoryEntry, RehydratedFile

INDENT = "    "
KIND_WIDTH = len("preference")

_AGES = ((365 * 86400, "y"), (30 * 86400, "mo"), (86400, "d"), (3600, "h"), (60, "m"))
_KIND_COLOURS = {"commit": "blue", "learning": "green"}
_OMITTED = {
    "binary": "binary file",
    "budget": "left out: over the byte budget",
    "large": "too large to compare; --max-bytes 0 lifts the cap",
    "duplicate": "the same as a version above",
    "absent": "not in that commit",
}


def joined(lines: Iterable[str]) -> Styled:
    return Styled("\n".join(lines))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def counts_by_kind(counts: Mapping[str, int]) -> str:
    return ", ".join(counted(count, kind) for kind, count in counts.items())


def size(count: float) -> str:
    for unit in ("bytes", "KB", "MB"):
        if count < 1024:
            return f"{count:.0f} {unit}" if unit == "bytes" else f"{count:.1f} {unit}"
        count /= 1024
    return f"{count:.1f} GB"


def age(time: str) -> str:
    seconds = (times.now() - times.from_iso(time)) // 1000
    return next((f"{seconds // span}{unit}" for span, unit in _AGES if seconds >= span), "now")


def event_of(shown: EventJson) -> Event:
    """The event, without any labels that came with its JSON."""
    fields: dict[str, Any] = {name: value for name, value in shown.items() if name in FIELDS}
    return Event(**fields)


def short_id(event: Event) -> str:
    """A commit goes by git's id, which `show` takes too."""
    return one_line((event.commit if event.kind == "commit" and event.commit else event.id)[:8])


def fitting(text: str, columns: int) -> int:
    """How many of the text's characters fit in so many columns."""
    if text.isascii():
        return min(len(text), columns)
    for count, character in enumerate(text):
        columns -= 2 if unicodedata.east_asian_width(character) in "WF" else 1
        if columns < 0:
            return count
    return len(text)


def passage(style: Style, text: str, marks: Sequence[Span], span: Span, columns: int) -> str:
    """A stretch of text on one line, with its matches in colour and an ellipsis if it is cut."""
    start, end = span
    cut = start + fitting(text[start:end], max(columns, 20) - 1)
    shown = ""
    for piece, marked in highlight.pieces(text, marks, start, cut):
        spaced = one_line(f"<{piece}>")[1:-1]  # the brackets keep a space at either end
        shown += style("match", spaced) if marked else spaced
    return shown.strip() + ("…" if cut < end else "")


def headline(
    style: Style,
    event: Event,
    labels: Labels | None = None,
    marks: Sequence[Span] = (),
    kind_width: int = KIND_WIDTH,
    reserved: int = 0,
) -> str:
    """Kind, age, short id and title, and what became of the event. `reserved` columns stay free."""
    kind = event.kind.ljust(kind_width)
    notes = flag_notes(event, labels or {})
    if agent := recording_agent(event):
        notes += f" [by {one_line(agent[:20])}]"
    if isinstance(ref := event.data.get("shared_from"), str):
        notes += f" [from {one_line(ref.rpartition('/')[2][:8])}]"
    elif isinstance(tool := event.data.get("imported_from"), str):
        notes += f" [from {one_line(tool[:8])}]"
    text = f"{event.title}\n{event.text}"
    span = (0, len(event.title)) if event.title else (1, len(text))
    title = passage(style, text, marks, span, style.width - len(kind) - len(notes) - reserved - 16)
    colour = _KIND_COLOURS.get(event.kind, "cyan")
    start = f"{style(colour, kind)} {style('dim', f'{age(event.time):>4}')}"
    return f"{start} {style('yellow', short_id(event))} {title}{style('red', notes)}"


def flag_notes(event: Event, labels: Labels) -> str:
    return "".join(f" [{one_line(flag)}]" for flag in _flags(event, labels))


def columns_of(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def widest(kinds: Iterable[str]) -> int:
    return max([KIND_WIDTH, *map(len, kinds)])


def listing(style: Style, events: Sequence[EventJson], most: int | None) -> Iterator[str]:
    """A headline for each of the first events, given as JSON."""
    width = widest(event["kind"] for event in events[:most])
    for event in events[:most]:
        yield "  " + headline(style, event_of(event), kind_width=width)
    if most and len(events) > most:
        yield f"  and {len(events) - most:,} more"


def file_names(style: Style, files: Sequence[str]) -> str:
    return INDENT + style("dim", paths_in(files, style.width - len(INDENT)))


def paths_in(files: Sequence[str], columns: int) -> str:
    """As many of the paths as fit. If the first does not, its start is cut."""
    room, shown = columns - (len(f" +{len(files):,} more") if files[1:] else 0), list[str]()
    for path in map(one_line, files):
        if columns_of(path) > room:
            if not shown:
                end = path[-fitting(path[::-1], max(room, 12) - 1) :]
                shown.append("…" + end[max(end.find("/"), 0) :])
            break
        shown.append(path)
        room -= columns_of(path) + 2
    more = f" +{len(files) - len(shown):,} more" if len(files) > len(shown) else ""
    return ", ".join(shown) + more


def content(style: Style, reply: RehydratedFile | HistoryEntry) -> Iterator[str]:
    """A file or a patch that was brought back, or why it was not, and whether it was cut."""
    patch, total = reply.get("patch"), reply.get("size")
    text = patch if isinstance(patch, str) else reply.get("content")
    if text is None:
        omitted = reply.get("omitted", "")
        why = reply.get("reason") or _OMITTED.get(omitted, omitted)
        amount = f", {size(total)}" if total else ""
        yield INDENT + style("dim", f"({one_line(why)}{amount})")
        return
    if reply.get("encoding") == "base64":
        import base64

        text = decode_escaped(base64.b64decode(text))
    colours = {"+": "green", "-": "red", "@": "cyan"} if patch else {}
    for line in safe(text).removesuffix("\n").split("\n") if text else ():
        yield INDENT + (style(colours[line[0]], line) if line[:1] in colours else line)
    if reply.get("truncated"):
        whole = f"; the whole is {size(total)}" if total else ""
        yield INDENT + style("dim", f"(cut here by the byte budget{whole})")


def _flags(event: Event, labels: Labels) -> list[str]:
    words = [flag.replace("_", " ") for flag in flags(labels)]
    # What was said or done claims nothing that could go stale, and its age is beside it.
    is_turn = event.kind in ("prompt", "reply", "edit", "tool", "check")
    if labels.get("freshness") == "stale" and "stale" not in words and not is_turn:
        words.insert(1 if labels.get("status") in words else 0, "stale")
    return words
