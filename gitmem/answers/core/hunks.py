"""The files that entries cite: whole while they are small, and else the parts that matter."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gitmem.base.event import Event, strings
from gitmem.base.text import decode
from gitmem.capture.agents.values import records
from gitmem.contract.replies import RehydratedFile
from gitmem.git.objects import Missing, Objects, is_binary
from gitmem.index import analysis
from gitmem.search.rehydrate import NO_ROOM, fit, mark_missing, rehydrate, set_content

Lines = tuple[int, int]  # the first and the last, from 1

_SMALL = 1024  # bytes; a file this short is as good as a hunk
_SCANNED = 2 << 20  # bytes of a file
_AROUND = 3  # lines on each side of a match
_MAX_HUNKS = 5
_MAX_WORDS = 20
_OPENING = 20  # lines, of a file in which nothing matches


def cited(
    objects: Objects, events: Sequence[Event], query: str, max_bytes: int, threshold: int
) -> tuple[list[list[RehydratedFile]], bool]:
    """Each event's files within the budget, and whether any is given as hunks."""
    replies = rehydrate(objects, events, max_bytes, query.split())
    texts = [
        (event, file)
        for event, files in zip(events, replies, strict=True)
        for file in files
        if file["size"] and file.get("omitted") in (None, "budget", "duplicate")
    ]
    total = sum(file["size"] or 0 for _, file in texts if "same_as" not in file)
    if total <= min(threshold, max_bytes):
        return replies, False
    given: set[tuple[str, bytes]] = set()
    for place, (event, file) in enumerate(texts):
        room = min(max_bytes, max(max_bytes // (len(texts) - place), _SMALL))
        max_bytes -= _refill(objects, event, file, query, room, given)
    return replies, any("hunks" in file for _, file in texts)


def _refill(
    objects: Objects,
    event: Event,
    file: RehydratedFile,
    query: str,
    room: int,
    given: set[tuple[str, bytes]],
) -> int:
    """Put the file's relevant part in its reply. Returns the bytes that it takes."""
    file.pop("omitted", None)
    file.pop("same_as", None)
    file.pop("encoding", None)
    file.update({"content": None, "truncated": False})
    assert file["commit"] and file["size"]  # `rehydrate` has found the file
    try:
        entry = objects.entry(objects.commit(file["commit"]), file["path"])
        data = objects.blob(entry.id, _SCANNED) if entry and room else b""
    except Missing as error:
        mark_missing(file, error)
        return 0
    if is_binary(data):
        file["omitted"] = "binary"
        return 0
    if data and file["size"] > min(room, _SMALL):
        lines = data.removesuffix(b"\n").split(b"\n")
        spans = _fitting(lines, _relevant(lines, event, query), room)
        data = b"".join(_hunk(lines, span) for span in spans)
        file["hunks"] = [list(span) for span in spans]
    if data and (file["path"], data) in given:
        file["omitted"] = "duplicate"
        return 0
    given.add((file["path"], data))
    keys, cost = fit(data, room) if data else (NO_ROOM, 0)
    set_content(file, keys)
    return cost


def _relevant(lines: list[bytes], event: Event, query: str) -> Iterator[Lines]:
    """The best first: the lines that the entry quotes, then those with its or the query's words."""
    texts = [decode(line) for line in lines]
    yield from _quoted([text.strip() for text in texts], event)
    folded = [analysis.fold(text) for text in texts]
    scores: dict[int, float] = defaultdict(float)
    for words, weight in ((query, 3), (event.title or event.text, 1)):
        for root in _roots(words):
            matching = [number for number, text in enumerate(folded, 1) if root in text]
            for number in matching:  # a word that is everywhere says little
                scores[number] += weight / len(matching)
    best = max(scores.values(), default=0)
    for number in sorted(scores, key=lambda number: (-scores[number], number)):
        if scores[number] * 10 >= best:
            yield max(1, number - _AROUND), min(len(lines), number + _AROUND)


def _quoted(stripped: list[str], event: Event) -> Iterator[Lines]:
    quotes = [anchor.get("quote") for anchor in records(event.data.get("anchors"))]
    whole = "\n" + "\n".join(stripped)
    for quote in filter(str.strip, strings(quotes)):
        wanted = [line.strip() for line in quote.strip().split("\n")]
        if (at := whole.find("\n" + "\n".join(wanted))) >= 0:
            first = whole.count("\n", 0, at) + 1
            yield first, first + len(wanted) - 1


def _roots(text: str) -> set[str]:
    """For each word, the start that its other forms share."""
    words = [word for word in analysis.words(text) if len(word) > 2 or not word.isascii()]
    stems = {word: analysis.stem(word) for word in words[:_MAX_WORDS]}
    return {stem if word.startswith(stem) else stem[:-1] for word, stem in stems.items()}


def _fitting(lines: list[bytes], wanted: Iterator[Lines], room: int) -> list[Lines]:
    """As many of the best spans as fit, joined where they touch. The very best is always there."""
    chosen: list[Lines] = []
    for tried, (first, last) in enumerate(wanted):
        touching = [span for span in chosen if span[0] <= last + 1 and first <= span[1] + 1]
        ends = [end for span in (*touching, (first, last)) for end in span]
        more = sorted({*chosen} - {*touching} | {(min(ends), max(ends))})
        full = len(more) > _MAX_HUNKS or sum(len(_hunk(lines, span)) for span in more) > room
        if chosen and (full or tried > 2 * _MAX_HUNKS):
            break
        chosen = more
    return chosen or [(1, min(len(lines), _OPENING))]


def _hunk(lines: list[bytes], span: Lines) -> bytes:
    return b"@@ lines %d-%d @@\n" % span + b"\n".join(lines[span[0] - 1 : span[1]]) + b"\n"
