"""Ref tips: what they are, whether they may have moved, and what HEAD's reflog adds."""

import os
import time
import zlib

from gitmem.base import lazy_re as re
from gitmem.base.text import decode_exactly
from gitmem.git.repo import Repo

MAIN_LINES = ("main", "master", "trunk")
MAKES_A_COMMIT = ("commit", "cherry-pick", "revert", "am:")  # how such a reflog entry starts

_NAMESPACES = ("refs/heads", "refs/remotes", "refs/tags")
_REFLOG_DEPTH = 500
_STAMP_VERSION = 2  # of which refs count; a change makes every store compare its tips once more
_BOOKKEEPING = (
    r"refs/(heads|remotes/.+)/"
    r"(entire/(checkpoints/v\d+|sessions|[0-9a-f]{7}(-[0-9a-f]{6})?)|notes/ai)"
)
_LIKE_BOOKKEEPING = ("entire/checkpoints/v*", "entire/sessions", "entire/" + "[0-9a-f]" * 7 + "*")
EVERY_TIP = (
    *(f"--exclude={pattern}" for pattern in _LIKE_BOOKKEEPING), "--branches",
    *(f"--exclude=*/{pattern}" for pattern in _LIKE_BOOKKEEPING), "--remotes", "--tags",
)  # fmt: skip


def stamp(repo: Repo) -> str:
    """A text that changes when a ref or a HEAD does, without starting git.

    Git replaces a ref by renaming, which touches its folder. A second change within the same tick
    of the file system's clock would not show, so a stamp taken that early is empty: unknown.
    """
    paths = [os.path.join(repo.common_dir, name) for name in ("packed-refs", "shallow")]
    for git_dir in git_dirs(repo):
        paths += (os.path.join(git_dir, "HEAD"), os.path.join(git_dir, "reftable"))
    for namespace in _NAMESPACES:
        paths += _folders(os.path.join(repo.common_dir, namespace))
    now, seen = time.time_ns(), []
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            continue
        tick = 20_000_000 if status.st_mtime_ns % 10**9 else 2 * 10**9
        if abs(now - status.st_mtime_ns) < tick:
            return ""
        seen.append((status.st_ino, status.st_mtime_ns, status.st_size))
    text = repr(seen).encode()
    return f"{_STAMP_VERSION}.{zlib.crc32(text):x}.{zlib.adler32(text):x}"


def git_dirs(repo: Repo) -> list[str]:
    """The git folder of each worktree."""
    return [repo.common_dir, *_subfolders(os.path.join(repo.common_dir, "worktrees"))]


def tips(repo: Repo) -> dict[str, str]:
    """Each branch, remote branch, tag and detached HEAD, with the object that it names."""
    return {ref: tip for ref, tip in all_tips(repo).items() if not is_bookkeeping(ref)}


def is_bookkeeping(ref: str) -> bool:
    """Whether Entire or git-ai keeps its own records there, which are not the project's history."""
    return ("/entire/" in ref or "/notes/" in ref) and bool(re.fullmatch(_BOOKKEEPING, ref))


def all_tips(repo: Repo) -> dict[str, str]:
    """As `tips`, with other tools' bookkeeping."""
    form = "--format=%(objectname) %(*objectname) %(refname)"
    listing = repo.git("for-each-ref", form, *_NAMESPACES)
    found = {}
    for line in decode_exactly(listing).split("\n")[:-1]:
        target, peeled, name = line.split(" ", 2)
        found[name] = peeled or target
    for git_dir in git_dirs(repo):
        # A rebase's picks are not history until it ends: it may yet squash them, or be aborted.
        if not any(os.path.isdir(f"{git_dir}/rebase-{way}") for way in ("merge", "apply")):
            commit, branch = Repo(None, git_dir, repo.common_dir).head()
            if commit and not branch:
                found[git_dir] = commit
    return found


def branch_of(ref: str) -> str | None:
    """A remote branch goes by its plain name."""
    if ref.startswith("refs/remotes/"):
        return ref.split("/", 3)[-1]
    return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None


def branches(repo: Repo, tips: dict[str, str]) -> list[tuple[str, str]]:
    """Each branch's name and tip, the main line first."""
    current = repo.head()[1]
    named = []
    for ref, commit in tips.items():
        if (name := branch_of(ref)) and not ref.endswith("/HEAD"):
            remote = ref.startswith("refs/remotes/")
            named.append((name not in MAIN_LINES, name != current, remote, name, commit))
    return [(name, commit) for *_, name, commit in sorted(named)]


def reflog(repo: Repo, depth: int) -> list[tuple[str, int, str]]:
    """HEAD's last moves in this worktree, oldest first: the commit, the time and what was done."""
    listing = repo.text(
        *("log", "--walk-reflogs", f"--max-count={depth}", "--date=unix"),
        *("--no-show-signature", "--format=%H %gd %gs", "HEAD", "--"),
    )
    entries = []
    for line in reversed((listing or "").split("\n")):  # git fails on an unborn branch
        commit, selector, action = [*line.split(" ", 2), "", ""][:3]
        seconds = selector.rpartition("{")[2].rstrip("}")
        if seconds.isdigit():
            entries.append((commit, int(seconds), action))
    return entries


class Moves:
    def __init__(self) -> None:
        self.commits: list[str] = []
        self.amends: list[tuple[str, str]] = []


def moves_since(repo: Repo, seconds: int) -> Moves:
    """The commits made in this worktree since then, by its reflog: hooks may have been skipped."""
    moves, before = Moves(), None
    for commit, when, action in reflog(repo, _REFLOG_DEPTH):
        if when >= seconds:
            if action.startswith(MAKES_A_COMMIT):
                moves.commits.append(commit)
            if action.startswith("commit (amend)") and before:
                moves.amends.append((before, commit))
        before = commit
    return moves


def _subfolders(path: str) -> list[str]:
    try:
        with os.scandir(path) as entries:
            return sorted(entry.path for entry in entries if entry.is_dir())
    except OSError:
        return []


def _folders(path: str) -> list[str]:
    return [path, *(below for child in _subfolders(path) for below in _folders(child))]
