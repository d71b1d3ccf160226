"""What a run of commits changes as a whole. A range is its last commit and its base."""

from collections.abc import Collection, Mapping

from gitmem.base.text import decode_exactly
from gitmem.git.repo import Repo

_DIFF = ("diff-tree", "--stdin", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")


def commit_times(repo: Repo, commits: Collection[str]) -> dict[str, int]:
    """In seconds and newest first, for those of the commits that this clone has."""
    if not commits:
        return {}
    options = ("--ignore-missing", "--missing=allow-any", "--no-walk", "--timestamp", "--stdin")
    listing = repo.git("rev-list", *options, input="\n".join(commits).encode()).decode()
    return {commit: int(time) for time, commit in map(str.split, listing.splitlines())}


def changed_paths(repo: Repo, bases: Mapping[str, str]) -> dict[str, set[str]]:
    """By last commit. A range that changes nothing is left out."""
    found: dict[str, set[str]] = {}
    paths = set[str]()
    items = iter(decode_exactly(repo.git(*_DIFF, "--raw", "-z", input=_lines(bases))).split("\0"))
    for item in items:
        if item.startswith(":"):
            paths.add(next(items))
        elif item:
            paths = found[item] = set()
    return found


def patch_ids(repo: Repo, bases: Mapping[str, str]) -> dict[str, str]:
    """By last commit: an id that ranges share if they change the same lines in the same way."""
    patches = repo.git(*_DIFF, "-p", "-U0", "--full-index", input=_lines(bases))
    listing = repo.git("patch-id", "--stable", input=patches).decode()
    return {commit: id for id, commit in map(str.split, listing.splitlines())}


def _lines(bases: Mapping[str, str]) -> bytes:
    return "".join(f"{last} {base}\n" for last, base in bases.items()).encode()
