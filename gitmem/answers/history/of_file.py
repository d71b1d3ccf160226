"""Every version of a file, with the memory around each."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Literal

from gitmem.answers.history.entries import Read, add_content, entries_of, omitted
from gitmem.base.errors import GitmemError, UsageError
from gitmem.base.event import Event
from gitmem.contract.replies import HistoryReply
from gitmem.git import refs, trees
from gitmem.git.graph import Graph, Untouched
from gitmem.git.lineage import Lineage, Version
from gitmem.git.objects import HUGE, SNIFF, Objects, hunks, is_binary
from gitmem.git.reach import shallow_commits
from gitmem.git.repo import Repo
from gitmem.search.rehydrate import NO_ROOM, fit


def file_history(
    repo: Repo,
    objects: Objects,
    path: str,
    *,
    content: Literal["none", "patch", "full"],
    limit: int | None,
    skip: int,
    max_bytes: int,
    events_at: Callable[[list[tuple[str, str]]], dict[str, list[Event]]],
    untouched: Untouched = lambda _: (),
) -> HistoryReply:
    """The reply of `git mem history`. A `max_bytes` of 0 lifts the cap.

    Its "truncated" says that the budget cut something, and "more" counts the versions past
    `limit`. Where an entry's "patch" or "content" is None, its "omitted" says why: binary,
    missing (with a "reason"), budget, large, submodule or deleted.
    """
    head = repo.head()[0]
    submodule = _kind_now(repo, head, path) == "commit"
    versions, on_head = _versions(repo, head, path, submodule, untouched)
    listed = versions[skip:][:limit]
    events = events_at([(version.commit, version.path) for version in listed])
    entries = entries_of(repo, listed, events)
    if content != "none":
        read = _submodule if submodule else _patch if content == "patch" else _full
        add_content(entries, (partial(read, objects, each) for each in listed), content, max_bytes)
    return {
        "path": path,
        "truncated": any(entry.get("truncated") for entry in entries),
        "total": len(versions),
        "more": len(versions[skip:]) - len(listed),
        "on_head": on_head,
        "commits": entries,
    }


def _kind_now(repo: Repo, head: str | None, path: str) -> str | None:
    """Git's type of what the path names at HEAD. A folder is refused."""
    if "\0" in path:
        raise UsageError(f"{path!r} is not a path")
    kind = trees.kind_of(repo, head, path) if head and path else None
    if kind == "tree" or not path:
        raise _folder(path)
    return kind


def _folder(path: str) -> UsageError:
    return UsageError(
        f"{path or '.'} is a folder, and history takes one file; "
        f"`git mem search file:{path + '/' if path else '*'}` covers a folder"
    )


def _versions(
    repo: Repo, head: str | None, path: str, submodule: bool, untouched: Untouched
) -> tuple[list[Version], bool]:
    """The versions that HEAD reaches, or else those of other branches. True if they are HEAD's."""
    for revisions in ([head] if head else [], refs.EVERY_TIP):
        if revisions:
            graph = Graph(repo, revisions, submodule=submodule, untouched=untouched)
            if versions := Lineage(graph, path).versions():
                return versions, revisions is not refs.EVERY_TIP
            if graph.saw_folder:
                raise _folder(path)
    message = f"no commit has a file {path}"
    if shallow_commits(repo):
        message += " in this shallow clone (`git fetch --unshallow` gets the rest)"
    if head and (near := trees.near_name(repo, head, path)):
        message += f"; did you mean {near}?"
    raise GitmemError(message)


def _submodule(objects: Objects, version: Version, room: int | None) -> Read:
    return Read(omitted("submodule"))


def _full(objects: Objects, version: Version, room: int | None) -> Read:
    if not version.blob:
        return Read(omitted("deleted"))
    if room == 0:
        return Read(NO_ROOM)
    size = objects.size(version.blob)
    data = objects.blob(version.blob, None if room is None else max(room, SNIFF))
    if is_binary(data):
        return Read(omitted("binary"), size=size)
    return Read(*fit(data, room, whole=len(data) == size), size=size)


def _patch(objects: Objects, version: Version, room: int | None) -> Read:
    if version.blob == version.old_blob:
        return Read(*fit(b"", room))
    if room == 0:
        return Read(NO_ROOM)
    limit = None if room is None else HUGE + 1
    old, new = (objects.blob(id, limit) if id else b"" for id in (version.old_blob, version.blob))
    if is_binary(old) or is_binary(new):
        return Read(omitted("binary"))
    if limit in (len(old), len(new)):  # too slow to compare unless the cap is lifted
        return Read(omitted("large", truncated=True))
    return Read(*fit(hunks(old, new), room))
