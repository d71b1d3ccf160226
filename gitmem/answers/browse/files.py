"""What a path names in a commit: a file with its lines, a folder, or nothing."""

from typing import TypedDict

from gitmem.answers.browse.today import Today
from gitmem.answers.why.place import MAX_LINES
from gitmem.base.errors import GitmemError, UsageError
from gitmem.base.text import decode
from gitmem.git import diffs, trees
from gitmem.git.objects import HUGE, Entry, Objects, is_binary
from gitmem.git.repo import Repo
from gitmem.index.snapshot import Snapshot
from gitmem.workspace.workspace import Workspace


class PathContent(TypedDict, total=False):
    kind: str  # file, folder, submodule or absent
    path: str
    commit: str  # the one that it was read in
    is_head: bool
    entries: list[tuple[str, str]]  # of a folder
    near: str | None  # of what is absent: a file of a similar name
    removed_by: str  # if it was read from just before that commit, as the one asked for lacks it
    path_today: str | None
    namesake: str | None
    lines: list[str]
    more: int  # the lines past the limit
    omitted: str  # why a file has no lines


def commit_named(repo: Repo, name: str) -> str:
    if commit := repo.resolve(name) if name else repo.head()[0]:
        return commit
    raise GitmemError(f"git has no commit {name}" if name else "there is no commit yet")


def place(workspace: Workspace, snapshot: Snapshot, path: str, at: str) -> PathContent:
    repo, objects = workspace.repo, workspace.objects
    if "\0" in path:
        raise UsageError(f"{path!r} is not a path")
    path, commit = workspace.path(path), commit_named(repo, at)
    found: PathContent = {"path": path}
    if not (entry := objects.entry(objects.commit(commit), path)):
        if not (last := _last_version(objects, commit, path)):
            return {**found, "kind": "absent", "near": trees.near_name(repo, commit, path)}
        found["removed_by"], commit, entry = last
    found |= {"kind": entry.kind, "commit": commit, "is_head": commit == repo.head()[0]}
    if entry.kind == "folder":
        listed = diffs.listing(repo, entry.id)
        found["entries"] = sorted(listed, key=lambda each: each[1] != "folder")
    elif entry.kind == "file":
        today = Today(workspace, snapshot, commit, path)
        found |= {"path_today": today.path, "namesake": today.namesake()}
        found |= _content(objects, entry.id)
    return found


def lines_of(content: bytes) -> list[str]:
    """As git counts them."""
    rows = decode(content).removesuffix("\n").split("\n") if content else []
    return [row.removesuffix("\r") for row in rows]


def _content(objects: Objects, blob: str) -> PathContent:
    if (size := objects.size(blob)) > HUGE:
        return {"omitted": f"This file has {size:,} bytes, and the page shows {HUGE >> 20} MB."}
    if is_binary(content := objects.blob(blob)):
        return {"omitted": f"This is a binary file of {size:,} bytes."}
    lines = lines_of(content)
    return {"lines": lines[:MAX_LINES], "more": len(lines[MAX_LINES:])}


def _last_version(objects: Objects, commit: str, path: str) -> tuple[str, str, Entry] | None:
    """The commit that removed the path, its parent that had it, and what it named there."""
    if removal := diffs.last_to_touch(objects.repo, commit, path):
        for parent in objects.commit(removal).parents:
            if entry := objects.entry(objects.commit(parent), path):
                return removal, parent, entry
    return None
