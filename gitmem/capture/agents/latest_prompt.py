"""Where a conversation's latest prompt is stored, for one that moves between repositories.

Each repository that the conversation is in gets a mark, which holds none of the prompt's words.
"""

from __future__ import annotations

import os
import time

from gitmem.base import lean_json
from gitmem.base.errors import GitmemError
from gitmem.base.event import event_id, from_line, id_of_line
from gitmem.capture.agents import edit_trees
from gitmem.git.repo import Repo
from gitmem.log.log import Log

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from gitmem.base.event import Event

_PROJECT_VARIABLES = ("CLAUDE_PROJECT_DIR", "CURSOR_PROJECT_DIR")


class Mark:
    """`seq` is a number in the log, at or before the prompt's."""

    def __init__(self, nanos: int, root: str, store: str, id: str, seq: int) -> None:
        self.nanos, self.root, self.store, self.id, self.seq = nanos, root, store, id, seq

    def read(self) -> tuple[Event, Repo] | None:
        """None if the prompt was forgotten, or its repository is gone."""
        try:
            repo = Repo.find(self.root)
            for seq, line in Log(repo.store).read(self.seq):
                if id_of_line(line) == self.id:
                    return from_line(line), repo
                if seq > self.seq + 100:
                    break
        except (GitmemError, OSError):
            pass
        return None


def note(repo: Repo, others: list[Repo], session: str, id: str, seq: int) -> None:
    mark = [time.time_ns(), repo.root or repo.git_dir, repo.store.root, id, seq]
    for store in (one.store for one in [repo, *others]):
        store.folder("sessions")
        store.write(store.path("sessions", _name(session)), lean_json.dumps(mark).encode())


def find(repos: list[Repo], session: str) -> Mark | None:
    marks = []
    for repo in repos:
        try:
            with open(repo.store.path("sessions", _name(session)), "rb") as file:
                marks.append(Mark(*lean_json.loads(file.read())))
        except (OSError, ValueError, TypeError):
            continue
    return max(marks, key=lambda mark: mark.nanos, default=None)


def other_repos(repo: Repo) -> list[Repo]:
    """The repositories with a memory that the agent was started in, if it has left them."""
    found = []
    for folder in {os.environ.get(name) or "." for name in _PROJECT_VARIABLES}:
        try:
            tree = edit_trees.holding(os.path.join(folder, "file"), repo.root or "")
            other = Repo.find(tree) if tree and tree != repo.root else repo
        except (GitmemError, OSError):
            continue
        if other.common_dir != repo.common_dir and os.path.isdir(other.store.path("hooks")):
            found.append(other)
    return found


def _name(session: str) -> str:
    return event_id(session) + ".prompt"
