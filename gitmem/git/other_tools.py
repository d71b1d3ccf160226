"""The refs in which Entire and git-ai keep their records, and reading them."""

import re
from collections.abc import Collection
from typing import NamedTuple

from gitmem.base.text import decode, decode_exactly
from gitmem.git.repo import Repo

_CHECKPOINT_BRANCH = re.compile(r"refs/(heads|remotes/.+)/entire/(checkpoints/v1|sessions)")


class Blob(NamedTuple):
    id: str
    size: int | None  # None if this clone lacks it


class Stamp(NamedTuple):
    author: str
    seconds: int


def refs_under(repo: Repo, *prefixes: str) -> dict[str, str]:
    """The refs that name commits, with those commits."""
    listing = repo.git("for-each-ref", "--format=%(objecttype) %(objectname) %(refname)", *prefixes)
    rows = (line.split(" ", 2) for line in decode_exactly(listing).split("\n")[:-1])
    return {name: target for type, target, name in rows if type == "commit"}


def checkpoint_refs(repo: Repo) -> dict[str, str]:
    """Entire's branches of checkpoints, and its refs of one checkpoint each."""
    branches = refs_under(repo, "refs/heads/entire", "refs/remotes")
    found = {name: tip for name, tip in branches.items() if _CHECKPOINT_BRANCH.fullmatch(name)}
    return found | refs_under(repo, "refs/entire/checkpoints")


def note_refs(repo: Repo) -> dict[str, str]:
    """git-ai's notes, and its copies of each remote's."""
    return refs_under(repo, "refs/notes/ai", "refs/notes/ai-remote")


def files(repo: Repo, commit: str) -> dict[str, Blob]:
    """A commit's plain files. Nothing is fetched for a partial clone."""
    ids = {}
    for row in decode_exactly(repo.git("ls-tree", "-rz", "--full-tree", commit)).split("\0")[:-1]:
        about, _, path = row.partition("\t")
        if about.startswith("100"):
            ids[path] = about.split()[2]
    options = ("--objects", "--no-object-names", "--no-walk", "--missing=allow-any")
    here = set(repo.git("rev-list", *options, commit, "--").decode().split())
    wanted = "".join(f"{id}\n" for id in here.intersection(ids.values())).encode()
    listing = repo.git("cat-file", "--batch-check=%(objectname) %(objectsize)", input=wanted)
    sizes = {id: int(size) for id, size in map(str.split, listing.decode().splitlines())}
    return {path: Blob(id, sizes.get(id)) for path, id in ids.items()}


def first_writers(repo: Repo, commit: str) -> dict[str, Stamp]:
    """Who first added each file that this commit or its ancestors had, and when."""
    options = ("-z", "--no-renames", "--diff-filter=A", "--name-only", "--root", "--date-order")
    form = ("--no-show-signature", "--format=%x01%at %aN <%aE>")
    found: dict[str, Stamp] = {}
    stamp = Stamp("", 0)
    for field in repo.git("log", *options, *form, commit, "--").split(b"\0"):
        if field.startswith(b"\x01"):
            stamp = _stamp(decode(field[1:]))
        elif field:
            found[decode_exactly(field).lstrip("\n")] = stamp
    return found


def stamps(repo: Repo, commits: Collection[str]) -> dict[str, Stamp]:
    """The author and author's time of each commit. All must be in this clone."""
    if not commits:
        return {}
    options = ("--no-walk", "--stdin", "--no-show-signature", "--format=%H %at %aN <%aE>")
    listing = decode(repo.git("log", *options, input="\n".join(commits).encode()))
    rows = (line.partition(" ") for line in listing.split("\n")[:-1])
    return {commit: _stamp(rest) for commit, _, rest in rows}


def _stamp(text: str) -> Stamp:
    seconds, _, author = text.partition(" ")
    return Stamp(author[:1000], int(seconds) if seconds.isdecimal() else 0)
