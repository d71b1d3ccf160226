"""`git mem uninstall`."""

from argparse import Namespace

from gitmem.contract.plugin_types import Reply
from gitmem.memory import Memory
from gitmem.operations.declaration import Operation


def _render(notes: list[str], args: Namespace) -> Reply:
    return Reply({"notes": notes}, "\n".join(notes))


OPERATION = Operation(
    "uninstall",
    "take out all that init put in, and keep the memory",
    group="setup",
    call=Memory.uninstall,
    render=_render,
)
