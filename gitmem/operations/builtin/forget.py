"""`git mem forget`."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from gitmem.base.errors import GitmemError, UsageError
from gitmem.contract.plugin_types import Reply
from gitmem.display import render
from gitmem.display.render import counted
from gitmem.display.terminal import Style, one_line
from gitmem.memory import Memory
from gitmem.operations.declaration import Argument, Operation

if TYPE_CHECKING:
    from gitmem.contract.replies import ForgetReply

_SHOWN = 50


class _Verb(NamedTuple):
    plain: str
    past: str


def _run(memory: Memory, args: Namespace) -> Reply:
    style = Style()
    verb = _Verb("mask", "masked") if args.secrets else _Verb("erase", "erased")
    forget = partial(
        memory.forget, args.ids, query=args.query, text=args.text, secrets=args.secrets
    )
    if args.yes and not args.dry_run:
        done = forget()
        shown = render.joined(_describe(style, done, verb, whole=False))
        return Reply(done, shown, hints=[*_what_is_left(done), *_what_to_do(done, args.secrets)])
    plan = forget(dry_run=True)
    shown = render.joined(_describe(style, plan, verb, whole=args.dry_run))
    if args.dry_run or not plan["events"]:
        return Reply(plan, shown, hints=list(_what_is_left(plan)))
    print(shown, file=sys.stderr)
    _ask(verb)
    if args.secrets:
        done = forget()
    else:  # only what was shown
        done = memory.forget([event["id"] for event in plan["events"]])
        done["left"] = plan["left"]
    hints = [*_what_is_left(done), *_what_to_do(done, args.secrets)]
    return Reply(
        done, f"{verb.past.capitalize()} {counted(len(done['events']), 'event')}.", hints=hints
    )


def _what_is_left(report: ForgetReply) -> Iterator[str]:
    for copies in report["copies"]:
        where, ids = one_line(copies["repository"]), one_line(" ".join(copies["ids"]))
        prompts = counted(len(copies["ids"]), "prompt")
        if copies["erased"]:
            yield f"also erased the copy of {prompts} in {where}"
        elif report["dry_run"]:
            yield f"{where} holds {prompts} of these too: {ids}"
        else:
            yield f"{where} may still hold {prompts} of these; there, run `git mem forget {ids}`"
    if left := report["left"]:
        yield (
            f"the query leaves {counted(len(left), 'event')} with the same characters, such as "
            f"{left[0][:8]}; `git mem forget --text` finds those too"
        )


def _what_to_do(done: ForgetReply, masked: bool) -> Iterator[str]:
    if shared := done["shared"]:
        then = ", and sends them again" if masked else ""
        yield f"`git mem sync` takes back the {len(shared):,} that you have shared{then}"
    if received := sum("shared_from" in event["data"] for event in done["events"]):
        yield f"{received:,} came from another clone's ref, where the team still has them"
    if any(event["kind"] == "commit" for event in done["events"]):
        yield "git's own history still has the commits as they were"


def _describe(style: Style, report: ForgetReply, verb: _Verb, *, whole: bool) -> Iterator[str]:
    if not (events := report["events"]):
        yield f"Nothing matches, so there is nothing to {verb.plain}."
        return
    action = f"Would {verb.plain}" if report["dry_run"] else verb.past.capitalize()
    yield f"{action} {counted(len(events), 'event')}:"
    yield from render.listing(style, events, None if whole else _SHOWN)
    if report["damaged"]:
        names = one_line(", ".join(report["damaged"]))
        erase = "Would erase" if report["dry_run"] else "Erased"
        yield f"{erase} the unreadable bytes of {names} too, as they could hold a copy."
    if report["sources"]:
        yield "These sources stay, and may hold the same words until you forget them too:"
        yield from render.listing(style, report["sources"], None if whole else _SHOWN)


def _ask(verb: _Verb) -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise UsageError(f"nothing was {verb.past}, as there is no terminal to ask on; add --yes")
    print(f"{verb.plain.capitalize()} for good? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise GitmemError(f"nothing was {verb.past}")


OPERATION = Operation(
    "forget",
    "erase events for good",
    group="correct",
    arguments=[
        Argument("ids", list, "an event or a commit", cli="ID..."),
        Argument("query", str, "or all that matches this VQL query"),
        Argument(
            "text", str, "or every event that holds these very characters", cli="--text STRING"
        ),
        Argument("secrets", bool, "or mask in stored events what today's rules would mask"),
        Argument("yes", bool, "do not ask"),
        Argument("dry_run", bool, "only list what would be erased"),
    ],
    run=_run,
)
