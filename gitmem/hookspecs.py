"""The plugin contract. An implementation may take fewer arguments than its specification."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

    from gitmem.config import Setting
    from gitmem.event import Event
    from gitmem.memory import Memory
    from gitmem.vql.conditions import Condition

hookspec = pluggy.HookspecMarker("gitmem")
hookimpl = pluggy.HookimplMarker("gitmem")


class Filter:
    """A `name:value` term of VQL.

    `compile(value, memory)` gives its condition, and raises `UsageError` for a bad value.
    `default` is the value that applies when a query does not name the filter.
    """

    def __init__(
        self,
        name: str,
        help: str,
        compile: Callable[[str, Memory], Condition],
        *,
        default: str | None = None,
    ) -> None:
        self.name = name.lower()
        self.help = help
        self.compile = compile
        self.default = default


class Kind:
    """A kind of event, and its weight in the ranking. `guard.*` covers a family of kinds.

    A bookkeeping kind shows only when `kind:` asks for it.
    """

    def __init__(self, name: str, weight: float, *, bookkeeping: bool = False) -> None:
        if not 0.01 <= weight <= 10:
            raise ValueError(f"the weight of {name} must be from 0.01 to 10")
        self.name = name.lower()
        self.weight = weight
        self.bookkeeping = bookkeeping


class Reply:
    """What a command gives back: `data` for `--json`, `text` for people, hints and a status."""

    def __init__(
        self, data: object, text: str, *, hints: Iterable[str] = (), status: int = 0
    ) -> None:
        self.data = data
        self.text = text
        self.hints = list(hints)
        self.status = status


class Command:
    """`git mem NAME`. `configure` adds its arguments; gitmem adds `--json` and does the printing."""

    def __init__(
        self,
        name: str,
        help: str,
        configure: Callable[[ArgumentParser], None],
        run: Callable[[Memory, Namespace], Reply],
    ) -> None:
        self.name = name
        self.help = help
        self.configure = configure
        self.run = run


@hookspec
def gitmem_filters() -> Iterable[Filter]:
    """Add VQL filters."""
    raise NotImplementedError


@hookspec
def gitmem_kinds() -> Iterable[Kind]:
    """Declare kinds of event."""
    raise NotImplementedError


@hookspec
def gitmem_commands() -> Iterable[Command]:
    """Add commands."""
    raise NotImplementedError


@hookspec
def gitmem_settings() -> Iterable[Setting]:
    """Declare settings, which `Memory.config` then reads."""
    raise NotImplementedError


@hookspec
def gitmem_fields(event: Event, memory: Memory) -> Mapping[str, Iterable[str]] | None:
    """Index more values for an event, by field name, for `Match` to find."""
    raise NotImplementedError


@hookspec
def gitmem_derive(event: Event, memory: Memory) -> Iterable[Event] | None:
    """Give the events that follow from this one. The same event must always give the same."""
    raise NotImplementedError


@hookspec
def gitmem_annotate(event: Event, memory: Memory) -> Mapping[str, Any] | None:
    """Label an event that is about to be shown. The labels become keys of its JSON."""
    raise NotImplementedError
