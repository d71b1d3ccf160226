"""The changed lines of many commits, read as a stream, in a clone that may lack some objects."""

import os
import re
import subprocess
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NamedTuple

from gitmem.base.text import decode_exactly
from gitmem.git.patches import FORMAT, MANY_DIFFS, NO_HEADINGS, path_in_header
from gitmem.git.repo import GitError, Repo

MAX_LINES = 200_000  # of one commit
MAX_BYTES = 20_000_000  # of one commit's diff; a file over this size counts as binary

_SETTINGS = ("-c", f"core.bigFileThreshold={MAX_BYTES}", *NO_HEADINGS)
_DIFF = ("diff-tree", "--stdin", "--always", "--root", "-r", "--ignore-submodules")
_PATCH = (*FORMAT, "--format=commit %H", "--encoding=UTF-8")
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "", **MANY_DIFFS}  # an older git ignores GIT_NO_LAZY_FETCH
_MAX_FAILURES = 20  # in one call; a clone without trees fails at every commit
_SECTION = re.compile(rb"\n(?=diff --git |commit )")
_NAMES = re.compile(r"\n--- ([^\n]+)\n\+\+\+ ([^\n]+)")
_SIDES = {"+": re.compile(r"\n\+(.*)"), "-": re.compile(r"\n-(.*)")}
_RUNS = {"+": re.compile(r"\n\+.*+(?:\n\+.*+)*+"), "-": re.compile(r"\n-.*+(?:\n-.*+)*+")}
_HUNK = {"+": re.compile(r"\n@@ \S+ \+(\d+),?(\d*)"), "-": re.compile(r"\n@@ -(\d+),?(\d*)")}


class FileChange(NamedTuple):
    """`path` is the old one for a deleted file. A `sign` is + for added lines, - for removed."""

    path: str
    hunks: str

    def lines(self, sign: str) -> list[str]:
        return _SIDES[sign].findall(self.hunks)

    def text(self, sign: str) -> str:
        """The same lines, joined."""
        return "".join(_RUNS[sign].findall(self.hunks)).replace("\n" + sign, "\n")[1:]

    def numbers(self, sign: str) -> Iterator[int]:
        """Of added lines in the new file, or of removed ones in the old."""
        for start, count in _HUNK[sign].findall(self.hunks):
            yield from range(int(start), int(start) + int(count or 1))


class Changes:
    """One commit's. A merge has none. `cut` says that files past the limits were left out."""

    def __init__(self, commit: str, *, readable: bool = True) -> None:
        self.commit, self.readable = commit, readable
        self.files: list[FileChange] = []
        self.cut = False
        self._lines = self._bytes = 0
        self._last_heading = ""

    def take(self, raw: bytes, wanted: Callable[[str], bool]) -> None:
        section = decode_exactly(raw)
        if not (names := _NAMES.search(section)):  # binary, or only a mode or a name changed
            return
        paths = [path for name in names.groups() if (path := path_in_header(name))]
        if not all(map(wanted, paths)):
            return
        hunks = section[names.end() :]
        lines = hunks.count("\n+") + hunks.count("\n-")
        if self._lines + lines > MAX_LINES or self._bytes + len(raw) >= MAX_BYTES:
            self.cut = True
            return
        self._lines += lines
        self._bytes += len(raw)
        heading = section[: section.index("\n")]
        if heading == self._last_heading:  # a file that became a link is printed as two
            hunks = self.files.pop().hunks + hunks
        self._last_heading = heading
        self.files.append(FileChange(paths[-1], hunks))


def read(
    repo: Repo, commits: Sequence[str], wanted: Callable[[str], bool]
) -> Generator[Changes, None, None]:
    """Each commit's changes to the paths that are `wanted`. Nothing is fetched."""
    rest = dict.fromkeys(commits)
    for failures in range(_MAX_FAILURES):
        try:
            with closing(_stream(repo, list(rest), wanted)) as stream:
                for changes in stream:
                    del rest[changes.commit]
                    yield changes
            break
        except GitError:
            suspects = list(rest)[:1] if failures else _lacking_blobs(repo, list(rest))
        for commit in suspects:
            del rest[commit]
            yield _alone(repo, commit, wanted) if failures else Changes(commit, readable=False)
    for commit in rest:
        yield Changes(commit, readable=False)


def _alone(repo: Repo, commit: str, wanted: Callable[[str], bool]) -> Changes:
    try:
        found = list(_stream(repo, [commit], wanted))
    except GitError:
        found = []
    return found[0] if found else Changes(commit, readable=False)


def _stream(
    repo: Repo, commits: Sequence[str], wanted: Callable[[str], bool]
) -> Generator[Changes, None, None]:
    """A commit is given only once git has gone past it, so none is given in part."""
    current = None
    with _running(repo, (*_SETTINGS, *_DIFF, *_PATCH), commits) as process:
        for section in _sections(process):
            if section.startswith(b"commit "):
                if current:
                    yield current
                current = Changes(section.split()[1].decode())
            elif current:
                current.take(section, wanted)
        if process.wait():
            raise GitError("git cannot read a commit's changes")
    if current:
        yield current


def _sections(process: subprocess.Popen[bytes]) -> Iterator[bytes]:
    """Each commit's heading and each file's diff. What a diff has past `MAX_BYTES` is dropped."""
    assert process.stdout
    begun, tail = bytearray(), b""
    while chunk := os.read(process.stdout.fileno(), 1 << 18):
        *ended, last = _SECTION.split(tail + chunk)
        for section in ended:
            yield bytes(begun) + section if begun else section
            begun.clear()
        tail = last[-16:]  # it may hold the start of the next heading
        if len(begun) < MAX_BYTES:
            begun += last[:-16]
    yield bytes(begun) + tail


def _lacking_blobs(repo: Repo, commits: Sequence[str]) -> list[str]:
    """The commits that change a file whose content is not in this clone."""
    needs: dict[bytes, list[str]] = {}
    with _running(repo, (*_DIFF, "--raw", "--no-renames", "--no-abbrev"), commits) as process:
        for row in process.stdout or ():
            if not row.startswith(b":"):
                commit = row.strip().decode()
                continue
            for blob in row.split(maxsplit=4)[2:4]:
                if blob.strip(b"0"):
                    needs.setdefault(blob, []).append(commit)
    listing = ("cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)")
    with _running(repo, listing, ()) as process:
        for row in process.stdout or ():
            needs.pop(row.strip(), None)
    return list({commit for users in needs.values() for commit in users})


@contextmanager
def _running(
    repo: Repo, command: Sequence[str], commits: Sequence[str]
) -> Iterator[subprocess.Popen[bytes]]:
    import threading

    source, sink = os.pipe()

    def feed() -> None:
        try:
            with open(sink, "wb") as pipe:
                pipe.write("".join(f"{commit}\n" for commit in commits).encode())
        except BrokenPipeError:  # git has ended, and its status says why
            pass

    threading.Thread(target=feed, daemon=True).start()
    try:
        process = repo.spawn(*command, env=_ENVIRONMENT, stdin=source, stderr=subprocess.DEVNULL)
    finally:
        os.close(source)
    with process:
        try:
            yield process
        finally:
            process.kill()
