"""Recording what a person or a plugin hands in."""

import os
import re
from collections.abc import Iterable
from typing import Any

from gitmem.errors import UsageError, warn
from gitmem.event import Event
from gitmem.git.passages import MAX_FILE_BYTES, Passage, Span, on_disk
from gitmem.index.parts import Parts
from gitmem.log.intake import prepare

KINDS = ("note", "learning", "preference", "contract")
MAX_ANCHORS = 50
_TITLE = 120
_MAX_QUOTE = 4000
_WITH_LINES = r"(?s)(.+):L?([0-9]{1,12})(?:(?:[-–,]|\.\.)L?([0-9]{1,12}))?"


def note(text: str, kind: str, files: Iterable[str], tags: Iterable[str]) -> Event:
    """The first line is the title, unless it is too long to be one."""
    if (kind := kind.lower()) not in KINDS:
        raise UsageError(f"a note's kind is one of {', '.join(KINDS)}, not {kind!r}")
    if not (text := text.replace("\r\n", "\n").strip("\ufeff").strip()):
        raise UsageError("the note is empty")
    title, _, rest = text.partition("\n")
    if len(title) > _TITLE:
        title, rest = "", text
    return Event(kind, title.strip(), rest.strip("\n"), files=files, tags=tags)


def record(parts: Parts, event: Event) -> Event:
    """Log an event as made here and now: by this user, on this branch, its files as of HEAD.

    A file given as PATH:A-B anchors the event to those lines, as the work tree has them.
    """
    repo = parts.repo
    commit, branch = repo.head()
    places = list(dict.fromkeys(_place(parts, given) for given in event.files))
    spans = [(path, span) for path, span in places if span]
    if len(spans) > MAX_ANCHORS:
        raise UsageError(f"one memory takes at most {MAX_ANCHORS} anchors, not {len(spans)}")
    anchors = [anchor(parts, path, span) for path, span in spans]
    event = event.replace(
        author=event.author or repo.user(),
        branch=event.branch or branch,
        commit=event.commit or (commit if event.files else None),
        files=dict.fromkeys(path for path, _ in places),
        data=event.data | {"anchors": anchors} if anchors else event.data,
    )
    event, line = prepare(event, parts.redactor)
    repo.make_store()
    parts.log.append([line])
    return event


def anchor(parts: Parts, path: str, span: Span) -> dict[str, Any]:
    """What is stored of some lines of the work tree, to show them and to find them again."""
    from gitmem.capture.agents.privacy import Privacy
    from gitmem.git.anchors import read

    root, (start, end) = parts.repo.root or "", span
    if not (lines := on_disk(parts.repo, path)):
        limit = f"{MAX_FILE_BYTES >> 20} MB"
        raise UsageError(f"{path} has no lines to anchor to: it must be a text file under {limit}")
    if not 1 <= start <= end <= len(lines):
        raise UsageError(f"{path}:{start}-{end} is not a range within its lines 1-{len(lines)}")
    if not (passage := Passage.of(lines, span)):
        raise UsageError(f"{path}:{start}-{end} is blank")
    commit = parts.repo.head()[0]
    committed = read(parts.objects, commit, path) if commit else None
    privacy, text = (
        Privacy(root, parts.config["capture.exclude"]),
        "\n".join(lines[start - 1 : end]),
    )
    private = privacy.covers(path, root) or ".git" in path.lower().split("/")
    quote = "" if private else _masked(parts, privacy.mask(text), lines[: start - 1])
    made = {"path": path, "start": start, "end": end, "quote": quote[:_MAX_QUOTE], "commit": commit}
    found = passage.find(committed or [], span)
    if quote == text:
        made["fingerprint"] = str(passage)
    elif found:  # a fingerprint would let a secret be guessed, so git's copy stands in for it
        made["committed_at"] = list(found)
    return made if found else made | {"uncommitted": True}


def _masked(parts: Parts, text: str, above: list[str]) -> str:
    """Lines from the middle of a key or a private block no longer look like one."""
    before = "\n".join(above).lower()
    marks = (("-----begin ", "-----end "), ("<private>", "</private>"))
    if any(before.rfind(opening) > before.rfind(closing) for opening, closing in marks):
        return ""
    return parts.redactor.text(text)


def _place(parts: Parts, given: str) -> tuple[str, Span | None]:
    """The path from the root, and the lines if any are named. A real file's name is taken whole."""
    if not given.strip() or "\0" in given:
        raise UsageError(f"{given!r} is not a path")
    path, root = parts.path(given) or ".", parts.repo.work_tree
    if not root or os.path.lexists(os.path.join(root, path)):
        return path, None
    if lines := re.fullmatch(_WITH_LINES, path):
        if not os.path.lexists(os.path.join(root, lines[1])):
            raise UsageError(f"there is no file {lines[1]}")
        return lines[1], (int(lines[2]), int(lines[3] or lines[2]))
    name, colon, rest = path.rpartition(":")
    if colon and os.path.isfile(os.path.join(root, name)):
        raise UsageError(f"{rest!r} is not a line or a range; write {name}:A or {name}:A-B")
    warn(f"there is no file {path} here; the name is recorded as given")
    return path, None
