"""The lines that an agent writes through its shell.

Where a hook runs before the command, the work tree is compared with how it was then (`watch`).
Otherwise there is only what the command's own text shows (`stated`).
"""

from __future__ import annotations

import os

from gitmem.base.event import event_id

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from gitmem.base.store import Store
    from gitmem.contract.agents import Step

FOLDER = "shell"


class Written:
    """What a command added to a file. `millis` is when, if that is known."""

    def __init__(self, path: str, text: str, millis: int | None = None) -> None:
        self.path, self.text, self.millis = path, text, millis


def note_path(store: Store, session: str, command: str) -> str:
    """Where the state of the work tree waits while a command runs."""
    return os.path.join(store.path(FOLDER), event_id(session, command))


def in_text(step: Step, command: str, folder: str) -> list[Written]:
    """What the text of a command that ran shows it to write."""
    refused = step.get("failed") and step.get("exit") is None
    may_write = "tee " in command or ">" in command.replace("2>", "")
    if refused or step.get("unfinished") or not may_write:
        return []
    from gitmem.capture.agents.shell_edits import stated

    return stated.written(command, folder)
