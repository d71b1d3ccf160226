"""`git mem index`."""

from argparse import Namespace

from gitmem.contract.plugin_types import Reply
from gitmem.display.render import counted
from gitmem.memory import Memory
from gitmem.operations.declaration import Operation


def _render(events: int, args: Namespace) -> Reply:
    return Reply({"events": events}, f"Rebuilt the index: {counted(events, 'event')}")


OPERATION = Operation(
    "index",
    "rebuild the index, and read in all commits' changes",
    group="upkeep",
    call=Memory.index,
    render=_render,
)
