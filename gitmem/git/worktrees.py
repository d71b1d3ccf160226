"""A repository's worktrees and branches, and the files that git tracks."""

import os

from gitmem.base.errors import GitmemError
from gitmem.base.text import decode_exactly
from gitmem.git.repo import Repo


def roots(repo: Repo) -> list[str]:
    """The real path of every worktree, this one first."""
    lines = decode_exactly(repo.git("worktree", "list", "--porcelain")).split("\n")
    listed = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
    here = [repo.root] if repo.root else []
    return list(dict.fromkeys([*here, *map(os.path.realpath, listed)]))


def own_roots(repo: Repo) -> list[str]:
    """As `roots`, without the original's worktrees, which git still lists in a copy."""
    return [root for root in roots(repo) if _belongs(repo, root)]


def _belongs(repo: Repo, root: str) -> bool:
    try:
        found = Repo.find(root)
    except GitmemError:
        return False
    return (found.root, found.common_dir) == (root, repo.common_dir)


def is_untracked(repo: Repo, path: str) -> bool:
    """Whether the user made this file here. Neither a tracked one nor a submodule's is so."""
    return bool(repo.text("ls-files", "--others", "--", path))


def is_tracked(repo: Repo, path: str) -> bool:
    return bool(repo.text("ls-files", "--", path))


def branches(repo: Repo) -> list[str]:
    """The local branches, and those that HEAD's reflog says were merged."""
    listed = repo.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads") or ""
    moves = (repo.text("reflog", "-n", "2000", "--format=%gs") or "").split("\n")
    merged = [move[6:].partition(":")[0] for move in moves if move.startswith("merge ")]
    return [*listed.split(), *merged]
