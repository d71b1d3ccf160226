"""The lines that a question is about: a file, PATH:LINE, PATH:A-B or PATH:NAME."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from gitmem.base.errors import GitmemError, UsageError
from gitmem.base.text import decode_exactly
from gitmem.git import trees
from gitmem.git.objects import HUGE, Objects, is_binary
from gitmem.git.patches import WORK_TREE, FilePatch, Line
from gitmem.git.repo import Repo
from gitmem.workspace.workspace import Workspace

MAX_LINES = 50_000

# Also as compilers print a place (a.py:3:14:), and as forges link to one (a.py#L3-L9).
_NUMBERED = r"(?s)(.+?)(?::|#L)(-?[0-9]{1,12})(?:[-,]L?([0-9]{1,12})|:[0-9]+)?:?"


class Asked(NamedTuple):
    path: str
    line: int | None = None
    end: int | None = None
    name: str | None = None


class Selection(NamedTuple):
    """`commit` is where the file was read: a commit's id, or WORK_TREE."""

    path: str
    commit: str
    text: str
    lines: range
    whole: bool

    def as_new_file(self) -> FilePatch:
        """The patch that adds all of the file, for one that git does not know."""
        added = [Line(number, row, 0) for number, row in enumerate(self.text.split("\n"), 1)]
        return FilePatch("", self.path, [], added)


def parse(workspace: Workspace, place: str) -> Asked:
    """A user's place, with its path as stored. A file with a colon in its name is that file."""

    def exists(name: str) -> bool:
        try:
            return is_file(workspace.repo, workspace.path(name))
        except UsageError:  # outside the repository, which is said below
            return False

    asked = _split(place, exists)
    return asked._replace(path=workspace.path(asked.path))


def _split(place: str, exists: Callable[[str], bool]) -> Asked:
    if "\0" in place or not re.search(":|#L", place) or exists(place):
        return Asked(place)
    path, _, rest = place.rpartition(":")
    if re.fullmatch("[0-9]{1,12}", rest) and exists(path):
        return Asked(path, int(rest))
    if match := re.fullmatch(_NUMBERED, place):
        return Asked(match[1], int(match[2]), int(match[3]) if match[3] else None)
    colons = [at for at, character in enumerate(place[:4096]) if character == ":"][:8]
    at = next((at for at in reversed(colons) if exists(place[:at])), None)
    if at is None:
        return Asked(place)
    return Asked(place[:at], name=place[at + 1 :].lstrip(":").removesuffix("()"))


def is_file(repo: Repo, path: str) -> bool:
    if path and repo.work_tree and os.path.lexists(os.path.join(repo.work_tree, path)):
        return True
    head = repo.head()[0]
    return bool(path and head and trees.kind_of(repo, head, path))


def select(objects: Objects, asked: Asked, at: str | None = None) -> Selection:
    """`at` is a commit to read the file in, in place of the work tree or HEAD."""
    path = _real_path(objects.repo, asked.path)
    commit, content = (at, objects.read(at, path)) if at else _content(objects, path)
    if content is None:
        raise GitmemError(f"{commit[:12]} has no file {path}")
    if is_binary(content):
        raise GitmemError(f"{path} is a binary file; `git mem history` lists its versions")
    text, line, end = decode_exactly(content), asked.line, asked.end
    if asked.name is not None:
        from gitmem.answers.why.names import lines_of

        named = lines_of(objects.repo, path, text, asked.name)
        line, end = named[0], named[-1]
    count = text.count("\n")
    if text and not text.endswith("\n"):
        count += 1
    return Selection(path, commit, text, _lines(path, count, line, end), whole=line is None)


def _real_path(repo: Repo, path: str) -> str:
    """Follow linked folders and refuse submodules, or the file would seem to be uncommitted."""
    if "\0" in path:
        raise UsageError(f"{path!r} is not a path")
    if not (repo.work_tree and "/" in path):
        return path
    folder, name = os.path.split(os.path.join(repo.work_tree, path))
    folder = path = repo.relative(os.path.join(os.path.realpath(folder), name))
    while folder := os.path.dirname(folder):
        if os.path.lexists(os.path.join(repo.work_tree, folder, ".git")):
            raise UsageError(f"{path} belongs to the repository in {folder}; ask there")
    return path


def _content(objects: Objects, path: str) -> tuple[str, bytes]:
    """Where the file was read, and its bytes: the work tree or, if it is not there, HEAD."""
    root, head = objects.repo.work_tree, objects.repo.head()[0]
    full = os.path.join(root, path) if root else ""
    if os.path.islink(full):
        return WORK_TREE, os.fsencode(os.readlink(full))
    if os.path.isfile(full):
        if os.path.getsize(full) > 8 * HUGE:
            raise GitmemError(f"{path} is larger than {8 * HUGE >> 20} MB, the most that why reads")
        with open(full, "rb") as file:
            return WORK_TREE, file.read()
    if os.path.isdir(full) or not path:
        raise UsageError(f"{path or '.'} is a folder, and why takes one file")
    if head and (content := objects.read(head, path)) is not None:
        return head, content
    near = head and trees.near_name(objects.repo, head, path)
    raise GitmemError(f"there is no file {path}" + (f"; did you mean {near}?" if near else ""))


def _lines(path: str, count: int, line: int | None, end: int | None) -> range:
    for number in (line, end):
        if number is not None and not (isinstance(number, int) and number >= 1):
            raise UsageError(f"{number!r} is not a line of {path}: lines count from 1")
    if line is None and end is not None:
        raise UsageError(f"the range of {path} ends at {end}, but has no first line")
    first, last = line or 1, end or line or count
    asked = f"line {first}" if first == last else f"the range {first}-{last}"
    if line and last < first:
        raise UsageError(f"{asked} of {path} ends before it starts")
    if last > count:
        has = "1 line" if count == 1 else f"{count:,} lines"
        raise UsageError(f"{asked} is past the end of {path}, which has {has}")
    if last - first >= MAX_LINES:
        raise UsageError(f"why takes {MAX_LINES:,} lines at a time; give a shorter range of {path}")
    return range(first, last + 1)
