"""A progress bar on standard error, for work that turns out to be long."""

from __future__ import annotations

import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rich.progress import Progress as Bar

_DELAY = 0.4  # seconds; quick work never loads rich


class Progress:
    def __init__(self) -> None:
        self._due = time.monotonic() + _DELAY
        self._bar: Bar | None = None
        self._doing = ""

    def __call__(self, doing: str, done: int, total: int) -> None:
        if self._bar is None:
            if time.monotonic() < self._due or not sys.stderr.isatty():
                return
            self._bar = _start_bar()
        task = self._bar.task_ids[0]
        if doing != self._doing:
            self._bar.reset(task, description=doing)
            self._doing = doing
        self._bar.update(task, completed=done, total=total or None)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()


def _start_bar() -> Bar:
    from rich.console import Console
    from rich.progress import Progress as Bar

    bar = Bar(console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("")
    bar.start()
    return bar
