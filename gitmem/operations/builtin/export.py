"""`git mem export`."""

from argparse import Namespace
from collections.abc import Iterator

from gitmem.base.event import Event
from gitmem.contract.plugin_types import Reply
from gitmem.display import terminal
from gitmem.memory import Memory
from gitmem.operations.declaration import Operation


def _render(events: Iterator[Event], args: Namespace) -> Reply:
    if args.json:
        return Reply({"events": list(events)}, "")
    for event in events:
        terminal.write_json(event)
    return Reply(None, "")


OPERATION = Operation(
    "export",
    "print every event as JSON Lines",
    group="share",
    call=Memory.export,
    render=_render,
)
