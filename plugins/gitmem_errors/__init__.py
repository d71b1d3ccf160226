"""Errors: what failed, whether it is fixed, and by what.

Every search loads this module, so each hook imports what it needs.
"""

from __future__ import annotations

from gitmem import Filter, Kind, hookimpl

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from gitmem import Advice, Command, Condition, Event, Memory, Moment, Section, Work
    from gitmem_errors.listing import errors
    from gitmem_errors.running import run

__all__ = ["errors", "run"]

_ERRORS = ("error", "error.fix")
_HOMES = {"errors": "listing", "run": "running"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__(f"{__name__}.{_HOMES[name]}", fromlist=[name]), name)


@hookimpl
def gitmem_kinds() -> Iterable[Kind]:
    return [
        Kind("error", 1.4, retired_statuses=["superseded"]),
        Kind("error.fix", 1.4, shared=True),
    ]


@hookimpl
def gitmem_filters() -> Iterable[Filter]:
    return [Filter("error", "one error's whole history, by its fingerprint", _error_filter)]


@hookimpl
def gitmem_commands() -> Iterable[Command]:
    from gitmem_errors import commands

    return commands.COMMANDS


@hookimpl
def gitmem_tools() -> Iterable[Callable[..., object]]:
    from gitmem_errors.listing import errors

    errors.read_only = True  # type: ignore[attr-defined]
    return [errors]


@hookimpl
def gitmem_derive(event: Event, memory: Memory) -> Iterable[Event] | None:
    if not _is_run(event):
        return None
    from gitmem_errors import runs

    return runs.errors_of(event, memory.root or "")


@hookimpl
def gitmem_fields(event: Event, memory: Memory) -> Mapping[str, Iterable[str]] | None:
    if event.kind not in _ERRORS and not _is_run(event):
        return None
    from gitmem_errors.fields import fields

    return fields(event, memory.root or "")


@hookimpl
def gitmem_annotate(event: Event, memory: Memory, whole: bool) -> Mapping[str, object] | None:
    if whole and event.kind == "check":
        from gitmem_errors import outcome

        return {"result": outcome.result(event, memory.root or "")}
    if event.kind not in _ERRORS:
        return None
    from gitmem_errors import history

    key = history.fingerprint(event)
    if history.is_outdated(event):
        return {"status": "superseded", "fingerprint": key}
    found = {"status": memory.cached(history.ErrorHistory).status(key), "fingerprint": key}
    if not whole:
        return found
    from gitmem_errors import listing

    return found | listing.last_fix(memory, key)


@hookimpl
def gitmem_resolve(name: str, memory: Memory) -> Iterable[Event]:
    from gitmem_errors import names

    return names.events_named(memory, name)


@hookimpl
def gitmem_advise(moment: Moment, memory: Memory) -> Iterable[Advice] | None:
    if moment.name not in ("start", "error"):
        return None
    from gitmem_errors import advice

    if moment.name == "start":
        return advice.at_start(memory)
    run = moment.event
    return advice.at_failure(memory, run) if run and _is_run(run) else None


@hookimpl
def gitmem_why(work: Work, memory: Memory) -> Iterable[Section]:
    from gitmem_errors import sections

    return sections.why(memory, work)


@hookimpl
def gitmem_summary(work: Work, memory: Memory) -> Iterable[Section]:
    from gitmem_errors import sections

    return sections.summary(memory, work)


@hookimpl
def gitmem_summary_keys() -> Iterable[str]:
    return ["errors_fixed", "errors_open", "checks"]


@hookimpl
def gitmem_share(memory: Memory) -> Iterable[Event]:
    from gitmem_errors import sharing

    return list(sharing.records(memory))


def _is_run(event: Event) -> bool:
    return event.kind == "check" or (event.kind == "tool" and "command" in event.data)


def _error_filter(value: str, memory: Memory) -> Condition:
    from gitmem_errors import listing

    return listing.error_filter(value, memory)
