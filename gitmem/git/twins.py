"""Commits that a rewrite of history made anew, while the old tags stayed on the originals."""

from collections.abc import Collection, Iterator

from gitmem.git.repo import Repo


def originals(
    repo: Repo, older: Collection[str], newest: str, done: Collection[str]
) -> Iterator[tuple[str, list[str]]]:
    """Commits that `newest` reaches and `done` does not, with their twins that only `older` reach.

    Twins have the same subject and the same two dates. A filter of history keeps these, whatever
    it does to files and names, while a cherry-pick has a new date.
    """
    left: dict[bytes, list[str]] = {}
    for commit, mark in _marked(repo, older, [newest]):
        left.setdefault(mark, []).append(commit)
    if left:
        earliest = min(int(mark.split()[0]) for mark in left)
        for commit, mark in _marked(repo, [newest], done, f"--max-age={earliest}"):
            if mark in left:
                yield commit, left[mark]


def _marked(
    repo: Repo, include: Collection[str], exclude: Collection[str], *more: str
) -> Iterator[tuple[str, bytes]]:
    revisions = "".join([*(f"{tip}\n" for tip in include), *(f"^{tip}\n" for tip in exclude)])
    options = ("--ignore-missing", "--format=0%ct %at %s", *more, "--stdin")
    rows = repo.git("rev-list", *options, input=revisions.encode()).split(b"\n")
    for header, mark in zip(rows[::2], rows[1::2], strict=False):
        yield header.decode().removeprefix("commit "), mark
