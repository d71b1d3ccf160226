"""Comparing the work tree before and after a command.

Before, each file that differs from HEAD is noted, with a checksum of each of its lines. After, a
line is the command's if the file did not have it then, and git had it nowhere to bring it from.
"""

from __future__ import annotations

import json
import os
import stat
import time
import zlib
from collections import Counter

from gitmem.base.lines import normalized_lines
from gitmem.base.text import decode
from gitmem.capture.agents import shell_edits
from gitmem.capture.agents.shell_edits import Written
from gitmem.capture.agents.shell_edits.effects import Effects
from gitmem.git.work_tree import WorkTree, blob_id

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import TypedDict

    from gitmem.git.repo import Repo
    from gitmem.privacy.files import PrivateFiles

    class Checksums(TypedDict):
        lines: list[int]
        whole: int

    class Before(TypedDict):
        root: str
        nanos: int
        head: str | None
        reflog: int
        stashes: list[str]
        stamps: dict[str, list[int]]  # of the files that differ from HEAD; empty for a deleted one
        lines: dict[str, Checksums]  # of those that could be read


MAX_FILES = 200
MAX_FILE_BYTES = 1 << 20
MAX_NOTED_BYTES = 4 << 20
LONG_S = 30  # while a command runs this long, a person may well save a file
_TICK_NS = 20_000_000  # a file's time comes from a coarser clock
_HOOK_START_NS = 2_000_000_000  # from a command's end until its hook runs, at most
_KEPT_S = 24 * 3600  # a command that was refused never collects its note
_MERGING = (
    "MERGE_HEAD",
    "FETCH_HEAD",
    "CHERRY_PICK_HEAD",
    "REBASE_HEAD",
    "REVERT_HEAD^",
    ":2",
    ":3",
)
_CONFLICT_MARKS = ("<<<<<<< ", "=======", ">>>>>>> ", "||||||| ")


class Watch:
    """Both methods raise TimeoutError past the deadline."""

    def __init__(
        self, repo: Repo, private: PrivateFiles, session: str, command: str, deadline: float
    ) -> None:
        self._repo, self._private, self._command = repo, private, command
        self._root = repo.root or ""
        self._tree = WorkTree(repo, deadline)
        self._note = shell_edits.note_path(repo.store, session, command)
        self._effects = Effects(command)

    def begin(self) -> None:
        self._tidy()
        if not self._effects.writes:
            return
        tree = self._tree
        before: Before = {
            "root": self._root, "nanos": time.time_ns(), "head": self._repo.head()[0],
            "reflog": tree.reflog_size(), "stashes": tree.stashes(), "stamps": {}, "lines": {},
        }  # fmt: skip
        room = MAX_NOTED_BYTES
        for path in sorted(tree.differing(), key=lambda path: not _mentions(self._command, path)):
            tree.check_time()
            before["stamps"][path] = self._stamp(path)
            if room > 0 and not self._private.covers(path, self._root):
                content = self._read(path)
                room -= len(content or b"") + 2000  # opening a file costs as much as that
                if content is not None:
                    before["lines"][path] = _checksums(decode(content))
        self._repo.store.write(self._note, json.dumps(before).encode())

    def end(self, output: str, duration_ms: int | None) -> list[Written] | None:
        """What the command wrote, or None if the work tree was not noted before it."""
        try:
            with open(self._note, "rb") as file:
                os.unlink(self._note)
                before: Before = json.load(file)
        except (FileNotFoundError, ValueError):
            return None
        if before["root"] != self._root:
            return None
        start, now = before["nanos"] - _TICK_NS, time.time_ns()
        if duration_ms is not None:  # the command may have waited long for approval
            start = max(start, now - duration_ms * 1_000_000 - _HOOK_START_NS)
        changed = self._changed(before, start)
        named = [path for path in changed if _mentions(self._command + output, path)]
        paths = named if now - start > LONG_S * 10**9 or len(changed) > MAX_FILES else list(changed)
        texts = self._new_lines(before, paths[:MAX_FILES])
        return [
            Written(path, text, min(max(changed[path], before["nanos"]), now) // 1_000_000)
            for path, text in texts.items()
        ]

    def _changed(self, before: Before, start: int) -> dict[str, int]:
        """The plain files that changed since the start, and when."""
        paths = [*self._tree.differing(), *before["stamps"]]
        if (head := self._repo.head()[0]) and head != before["head"]:
            paths += self._tree.changed_between(before["head"], head)
        changed = {}
        for path in dict.fromkeys(paths):
            self._tree.check_time()
            stamp = self._stamp(path)
            if stamp and stamp != before["stamps"].get(path) and "\n" not in path:
                nanos, _ = stamp
                in_whole_seconds = nanos % 10**9 == 0
                if nanos >= (start - 2 * 10**9 if in_whole_seconds else start):
                    changed[path] = nanos
        return changed

    def _new_lines(self, before: Before, paths: list[str]) -> dict[str, str]:
        read = {path: self._read(path) for path in paths}
        contents = {path: content for path, content in read.items() if content}
        if not contents:
            return {}
        revisions, staged = self._sources(before)
        gone = [path for path in before["lines"] if not self._stamp(path)]
        copied = [path for path in before["lines"] if _mentions(self._command, path)]
        ids = {path: blob_id(content, before["head"] or "") for path, content in contents.items()}
        names = [f"{revision}:{path}" for path in contents for revision in revisions]
        blobs = self._tree.blobs([*names, *ids.values()], MAX_FILE_BYTES)
        texts = {}
        for path, content in contents.items():
            self._tree.check_time()
            versions = [blobs.get(f"{revision}:{path}", b"") for revision in revisions]
            if ids[path] in blobs and not (staged or self._effects.stashes):
                continue  # git has this very file, so it was restored or copied
            if self._private.covers(path, self._root):
                texts[path] = ""
                continue
            unread = before["stamps"].get(path) and path not in before["lines"]
            if unread or not all(map(_is_text, versions)):
                continue
            known = [_checksums(decode(version)) for version in dict.fromkeys(versions) if version]
            known += [
                before["lines"][other] for other in before["lines"].keys() & {path, *gone, *copied}
            ]
            if text := _without(decode(content), known):
                texts[path] = text
        return texts

    def _sources(self, before: Before) -> tuple[list[str], bool]:
        """The revisions that git may have taken lines from, and whether the command staged any."""
        effects, moves = self._effects, self._tree.moves_after(before["reflog"])
        head = self._repo.head()[0]
        if head and head != before["head"] and head not in moves:  # there is no reflog to read
            moves[head] = effects.stages and not effects.brings
        staged = effects.stages or any(moves.values())
        brought = [commit for commit, is_own in moves.items() if not is_own]
        # A name that the command gave may by now lead to the commit that it made.
        made = ("HEAD", "@", self._repo.head()[1]) if any(moves.values()) else ()
        revisions = [
            *filter(None, [before["head"]]), *brought[:1], *brought[-3:], *before["stashes"],
            *_MERGING, *(name for name in effects.revisions if name not in made),
        ]  # fmt: skip
        return (revisions if staged else [*revisions, ":0"]), staged

    def _stamp(self, path: str) -> list[int]:
        """The time of a plain file's last change, which no program can set back, and its size."""
        try:
            status = os.lstat(os.path.join(self._root, path))
        except OSError:
            return []
        return [status.st_ctime_ns, status.st_size] if stat.S_ISREG(status.st_mode) else []

    def _read(self, path: str) -> bytes | None:
        content = (
            self._repo.read_uncommitted(path, MAX_FILE_BYTES + 1) if self._stamp(path) else None
        )
        return content if _is_text(content) else None

    def _tidy(self) -> None:
        """Drop old notes, and any that an earlier try of this command left."""
        for entry in list(os.scandir(self._repo.store.folder(shell_edits.FOLDER))):
            try:
                if entry.path == self._note or time.time() - entry.stat().st_mtime > _KEPT_S:
                    os.unlink(entry.path)
            except FileNotFoundError:
                pass


def _mentions(text: str, path: str) -> bool:
    return os.path.basename(path) in text


def _is_text(content: bytes | None) -> bool:
    """A file that git keeps encrypted or in LFS cannot be compared with the one on disk."""
    if content is None or len(content) > MAX_FILE_BYTES:
        return False
    return b"\0" not in content[:8000] and not content.startswith(b"version https://git-lfs")


def _checksums(text: str) -> Checksums:
    """Layout is left out, since formatting a person's lines is not writing them."""
    lines = normalized_lines(text)
    return {"lines": list(map(zlib.crc32, lines)), "whole": zlib.crc32(b"".join(lines))}


def _without(text: str, known: list[Checksums]) -> str:
    """The lines that the text has more often than any of the known versions."""
    checksums, spare = _checksums(text), Counter[int]()
    for version in known:
        if version["whole"] == checksums["whole"]:
            return ""
        spare |= Counter(version["lines"])
    new = []
    for line, checksum in zip(text.split("\n"), checksums["lines"], strict=True):
        if spare[checksum]:
            spare[checksum] -= 1
        elif checksum and not line.startswith(_CONFLICT_MARKS):
            new.append(line)
    return "\n".join(new)
