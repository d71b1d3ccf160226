"""A branch's own commits, and what they changed."""

from typing import NamedTuple

from gitmem.base.text import decode_exactly
from gitmem.git import refs
from gitmem.git.repo import GitError, Repo

_REFLOG_DEPTH = 2000
_RENAMED = "Branch: renamed refs/heads/"


class Made(NamedTuple):
    commit: str
    seconds: int
    branches: set[str]  # the branch that it was made on, under each name that this has had


def main_lines(repo: Repo, tips: dict[str, str]) -> dict[str, str]:
    """Those of the refs' tips that are a main line: by their name, or as a remote's default."""
    heads = repo.text("for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD") or ""
    names = {*refs.MAIN_LINES, *filter(None, map(refs.branch_of, heads.split()))}
    return {ref: commit for ref, commit in tips.items() if refs.branch_of(ref) in names}


def commits_made(repo: Repo) -> list[Made]:
    """The commits lately made in this worktree, oldest first. The reflog outlives a branch."""
    made, names = [], set[str]()
    for commit, seconds, action in refs.reflog(repo, _REFLOG_DEPTH):
        if action.startswith("checkout: moving from "):
            names = {action.rpartition(" to ")[2]}
        elif action.startswith(_RENAMED):
            names.add(action.rpartition(" to refs/heads/")[2])
        elif action.startswith(refs.MAKES_A_COMMIT):
            made.append(Made(commit, seconds, names))
    return made


def changed_files(repo: Repo, revisions: str) -> list[str] | None:
    """The paths that differ, as in `a...b`. None if git cannot tell."""
    listing = repo.text("diff", "--name-only", "-z", "--no-renames", revisions, "--")
    return None if listing is None else listing.split("\0")[:-1]


def changed_lines(repo: Repo, revisions: str) -> set[str] | None:
    """Each added or removed line with its sign and file, whatever its spacing or place.

    A file with no lines to compare counts as one, by its content. None if git cannot tell.
    """
    options = ("-U0", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")
    try:
        patch = decode_exactly(repo.git("diff", *options, "--full-index", revisions, "--"))
    except GitError:
        return None
    found: set[str] = set()
    for part in ("\n" + patch).split("\ndiff --git ")[1:]:
        header, _, hunks = part.partition("\n@@")
        file = header.partition("\n")[0]
        lines = ["".join(line.split()) for line in hunks.split("\n") if line.startswith(("+", "-"))]
        telling = [line for line in lines if any(map(str.isalnum, line))]
        found.update(f"{file}\n{line}" for line in telling or [header.partition("..")[2][:40]])
    return found
