"""What runs before a push: it prints what is leaving, and never fails or holds the push."""

from __future__ import annotations

import os
import sys
import threading
from typing import NamedTuple

from gitmem.base.config import Config
from gitmem.base.text import decode
from gitmem.capture.worker import wake_worker
from gitmem.git.repo import Repo
from gitmem.log import error_log
from gitmem.team import auto

DEADLINE = 2.0  # seconds
MAX_LINES = 15

_MAX_REFS_NAMED = 3


class Update(NamedTuple):
    """A line of git's input, without the local ref. An id of zeros stands for no object."""

    new: str
    ref: str
    old: str


def main(arguments: list[str]) -> None:
    repo = Repo.find()
    lines = decode(sys.stdin.buffer.read()).split("\n")
    error_log.keep_warnings(repo.store, "pre-push")
    timer = threading.Timer(DEADLINE, _leave, [repo])
    timer.start()
    try:
        remote = _remote_name(arguments[1:])
        auto.at_push(repo, remote)
        updates = _updates(lines)
        if updates and Config(repo.root, repo.store.root)["summary.on_push"]:
            _announce(repo, remote, updates)
    except BaseException as error:  # a panic in tantivy is no Exception
        if not isinstance(error, KeyboardInterrupt | BrokenPipeError):
            error_log.record(repo.store, "pre-push", error)
    _leave(repo)


def _leave(repo: Repo) -> None:
    """Hand what is left to the worker, and exit at once. The store survives a stop at any point."""
    try:
        wake_worker(repo)
    except OSError as error:
        error_log.record(repo.store, "pre-push", error)
    finally:
        os._exit(0)


def _updates(lines: list[str]) -> list[Update]:
    """The refs that receive commits, apart from those of notes and of the memory."""
    fields = (line.rstrip("\r").rsplit(" ", 3)[1:] for line in lines)
    updates = (Update(*found) for found in fields if len(found) == len(Update._fields))
    aside = ("refs/notes/", "refs/gitmem/")
    return [
        update for update in updates if update.new.strip("0") and not update.ref.startswith(aside)
    ]


def _remote_name(arguments: list[str]) -> str:
    """Empty for a push to an address, which may hold a password and so goes no further."""
    name, url = [*arguments, "", ""][:2]
    return "" if name == url or ":" in name else name


def _announce(repo: Repo, remote: str, updates: list[Update]) -> None:
    from gitmem.answers.summary import of_commits
    from gitmem.display import render, summaries, terminal
    from gitmem.git.reach import unpushed
    from gitmem.memory import Memory
    from gitmem.workspace.workspace import Workspace

    there = [update.old for update in updates if update.old.strip("0")]
    if not (commits := unpushed(repo, [update.new for update in updates], there, remote)):
        return
    with Memory(workspace := Workspace(repo)), workspace.current() as snapshot:
        found = of_commits(workspace, snapshot, commits)
    if found["sections"]:
        heading = f"gitmem: {render.counted(len(commits), 'commit')} to {_where(remote, updates)}"
        shown = summaries.text(terminal.Style(), heading, found, MAX_LINES)
        terminal.write("\n".join(shown) + "\n")
        sys.stdout.flush()


def _where(remote: str, updates: list[Update]) -> str:
    names = [u.ref.removeprefix("refs/heads/").replace("refs/tags/", "tag ", 1) for u in updates]
    more = len(names) - _MAX_REFS_NAMED
    refs = ", ".join(names[:_MAX_REFS_NAMED])
    if more > 0:
        refs += f" and {more:,} more"
    return f"{refs} on {remote}" if remote else refs
