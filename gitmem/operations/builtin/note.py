"""`git mem note`."""

from argparse import Namespace

from gitmem.base.event import Event
from gitmem.capture.notes import KINDS
from gitmem.contract.authorship import recording_agent
from gitmem.contract.plugin_types import Reply
from gitmem.memory import Memory
from gitmem.operations.declaration import Argument, Operation


def _render(event: Event, args: Namespace) -> Reply:
    whose = f", as {agent}'s" if (agent := recording_agent(event)) else ""
    return Reply(event, f"Recorded {event.kind} {event.id[:8]}{whose}")


OPERATION = Operation(
    "note",
    "record a note, learning, preference or contract",
    group="record",
    arguments=[
        Argument(
            "text",
            str,
            "what to remember; the first line is its title",
            cli="TEXT...",
            required=True,
        ),
        Argument("kind", str, "what it is (note)", default="note", choices=KINDS),
        Argument(
            "files",
            list,
            "a file or folder that it is about, or lines to anchor it to",
            cli="--file PATH[:A-B]",
        ),
        Argument("tags", list, "a tag", cli="--tag T"),
    ],
    call=Memory.note,
    render=_render,
    front_ends=["cli", "mcp"],
    mcp_help="Record something that will matter later. Its first line is its title. A learning is "
    "a lesson, a preference is how people here like things done, and a contract is the agreed "
    "plan of a task. files are the paths that it is about. It is marked as yours, and is not "
    "shared until a person confirms it.",
)
