"""`git mem show`."""

import base64
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from gitmem.cli import render
from gitmem.cli.render import INDENT
from gitmem.cli.terminal import Style, one_line, safe
from gitmem.event import FIELDS, Event
from gitmem.git.objects import is_binary
from gitmem.memory import Memory
from gitmem.offers import Reply

_IN_OTHER_LINES = ("changes", "renames", "parents", "author_time", "derived_from", "links")
_MAX_DETAIL = 300


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an event's id or a commit, or the start of one")
    parser.add_argument("path", nargs="?", metavar="PATH", help="print this file as it was then")


def run(memory: Memory, args: Namespace) -> Reply:
    if args.path is not None:
        return _file(memory.show_file(args.id, args.path), args)
    shown = memory.show(args.id)
    return Reply(shown, render.joined(_lines(Style(), shown)))


def _file(content: bytes, args: Namespace) -> Reply:
    if args.json:
        try:
            return Reply({"path": args.path, "content": content.decode()}, "")
        except UnicodeDecodeError:
            encoded = base64.b64encode(content).decode()
            return Reply({"path": args.path, "content": encoded, "encoding": "base64"}, "")
    if not Style().on_terminal:
        sys.stdout.buffer.write(content)
        return Reply(None, "")
    if is_binary(content):
        advice = "redirect the output to get its bytes"
        return Reply(None, f"{args.path}: binary file, {render.size(len(content))}", hints=[advice])
    return Reply(None, content.decode(errors="backslashreplace"))


def _lines(style: Style, shown: dict[str, Any]) -> Iterator[str]:
    event, labels = split(shown)
    yield style("yellow", f"{event.kind} {event.id}")
    details = {"time": f"{event.time} ({render.age(event.time)})"}
    details |= {name: shown[name] for name in ("author", "commit", "branch", "session", "tags")}
    if labels.get("gone"):
        labels["gone"] = "git no longer has this commit, so its files cannot be brought back"
    data = {key: value for key, value in event.data.items() if key not in _IN_OTHER_LINES}
    for name, value in (details | data | labels).items():
        if (text := _detail(value)) and not (name in data and _repeats(value, event.text)):
            yield style("dim", one_line(name.replace("_", " ") + ":").ljust(9)) + " " + text
    for paragraph in filter(None, (event.title, event.text)):
        yield ""
        for line in safe(paragraph).split("\n"):
            yield INDENT + (style("bold", line) if paragraph is event.title else line)
    if event.files:
        changes = str(event.data.get("changes", "")).replace("O", "D").ljust(len(event.files))
        yield "\n" + style("dim", "files:")
        for path, change in zip(event.files, changes, strict=False):
            yield INDENT + one_line(f"{change} {path}")
    if shown["linked"]:
        yield "\n" + style("dim", "linked:")
        yield from (INDENT + render.headline(style, *split(other)) for other in shown["linked"])


def split(shown: dict[str, Any]) -> tuple[Event, dict[str, Any]]:
    labels = {key: value for key, value in shown.items() if key not in (*FIELDS, "linked")}
    return Event(**{name: shown[name] for name in FIELDS}), labels


def _repeats(value: object, text: str) -> bool:
    items = value if isinstance(value, list) else [value]
    return all(isinstance(item, str) and len(item) > 3 and item in text for item in items)


def _detail(value: object) -> str:
    if value is None or value is False:
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return one_line(text[:_MAX_DETAIL]) + "… (--json has it all)" * (len(text) > _MAX_DETAIL)
