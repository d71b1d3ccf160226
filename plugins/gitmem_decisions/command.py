"""`git mem decide`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gitmem import Event, Memory, Reply, UsageError
from gitmem_decisions.record import decision

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace


def decide(
    memory: Memory,
    title: str,
    *,
    why: str = "",
    rejected: Iterable[str] = (),
    files: Iterable[str] = (),
    supersedes: Iterable[str] = (),
    tags: Iterable[str] = (),
    entities: Iterable[str] = (),
) -> Event:
    """Record a decision: what was chosen, why, and which options were rejected.

    `files` are the files or folders that it governs; PATH:A-B anchors it to those lines.
    `supersedes` takes the ids of the decisions that it retires.
    """
    if not (title := " ".join(title.split())):
        raise UsageError("a decision needs a title")
    older = [_decision_id(memory, id) for id in _several(supersedes)]
    lists = {"supersedes": older, "links": older, "entities": _several(entities)}
    made = decision(title, why.strip(), _several(rejected), **lists)
    return memory.record(made.replace(files=_several(files), tags=_several(tags)))


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("title", nargs="+", metavar="TITLE", help="what was decided")
    parser.add_argument("--why", default="", metavar="TEXT", help="the reason")
    for name, metavar, about in (
        ("--rejected", "TEXT", "an option that was turned down"),
        ("--file", "PATH", "a file that it governs"),
        ("--supersedes", "ID", "a decision that it retires"),
        ("--tag", "T", "a tag"),
        ("--entity", "E", "a system or service that it concerns"),
    ):
        parser.add_argument(name, action="append", default=[], metavar=metavar, help=about)


def run(memory: Memory, args: Namespace) -> Reply:
    event = decide(
        memory,
        " ".join(args.title),
        why=args.why,
        rejected=args.rejected,
        files=args.file,
        supersedes=args.supersedes,
        tags=args.tag,
        entities=args.entity,
    )
    retired = "".join(f", superseding {id[:8]}" for id in event.data.get("supersedes", ()))
    return Reply(event, f"Recorded decision {event.id[:8]}{retired}")


def _several(values: Iterable[str]) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


def _decision_id(memory: Memory, id: str) -> str:
    event = memory.get(id)
    if event.kind != "decision":
        raise UsageError(f"{id} is a {event.kind}; only a decision can be superseded")
    return event.id
