"""`git mem decide`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from gitmem import Event, Memory, Reply, UsageError
from gitmem_decisions.events import decision, texts
from gitmem_decisions.status import Statuses

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

_MAX_SUPERSEDED = 20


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
    `supersedes` takes the ids of the decisions that it retires. An agent's decision is marked as
    such: until a person confirms it, it is not shared, and a person's decision still holds.
    """
    if not (title := " ".join(title.split())):
        raise UsageError("a decision needs a title")
    older = list(dict.fromkeys(_decision_id(memory, id) for id in _several(supersedes)))
    if len(older) > _MAX_SUPERSEDED:
        raise UsageError(f"one decision supersedes at most {_MAX_SUPERSEDED}, not {len(older)}")
    # Replacing an agent's unconfirmed decision carries on what that one would have replaced.
    awaiting = memory.cached(Statuses).awaiting if older else {}
    older = list(dict.fromkeys([*older, *(id for old in older for id in awaiting.get(old, ()))]))
    lists = {"supersedes": older, "links": older, "entities": _several(entities)}
    made = decision(title, why.strip(), _several(rejected), **lists)
    return memory.record(made.replace(files=_several(files), tags=_several(tags)))


def configure(parser: ArgumentParser) -> None:
    about = "what was decided; with none, your editor opens"
    parser.add_argument("title", nargs="*", metavar="TITLE", help=about)
    parser.add_argument("--why", default="", metavar="TEXT", help="the reason")
    for name, metavar, about in (
        ("--rejected", "TEXT", "an option that was turned down"),
        ("--file", "PATH[:A-B]", "a file or folder that it governs, or lines to anchor it to"),
        ("--supersedes", "ID", "a decision that it retires"),
        ("--tag", "T", "a tag"),
        ("--entity", "E", "a system or service that it concerns"),
    ):
        parser.add_argument(name, action="append", default=[], metavar=metavar, help=about)


def run(memory: Memory, args: Namespace) -> Reply:
    given = {"why": args.why, "rejected": args.rejected, "supersedes": args.supersedes}
    given |= {"files": args.file, "tags": args.tag, "entities": args.entity}
    event = decide(memory, " ".join(args.title), **given) if args.title else _edited(memory, given)
    labels = memory.labels(event) if {"supersedes", "via"} & event.data.keys() else {}
    waiting = labels.get("would_replace", [])
    older = [id for id in event.data.get("supersedes", ()) if id not in waiting]
    retired = f", superseding {', '.join(id[:8] for id in older)}" if older else ""
    hints = []
    if labels.get("unconfirmed"):
        also = f", and to supersede {', '.join(id[:8] for id in waiting)}" if waiting else ""
        hints.append(f"an agent's decision needs a person's `git mem review` to be shared{also}")
    if labels.get("conflict"):
        rivals = ", ".join(id[:8] for id in labels["conflicts_with"])
        hints.append(f"it conflicts with {rivals}; to settle that: {labels['to_settle']}")
    return Reply(event, f"Recorded decision {event.id[:8]}{retired}", hints=hints)


def _edited(memory: Memory, given: dict[str, Any]) -> Event:
    from gitmem_decisions.editor import written

    older = [_decision_id(memory, id) for id in given["supersedes"]]  # before anything is typed
    with written(f"\n\n{given['why']}".rstrip()) as text:
        title, *lines = text.split("\n")
        said = {"why": [], "rejected": [*given["rejected"]], "supersedes": older}
        for line in lines:
            name, value = _labelled(line, said) or ("why", line)
            said[name] += value.replace(",", " ").split() if name == "supersedes" else [value]
        _, title = _labelled(title, ["decision"]) or ("", title)
        whole: dict[str, Any] = given | said | {"why": "\n".join(said["why"])}
        return decide(memory, title, **whole)


def _labelled(line: str, names: Iterable[str]) -> tuple[str, str] | None:
    name, colon, value = line.partition(":")
    return (name.lower(), value.strip()) if colon and name.lower() in names else None


def _several(values: Iterable[str]) -> list[str]:
    return [value for value in ([values] if isinstance(values, str) else values) if value.strip()]


def _decision_id(memory: Memory, id: str) -> str:
    event = memory.get(id)
    seen = {event.id}
    while event.kind == "decision.moved":  # a record that has another name by now
        newer = texts(event.data.get("links"))
        if not newer or newer[0] in seen:
            break
        seen.add((event := memory.get(newer[0])).id)
    if event.kind != "decision":
        raise UsageError(f"{id} is a {event.kind}; only a decision can be superseded")
    return event.id
