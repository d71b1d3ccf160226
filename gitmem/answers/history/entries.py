"""The entries of a history, and their content within a byte budget."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from gitmem.base import times
from gitmem.base.event import Event
from gitmem.contract.replies import Content, HistoryEntry
from gitmem.git import commits
from gitmem.git.lineage import Version
from gitmem.git.objects import Missing
from gitmem.git.reach import shallow_commits
from gitmem.git.repo import Repo
from gitmem.search.rehydrate import mark_missing


class Read(NamedTuple):
    content: Content
    cost: int = 0  # bytes of the budget
    size: int | None = None  # of the whole file


def entries_of(
    repo: Repo, versions: list[Version], events: dict[str, list[Event]]
) -> list[HistoryEntry]:
    headers = commits.headers(repo, [version.commit for version in versions])
    cut_off = shallow_commits(repo)
    entries = []
    for version, commit in zip(versions, headers, strict=True):
        entry: HistoryEntry = {
            "commit": version.commit,
            "time": times.to_iso(commit.time * 1000),
            "title": commit.subject,
            "author": commit.author,
            "path": version.path,
            "change": version.change,
            "events": events.get(version.commit, []),
        }
        if version.old_path:
            entry["old_path"] = version.old_path
        if version.merge:
            entry["merge"] = True
        if version.commit in cut_off:
            entry["shallow"] = True
        entries.append(entry)
    return entries


def add_content(
    entries: list[HistoryEntry],
    readers: Iterable[Callable[[int | None], Read]],
    content: Literal["patch", "full"],
    max_bytes: int,
) -> None:
    """Spend the budget from the newest on, so that `skip` can go on from where it ran out.

    Each entry's reader is given the bytes that are left, or None if there is no cap.
    """
    room = max_bytes or None
    for entry, read in zip(entries, readers, strict=True):
        try:
            found, cost, size = read(room)
        except Missing as error:
            found, cost, size = Read(omitted("missing"))
            mark_missing(found, error)
        if room is not None:
            ran_out = found["truncated"] and found.get("omitted") != "large"
            room = 0 if ran_out else room - cost
        entry["patch" if content == "patch" else "content"] = found["content"]
        entry["truncated"] = found["truncated"]
        for optional in ("encoding", "omitted", "reason"):
            if optional in found:
                entry[optional] = found[optional]
        if size is not None:
            entry["size"] = size


def omitted(why: str, *, truncated: bool = False) -> Content:
    return {"content": None, "truncated": truncated, "omitted": why}
