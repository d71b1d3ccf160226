"""The plugin contract. An implementation may take fewer arguments than its specification."""

# mypy: disable-error-code="empty-body"
from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from gitmem.event import Event
    from gitmem.memory import Memory
    from gitmem.offers import Advice, Command, Filter, Kind, Moment, Section, Work
    from gitmem.settings import Setting

hookspec = pluggy.HookspecMarker("gitmem")
hookimpl = pluggy.HookimplMarker("gitmem")


@hookspec
def gitmem_filters() -> Iterable[Filter]:
    """Add VQL filters."""


@hookspec
def gitmem_kinds() -> Iterable[Kind]:
    """Declare kinds of event."""


@hookspec
def gitmem_commands() -> Iterable[Command]:
    """Add commands."""


@hookspec
def gitmem_settings() -> Iterable[Setting]:
    """Declare settings, which `Memory.config` then reads."""


@hookspec
def gitmem_fields(event: Event, memory: Memory) -> Mapping[str, Iterable[str]] | None:
    """Index more values for an event, by field name, for `Match` to find.

    The field `text` is special: its values are searched like the event's own text.
    """


@hookspec
def gitmem_derive(event: Event, memory: Memory) -> Iterable[Event] | None:
    """Give the events that follow from this one. The same event must always give the same."""


@hookspec
def gitmem_annotate(event: Event, memory: Memory, whole: bool) -> Mapping[str, Any] | None:
    """Label an event that is about to be shown. The labels become keys of its JSON.

    `whole` is true for the one event that `show` prints, which may have labels that cost more.
    """


@hookspec
def gitmem_advise(moment: Moment, memory: Memory) -> Iterable[Advice] | None:
    """Say what an agent should know now, the most useful first."""


@hookspec
def gitmem_why(work: Work, memory: Memory) -> Iterable[Section] | None:
    """Add sections to `why`."""


@hookspec
def gitmem_summary(work: Work, memory: Memory) -> Iterable[Section] | None:
    """Add sections to a summary."""


@hookspec
def gitmem_share(memory: Memory) -> Iterable[Event] | None:
    """Give events to log and send at a sync. Their ids must be the same in every clone and call."""


@hookspec
def gitmem_tools() -> Iterable[Callable[..., object]]:
    """Add MCP tools: functions of a `Memory` and typed arguments, described by their docstrings.

    One that has the attribute `read_only = True` is a route of the HTTP API too.
    """


@hookspec
def gitmem_agents() -> Mapping[str, str]:
    """Supply agent adapters: each agent's name, and the module that is its adapter."""


@hookspec
def gitmem_embedder(name: str, model: str) -> Callable[[Sequence[str]], Any] | None:
    """If `name` is yours, load the model and give a function from texts to their vectors."""


@hookspec
def gitmem_reranker(name: str) -> Callable[[str, Sequence[str]], Sequence[float]] | None:
    """If `name` is yours, give a function from a query and texts to a score for each text."""
