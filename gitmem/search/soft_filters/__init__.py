"""Built-in filters whose names are also everyday text, as in a pasted `code:137`.

With a value that is not valid for it, such a term stays text. A plugin's filter of the same name
takes its place. Each is the function of its name in a module here, which is loaded when a query
uses it: `name(value, context)` gives a condition, or None for a value that is not valid.
"""

from __future__ import annotations

import importlib

from gitmem.base.lean_typing import NamedTuple
from gitmem.index.snapshot import Snapshot
from gitmem.vql.conditions import Condition
from gitmem.workspace.workspace import Workspace


class SoftFilter(NamedTuple):
    module: str
    help: str


FILTERS: dict[str, SoftFilter] = {
    "added": SoftFilter("changes", "commits in which a file gained this whole name"),
    "removed": SoftFilter("changes", "commits in which a file lost this whole name"),
    "code": SoftFilter("changes", "commits with a changed line that holds this whole name"),
    "release": SoftFilter("shipped", "commits first shipped in a tag, or between two, as in A..B"),
    "pr": SoftFilter("shipped", "the commits of a pull or merge request, by its number"),
    "by": SoftFilter("trust", "who recorded it: agent or person"),
    "status": SoftFilter("trust", "retired, for what was taken out of use; or all"),
}


class Context:
    """What a filter works with. It adds to `hints` what the person asking should know."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot, now: int) -> None:
        self.workspace, self.snapshot, self.now = workspace, snapshot, now
        self.hints: list[str] = []
        self.cacheable = True  # false if the answer may change while the log and refs do not


def condition(name: str, value: str, context: Context) -> Condition | None:
    module = importlib.import_module(f"{__name__}.{FILTERS[name].module}")
    found: Condition | None = getattr(module, name)(value, context)
    return found
