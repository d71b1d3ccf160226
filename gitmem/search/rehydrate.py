"""Bring back the files that events name, as they were at the time."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem.base.errors import GitmemError, UsageError
from gitmem.base.event import Event
from gitmem.base.text import decode_exactly
from gitmem.git.objects import SNIFF, Commit, Entry, Missing, Objects, is_binary

if TYPE_CHECKING:
    from gitmem.contract.replies import Content, RehydratedFile

MAX_FILES = 100  # listed for one event; the last of them counts the others in "more_files"
NO_ROOM: Content = {"content": None, "truncated": True, "omitted": "budget"}
_MIN_USEFUL_BYTES = 1024  # of the start of a file
_UNDECODED = "".join(map(chr, range(0xDC80, 0xDD00)))  # what stands for bytes that are not UTF-8
_GENERATED = re.compile(
    r"(^|/)(change(s|log)|history|news|go\.sum)(\.(md|rst|txt))?$"
    r"|[.-]lock(\.json|\.yaml|file)?$|\.min\.\w+$|\.(map|snap|svg)$",
    re.IGNORECASE,
)


class _File(NamedTuple):
    reply: RehydratedFile
    blob: str
    size: int
    hit: int  # the rank of its event
    matches: int  # how many of the query's words its path holds
    bulky: bool


def rehydrate(
    objects: Objects, events: Sequence[Event], max_bytes: int, words: Sequence[str] = ()
) -> list[list[RehydratedFile]]:
    """Each event's files, with at most `max_bytes` of content in all. The best event is first.

    Where "content" is None, "omitted" says why: binary, missing (with a "reason"), budget,
    duplicate (with "same_as"), submodule, folder, or absent (from that commit).
    """
    head = objects.repo.head()[0] if any(not event.commit for event in events) else None
    wanted = [word.casefold() for word in words if word]
    replies, files = [], []
    for hit, event in enumerate(events):
        paths = paths_of(event)
        matches = {path: sum(word in path.casefold() for word in wanted) for path in paths}
        listed = sorted(paths, key=lambda path: -matches[path])[:MAX_FILES]
        found = _locate(objects, event.commit or head, listed)
        for reply, blob in found:
            if blob:
                path, size = reply["path"], reply["size"] or 0
                bulky = not matches[path] and _is_bulky(path, size, max_bytes, len(paths))
                files.append(_File(reply, blob, size, hit, matches[path], bulky))
        if len(paths) > len(listed):
            found[-1][0]["more_files"] = len(paths) - len(listed)
        replies.append([reply for reply, _ in found])
    files.sort(key=lambda file: (file.bulky, file.hit, -file.matches, file.size))
    _fill(objects, files, max_bytes)
    return replies


def file_at(objects: Objects, event: Event, path: str) -> bytes:
    """A file's exact bytes at the event's commit, or just before it if that deleted the file."""
    name = event.commit or objects.repo.head()[0]
    if not name:
        raise GitmemError(f"cannot show {path}: this repository has no commit yet")
    commit = objects.commit(name)
    holder, entry = commit, objects.entry(commit, path)
    if entry is None:
        holder, path, entry = _under_another_name(objects, commit, path)
    if entry.kind != "file":
        raise UsageError(f"{path or '.'} is a {entry.kind} at {commit.id[:12]}, not a file")
    return objects.read(holder.id, path) or b""


def fit(data: bytes, room: int | None, *, whole: bool = True) -> tuple[Content, int]:
    """As much of `data` as fits in `room` bytes, as the keys of a reply, and the bytes it takes.

    `whole` says that the data is not itself the start of something longer.
    """
    part = data[:room]
    cut = not whole or len(part) < len(data)
    text = decode_exactly(part)
    if cut:  # hold back the one to three bytes of a character that the cut split
        text = text[:-3] + text[-3:].rstrip(_UNDECODED)
    content: Content = {"content": text, "truncated": cut}
    try:
        cost = len(text.encode())
    except UnicodeEncodeError:
        part = part if room is None else part[: room // 4 * 3]
        text = base64.b64encode(part).decode("ascii")
        content = {"content": text, "truncated": cut or len(part) < len(data), "encoding": "base64"}
        cost = len(text)
    if data and not text:
        return NO_ROOM.copy(), 0
    return content, cost


def set_content(file: Content, content: Content) -> None:
    file.update(content)


def mark_missing(file: Content, error: Missing) -> None:
    file["omitted"] = "missing"
    file["reason"] = str(error)


def paths_of(event: Event) -> list[str]:
    """The event's files, without the old names of those that it renamed."""
    paths, changes = event.files, event.data.get("changes")
    if isinstance(changes, str) and len(changes) == len(paths) and "R" in changes:
        paths = [path for path, how in zip(paths, changes, strict=True) if how != "O"]
    return list(dict.fromkeys(paths))


def _is_bulky(path: str, size: int, budget: int, siblings: int) -> bool:
    """Whether a file would take more of the budget than it is likely to be worth."""
    if _GENERATED.search(path):
        return size > budget // 8
    return siblings > 1 and size > budget * 3 // 4


def _locate(
    objects: Objects, name: str | None, paths: list[str]
) -> list[tuple[RehydratedFile, str | None]]:
    """A reply with no content yet for each path, and its blob if there is one to read."""
    replies: list[RehydratedFile] = [
        {"path": path, "commit": name, "content": None, "truncated": False, "size": None}
        for path in paths
    ]
    if name and paths:
        try:
            commit = objects.commit(name)
        except Missing as error:
            for reply in replies:
                mark_missing(reply, error)
        else:
            return [(reply, _describe(objects, commit, reply)) for reply in replies]
    else:
        for reply in replies:
            reply["omitted"] = "absent"
    return [(reply, None) for reply in replies]


def _describe(objects: Objects, commit: Commit, reply: RehydratedFile) -> str | None:
    try:
        holder, entry = _at_or_before(objects, commit, reply["path"])
        reply["commit"] = holder.id
        if holder is not commit:
            reply["deleted"] = True
        if entry and entry.kind == "file":
            reply["size"] = objects.size(entry.id)
            return entry.id
        reply["omitted"] = entry.kind if entry else "absent"
    except Missing as error:
        mark_missing(reply, error)
    return None


def _at_or_before(objects: Objects, commit: Commit, path: str) -> tuple[Commit, Entry | None]:
    """The path in this commit or, if the commit deleted that file, in the parent that had it."""
    entry = objects.entry(commit, path)
    if entry is None or entry.kind == "folder":
        for parent in map(objects.commit, commit.parents):
            if (old := objects.entry(parent, path)) and old.kind != "folder":
                return parent, old
    return commit, entry


def _under_another_name(objects: Objects, commit: Commit, path: str) -> tuple[Commit, str, Entry]:
    from gitmem.git.graph import Graph
    from gitmem.git.lineage import Lineage

    head = objects.repo.head()[0]
    graph = Graph(objects.repo, [commit.id, *filter(None, [head])])
    names = [*Lineage(graph, path).other_names(commit.id), path]
    for name in names:
        if (entry := objects.entry(commit, name)) and entry.kind == "file":
            return commit, name, entry
    for name in names:
        holder, entry = _at_or_before(objects, commit, name)
        if entry:
            return holder, name, entry
    raise GitmemError(f"commit {commit.id[:12]} has no file {path}, under that name or another")


def _fill(objects: Objects, files: list[_File], budget: int) -> None:
    """Spend the budget: on whole files first, in order, then on the starts of the others."""
    firsts: dict[str, _File] = {}
    unfinished: list[tuple[_File, int]] = []  # each with the bytes set aside for it
    for file in files:
        if (first := firsts.setdefault(file.blob, file)) is not file and file.size:
            file.reply["omitted"] = "duplicate"
            file.reply["same_as"] = {"path": first.reply["path"], "commit": first.reply["commit"]}
            continue
        data = _text(objects, file, file.size if file.size <= budget else 0)
        if data is None:
            continue
        keys, cost = fit(data, budget, whole=len(data) == file.size)
        if not keys["truncated"]:
            set_content(file.reply, keys)
            budget -= cost
        else:  # set some aside, so that lower hits leave room for the best hit's large file
            kept = budget // 3 if file.hit == 0 and not file.bulky and not unfinished else 0
            unfinished.append((file, kept))
            budget -= kept
    sharers = min(len(unfinished), max(1, budget // _MIN_USEFUL_BYTES))
    for place, (file, kept) in enumerate(unfinished):
        room = kept + (budget // (sharers - place) if place < sharers else 0)
        data = _text(objects, file, room) if room else None
        keys, cost = fit(data, room, whole=len(data) == file.size) if data else (NO_ROOM, 0)
        set_content(file.reply, keys)
        budget += kept - cost
    for file in files:  # a copy of a file that was left out is left out for the same reason
        original = firsts[file.blob].reply
        if "same_as" in file.reply and original["content"] is None:
            del file.reply["same_as"]
            file.reply["truncated"] = original["truncated"]
            file.reply["omitted"] = original["omitted"]


def _text(objects: Objects, file: _File, limit: int) -> bytes | None:
    """At least a file's first `limit` bytes; or None, with the reason put in its reply."""
    try:
        data = objects.blob(file.blob, max(limit, SNIFF))
    except Missing as error:
        mark_missing(file.reply, error)
        return None
    if is_binary(data):
        file.reply["omitted"] = "binary"
        return None
    return data
