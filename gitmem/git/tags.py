"""The tags that name commits."""

from collections.abc import Container
from typing import NamedTuple

from gitmem.base.text import decode_exactly
from gitmem.git.repo import Repo

_FORMAT = "%(refname:strip=2) %(objectname) %(committerdate:unix) %(*objectname) "
_FORMAT += "%(*committerdate:unix) %(*objecttype)"


class Tag(NamedTuple):
    name: str
    commit: str
    time: int  # the commit's, in seconds: a tag can be added years later


def read(repo: Repo) -> list[Tag]:
    found = []
    listing = repo.git("for-each-ref", f"--format={_FORMAT}", "refs/tags")
    for line in decode_exactly(listing).split("\n")[:-1]:
        name, target, time, peeled, peeled_time, peeled_type = line.split(" ")
        if peeled_type == "tag":  # a tag of a tag, which older gits peel only once
            inner = repo.text("rev-list", "--no-walk", "--timestamp", peeled, "--") or ""
            peeled_time, _, peeled = inner.partition(" ")
        if (seconds := peeled_time or time).isdigit():  # a blob or a tree has no date
            found.append(Tag(name, peeled or target, int(seconds)))
    return found


def reached_by_head(repo: Repo) -> set[str]:
    return set((repo.text("tag", "--no-column", "--merged", "HEAD") or "").split("\n"))


def spelled(name: str, names: Container[str]) -> str | None:
    """The tag that a person means, who may have added or left out a version's `v`."""
    return next(
        (each for each in (name, f"v{name}", name.removeprefix("v")) if each in names), None
    )


def find(repo: Repo, name: str) -> Tag | None:
    by_name = {tag.name: tag for tag in read(repo)}
    return by_name.get(spelled(name, by_name) or "")
