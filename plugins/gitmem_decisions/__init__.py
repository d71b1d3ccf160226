"""Decisions: from commits, records, conversations and `git mem decide`, and which still hold.

Every search loads this module, so each hook imports what it needs only when it has work to do.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from gitmem import Command, Filter, Kind, Setting, hookimpl
from gitmem_decisions import status

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem import Advice, Event, Memory, Moment, Section, Work
    from gitmem_decisions.command import decide

__all__ = ["decide"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name != "decide":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from gitmem_decisions.command import decide

        return decide


@hookimpl
def gitmem_kinds() -> Iterable[Kind]:
    return [
        Kind(
            "decision",
            1.5,
            shared=True,
            core=True,
            retired_statuses=status.RETIRED,
            follows_branch=True,
        ),
        Kind("decision.moved", 0.7, bookkeeping=True),
    ]


@hookimpl
def gitmem_settings() -> Iterable[Setting]:
    about = "more folders that hold decision records"
    return [Setting("decisions.folders", [], about, committed=True, reindexes=True)]


@hookimpl
def gitmem_filters() -> Iterable[Filter]:
    about = "decisions that are active (the default), superseded, proposed or rejected; "
    about += "whatever was retired; or all"
    return [Filter("status", about, status.condition, default="active")]


@hookimpl
def gitmem_commands() -> Iterable[Command]:
    from gitmem_decisions import command

    return [Command("decide", "record a decision", command.configure, command.run, group="record")]


@hookimpl
def gitmem_tools() -> Iterable[Callable[..., object]]:
    from gitmem_decisions.command import decide

    return [decide]


@hookimpl
def gitmem_derive(event: Event, memory: Memory) -> Iterable[Event] | None:
    if event.kind in ("prompt", "reply", "contract"):
        import gitmem_decisions.cues as cues

        if not cues.may_decide(event):
            return None
        import gitmem_decisions.conversations as conversations

        return conversations.decisions(event)
    if event.kind != "commit":
        return None
    import gitmem_decisions.sources as sources  # unlike `from`, this form is quick once loaded

    return sources.decisions(event, memory)


@hookimpl
def gitmem_fields(event: Event) -> Mapping[str, Iterable[str]] | None:
    if event.kind not in ("decision", "decision.moved"):
        return None
    from gitmem_decisions.fields import fields

    return fields(event)


@hookimpl
def gitmem_annotate(event: Event, memory: Memory, whole: bool) -> Mapping[str, object] | None:
    return status.labels(event, memory, whole) if event.kind == "decision" else None


@hookimpl
def gitmem_advise(moment: Moment, memory: Memory) -> Iterable[Advice] | None:
    if moment.name not in ("start", "edit"):
        return None
    from gitmem_decisions import advice

    return (
        advice.at_edit(memory, moment.files) if moment.name == "edit" else advice.at_start(memory)
    )


@hookimpl
def gitmem_why(work: Work, memory: Memory) -> Iterable[Section]:
    from gitmem_decisions import sections

    return sections.why(work, memory)


@hookimpl
def gitmem_summary_keys() -> Iterable[str]:
    return ["decisions", "superseded", "drifted"]


@hookimpl
def gitmem_summary(work: Work, memory: Memory) -> Iterable[Section]:
    from gitmem_decisions import sections

    return sections.summary(work, memory)
