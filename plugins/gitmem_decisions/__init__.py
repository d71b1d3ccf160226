"""Decisions: from commit messages and `git mem decide`, with `status:` to say which still hold."""

from collections.abc import Iterable, Mapping
from typing import Any

from gitmem import Command, Event, Filter, Kind, Memory, hookimpl
from gitmem_decisions import command, messages, status
from gitmem_decisions.command import decide

__all__ = ["decide"]


@hookimpl
def gitmem_kinds() -> Iterable[Kind]:
    return [Kind("decision", 1.5, shared=True, core=True)]


@hookimpl
def gitmem_filters() -> Iterable[Filter]:
    about = "decisions that are active (the default), superseded, proposed or rejected; or all"
    return [Filter("status", about, status.condition, default="active")]


@hookimpl
def gitmem_commands() -> Iterable[Command]:
    return [Command("decide", "record a decision", command.configure, command.run)]


@hookimpl
def gitmem_derive(event: Event) -> Iterable[Event] | None:
    return messages.decisions(event) if event.kind == "commit" else None


@hookimpl
def gitmem_fields(event: Event) -> Mapping[str, Iterable[str]] | None:
    return status.fields(event) if event.kind == "decision" else None


@hookimpl
def gitmem_annotate(event: Event, memory: Memory) -> Mapping[str, Any] | None:
    return status.labels(event, memory) if event.kind == "decision" else None
