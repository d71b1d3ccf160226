"""What a front end must know to offer an operation."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from gitmem.base.lean_typing import TypeVar
from gitmem.contract.plugin_types import Reply
from gitmem.memory import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from typing import Literal

    FrontEnd = Literal["cli", "mcp", "http"]
    Group = Literal["find", "work", "record", "correct", "share", "connect", "setup", "upkeep"]

Answer = TypeVar("Answer")

EVERYWHERE: tuple[FrontEnd, ...] = ("cli", "mcp", "http")
CLI: tuple[FrontEnd, ...] = ("cli",)
SERVERS: tuple[FrontEnd, ...] = ("mcp", "http")
NOT_MCP: tuple[FrontEnd, ...] = ("cli", "http")


class Served:
    """An argument's default and bounds in one server.

    HTTP refuses a number outside the bounds, and MCP moves it to the nearest one.
    """

    def __init__(
        self, default: object = None, *, least: int | None = None, most: int | None = None
    ) -> None:
        self.default, self.least, self.most = default, least, most

    def clamp(self, number: int) -> int:
        if self.least is not None:
            number = max(number, self.least)
        return number if self.most is None else min(number, self.most)


class Switch:
    """A flag that gives an argument a fixed value, as `--patch` does for `content`."""

    def __init__(self, flags: str, value: object, help: str) -> None:
        self.flags, self.value, self.help = flags.split(), value, help


class Argument:
    """An argument of the call. Its type is `str`, `int`, `bool`, or `list` for several texts.

    `cli` is its spelling on the command line, by default `--the-name`:

    - `"-t --max-tokens N"`: its flags, and the value's name in the help;
    - `"--agent [NAME]"`: the value may be left out, and is then `""`;
    - `"PATH"`: a positional argument;
    - `"TEXT..."`: several positional words, which are joined by spaces unless the type is `list`;
    - `""`: none, but for its `switches`, of which only one may be given if they are `exclusive`.

    The flag of a `bool` whose default is True turns it off. An argument that is None is left out
    of the call. `setting` names the setting that `Memory` then uses, so that a server can hold
    that value to its bounds too.
    """

    def __init__(
        self,
        name: str,
        type: type,
        help: str,
        *,
        cli: str | None = None,
        required: bool = False,
        default: object = None,
        choices: Sequence[str] = (),
        setting: str = "",
        switches: Sequence[Switch] = (),
        exclusive: bool = False,
        front_ends: Sequence[FrontEnd] = EVERYWHERE,
        mcp: Served | None = None,
        http: Served | None = None,
    ) -> None:
        self.name, self.type, self.help = name, type, help
        self.cli = "--" + name.replace("_", "-") if cli is None else cli
        self.required, self.default, self.choices = required, default, choices
        self.setting = setting
        self.switches, self.exclusive = switches, exclusive
        self.front_ends = front_ends
        self.served = {"mcp": mcp or Served(), "http": http or Served()}


def limit(
    help: str,
    *,
    mcp: int | None = None,
    http: int | None = None,
    setting: str = "",
    cli: str = "--limit",
    front_ends: Sequence[FrontEnd] = EVERYWHERE,
) -> Argument:
    """`--limit N`, with each server's usual bounds. `mcp` and `http` are its defaults there."""
    return Argument(
        "limit",
        int,
        help,
        cli=cli,
        setting=setting,
        front_ends=front_ends,
        mcp=Served(mcp, least=1, most=100),
        http=Served(http, least=1, most=1000),
    )


class Operation:
    """A command and, if it only reads, an MCP tool and the route `GET /api/NAME`.

    `call(memory, **arguments)` gives the answer, which is the JSON of every front end.
    `render(answer, args)` gives the command's reply; without it, the command prints the JSON.

    The rest is for what differs in one front end:

    - `front_ends` names those that offer it, if not the usual ones.
    - `mcp_call` and `http_call` replace `call` in that server.
    - `mcp_help` is the tool's description. `{filters}` in it stands for the filters of VQL.
    - `run(memory, args)` replaces `call` and `render` on the command line, and so does
      `standalone(args)`, for which no memory is opened.
    - `takes_query` reads `-word` as a part of the query, not as a flag.
    """

    def __init__(
        self,
        name: str,
        help: str,
        *,
        group: Group,
        arguments: Sequence[Argument] = (),
        call: Callable[..., Answer] | None = None,
        render: Callable[[Answer, Namespace], Reply] | None = None,
        read_only: bool = False,
        front_ends: Sequence[FrontEnd] | None = None,
        mcp_help: str = "",
        mcp_call: Callable[..., object] | None = None,
        http_call: Callable[..., object] | None = None,
        run: Callable[[Memory, Namespace], Reply] | None = None,
        standalone: Callable[[Namespace], Reply] | None = None,
        epilog: str | None = None,
        takes_query: bool = False,
        takes_json: bool = True,
    ) -> None:
        self.name, self.help, self.group, self.arguments = name, help, group, arguments
        self.read_only = read_only
        self.front_ends = front_ends or (EVERYWHERE if read_only else CLI)
        self.mcp_help, self.epilog = mcp_help, epilog
        self.standalone, self.takes_query, self.takes_json = standalone, takes_query, takes_json
        self._calls = {"cli": call, "mcp": mcp_call or call, "http": http_call or call}
        self._render: Callable[..., Reply] | None = render
        self._run = run

    def arguments_in(self, front_end: FrontEnd) -> list[Argument]:
        return [argument for argument in self.arguments if front_end in argument.front_ends]

    def answer(self, front_end: FrontEnd, memory: Memory, values: Mapping[str, object]) -> object:
        call = self._calls[front_end]
        assert call, f"{self.name} declares no call"
        return call(memory, **{name: value for name, value in values.items() if value is not None})

    def run(self, memory: Memory, args: Namespace) -> Reply:
        """The command, given its parsed arguments."""
        if self._run:
            return self._run(memory, args)
        values = {each.name: getattr(args, each.name) for each in self.arguments_in("cli")}
        answer = self.answer("cli", memory, values)
        if self._render:
            return self._render(answer, args)
        from gitmem.base.event import dump_json
        from gitmem.base.text import decode

        return Reply(answer, decode(dump_json(answer)))
