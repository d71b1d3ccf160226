"""`git mem confirm`."""

from argparse import Namespace

from gitmem.base.event import Event
from gitmem.contract.authorship import is_proposal
from gitmem.contract.plugin_types import Reply
from gitmem.memory import Memory
from gitmem.operations.declaration import Argument, Operation


def _render(event: Event, args: Namespace) -> Reply:
    if is_proposal(event):
        return Reply(event, event.title, hints=["only a person confirms it, in `git mem review`"])
    places = ["{path}:{start}-{end}".format_map(anchor) for anchor in event.data.get("anchors", ())]
    return Reply(event, event.title + (f", anchored to {', '.join(places)}" if places else ""))


OPERATION = Operation(
    "confirm",
    "say that a memory still holds",
    group="correct",
    arguments=[Argument("id", str, "the memory that still holds", cli="ID", required=True)],
    call=Memory.confirm,
    render=_render,
    front_ends=["cli", "mcp"],
    mcp_help="Say that a memory still holds, once you have checked it against the code. "
    "For what an agent recorded or what was inferred, this is only a proposal.",
)
