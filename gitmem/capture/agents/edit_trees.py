"""Which work tree holds a file that an agent edited."""

from __future__ import annotations

import os

from gitmem.base.errors import GitmemError
from gitmem.capture.agents import shell_edits, tools
from gitmem.capture.agents.values import string
from gitmem.git.repo import Repo

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable

    from gitmem.contract.agents import Call, Step


def holding(path: str, root: str) -> str | None:
    """The innermost work tree around a file. `root` counts as one, even if it is gone."""
    try:
        folder = os.path.realpath(os.path.dirname(path))
    except ValueError:  # no file has such a name
        return None
    while folder != root and not os.path.lexists(os.path.join(folder, ".git")):
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent
    return folder


def outside(
    step: Step, root: str, tree_of: Callable[[str, str], str | None] = holding
) -> dict[int, str]:
    """The other work trees that a step edited, by each file's place among those that it names."""
    tool, input = string(step, "tool"), step.get("input")
    if step["kind"] != "tool" or tools.is_own(tool, input):
        return {}
    folder = os.path.join(root, string(step, "cwd"))
    if changes := tools.changes(tool, input):
        paths = [] if step.get("failed") else [os.path.join(folder, name) for name in changes]
    else:
        paths = [one.path for one in stated(step, folder)]
    found = (tree_of(path, root) for path in paths)
    return {place: tree for place, tree in enumerate(found) if tree and tree != root}


def about_to_change(repo: Repo, call: Call) -> Repo:
    """The worktree of this repository that holds all of a coming edit; or else `repo` itself."""
    if not (repo.root and (before := call.get("before"))):
        return repo
    folder = os.path.join(repo.root, string(call, "cwd"))
    names = tools.changes(before["tool"], before["input"])
    trees = {holding(os.path.join(folder, name), repo.root) for name in names}
    if len(trees) != 1 or (tree := trees.pop()) in (None, repo.root):
        return repo
    try:
        other = Repo.find(tree)
    except (GitmemError, OSError):
        return repo
    return other if other.common_dir == repo.common_dir else repo


def stated(step: Step, folder: str) -> list[shell_edits.Written]:
    """Other work trees are not watched, so only a command's own text shows what it wrote there."""
    input = step.get("input")
    command = tools.command(string(step, "tool"), input)
    return shell_edits.in_text(step, command, os.path.join(folder, tools.folder(input)))
