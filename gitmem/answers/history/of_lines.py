"""`history` of a function, a class or a range of lines."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Literal

from gitmem.answers.history.entries import Read, add_content, entries_of
from gitmem.answers.history.from_memory import events_around
from gitmem.answers.why import place
from gitmem.answers.why.story.walk import Step, follow
from gitmem.answers.why.trace import formatter_commits
from gitmem.base.text import encode_exactly
from gitmem.contract.replies import HistoryReply
from gitmem.git.lineage import Version
from gitmem.git.objects import Objects
from gitmem.index.snapshot import Snapshot
from gitmem.search.rehydrate import NO_ROOM, fit
from gitmem.workspace.workspace import Workspace


def line_history(
    workspace: Workspace,
    snapshot: Snapshot,
    asked: place.Asked,
    content: Literal["none", "patch", "full"],
    limit: int | None,
    skip: int,
    max_bytes: int,
) -> HistoryReply:
    """As `file_history`. A patch, and a version's content, have those lines alone."""
    repo = workspace.repo
    selection = place.select(workspace.objects, asked)
    story = follow(repo, selection, formatter_commits(repo, snapshot))
    steps = story.steps[skip:][:limit]
    places = [(step.commit, step.file.path) for step in steps]
    events = events_around(repo, workspace.redactor, snapshot, places)
    entries = entries_of(repo, list(map(_version, steps)), events)
    for step, entry in zip(steps, entries, strict=True):
        entry["mechanical"] = bool(step.how)
        entry["how"] = step.how
    if content != "none":
        readers = (partial(_read, workspace.objects, step, content) for step in steps)
        add_content(entries, readers, content, max_bytes)
    return {
        "path": selection.path,
        "line": selection.lines[0],
        "end": selection.lines[-1],
        "truncated": any(entry.get("truncated") for entry in entries),
        "total": len(story.steps),
        "more": len(story.steps[skip:]) - len(steps),
        "on_head": True,
        "commits": entries,
        "story_cut": story.cut,
    }


def _version(step: Step) -> Version:
    file = step.file
    old_path = file.old_path if file.old_path not in ("", file.path) else None
    change = "renamed" if old_path else "added" if step.first else "modified"
    return Version(step.commit, file.path, change, None, None, old_path, step.merge)


def _read(objects: Objects, step: Step, content: str, room: int | None) -> Read:
    if room == 0:
        return Read(NO_ROOM)
    return Read(*fit(_patch(step) if content == "patch" else _lines(objects, step), room))


def _lines(objects: Objects, step: Step) -> bytes:
    rows = (objects.read(step.commit, step.file.path) or b"").split(b"\n")
    return b"".join(row + b"\n" for number, row in enumerate(rows, 1) if number in step.lines)


def _patch(step: Step) -> bytes:
    return encode_exactly("".join(f"{row}\n" for row in _hunks(step)))


def _hunks(step: Step) -> Iterator[str]:
    """A unified diff without context."""
    marked = [("-", line) for line in step.removed] + [("+", line) for line in step.added]
    marked.sort(key=lambda pair: pair[1].hunk)
    for hunk, group in groupby(marked, lambda pair: pair[1].hunk):
        rows = list(group)
        old, new = ([line.number for mark, line in rows if mark == side] for side in "-+")
        growth = sum(line.hunk < hunk for line in step.file.added)
        growth -= sum(line.hunk < hunk for line in step.file.removed)
        # An empty side is placed by the line before the hunk.
        if old:
            old_start = old[0]
        else:
            old_start = next(n.number for n in step.file.added if n.hunk == hunk) - growth - 1
        new_start = new[0] if new else old_start + growth - 1
        yield f"@@ -{old_start},{len(old)} +{new_start},{len(new)} @@"
        yield from (mark + line.text for mark, line in rows)
