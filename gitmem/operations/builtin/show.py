"""`git mem show`."""

import base64
import re
import shlex
import sys
from argparse import Namespace

from gitmem.base.errors import UsageError
from gitmem.base.text import decode_exactly
from gitmem.contract.conversations import SessionReply
from gitmem.contract.plugin_types import Reply
from gitmem.display import conversation, render
from gitmem.display.brief import Full, page
from gitmem.display.event import describe
from gitmem.display.terminal import Style, decode_escaped
from gitmem.git.objects import is_binary
from gitmem.memory import Memory
from gitmem.operations.declaration import Argument, Operation, limit

_MAX_HTTP_FILE_BYTES = 8 << 20


def _run(memory: Memory, args: Namespace) -> Reply:
    if args.path is None and (at := re.fullmatch(r"([^:{]+):(.+)", args.id)):
        raise UsageError(f"give the path apart, as in `git mem show {shlex.join(at.groups())}`")
    if args.path is not None:
        return _file(memory.show_file(args.id, args.path), args)
    shown = memory.show(args.id, limit=args.limit, skip=args.skip or 0)
    if "events" in shown:
        return _conversation(shown, args.skip or 0)
    lines = list(describe(Style(), shown))
    if context := shown.get("context"):
        lines += ["", *conversation.meaning(Style(), shown, context)]
    return Reply(shown, render.joined(lines))


def _conversation(shown: SessionReply, skip: int) -> Reply:
    end = skip + len(shown["events"])
    more = f"{shown['total'] - end:,} more events; --skip {end} goes on"
    text = render.joined(conversation.transcript(Style(), shown))
    return Reply(shown, text, hints=[more] if end < shown["total"] else [])


def _file(content: bytes, args: Namespace) -> Reply:
    if args.json:
        return Reply(_file_json(args.path, content), "")
    if not Style().on_terminal:
        sys.stdout.buffer.write(content)
        return Reply(None, "")
    if is_binary(content):
        advice = "redirect the output to get its bytes"
        return Reply(None, f"{args.path}: binary file, {render.size(len(content))}", hints=[advice])
    return Reply(None, decode_escaped(content))


def _file_json(path: str, content: bytes) -> dict[str, str]:
    text = decode_exactly(content)
    if re.search("[\udc80-\udcff]", text):  # it is not UTF-8
        return {
            "path": path,
            "content": decode_exactly(base64.b64encode(content)),
            "encoding": "base64",
        }
    return {"path": path, "content": text}


def _over_http(
    memory: Memory, id: str, limit: int, path: str | None = None, skip: int = 0
) -> object:
    if path is None:
        return memory.show(id, limit=limit, skip=skip)
    content = memory.show_file(id, path)
    if len(content) > _MAX_HTTP_FILE_BYTES:
        most = _MAX_HTTP_FILE_BYTES >> 20
        raise UsageError(f"{path} is over the {most} MB that one reply may hold")
    return _file_json(path, content)


def _for_agent(
    memory: Memory, id: str, offset: int, limit: int, path: str = "", skip: int = 0
) -> dict[str, object]:
    if path:
        content = memory.show_file(id, path)
        if is_binary(content):
            return {"path": path, "binary": True, "size": len(content)}
        return {"path": path, **page("content", decode_escaped(content), offset)}
    shown = memory.show(id, limit=limit, skip=skip)
    if "events" in shown:
        return dict(shown)
    # An edit's line hashes mean nothing to a reader.
    data = {name: value for name, value in shown["data"].items() if name != "lines"}
    fields = {**shown, "data": data, "text": ""}
    filled = {name: value for name, value in fields.items() if value}
    return Full(filled | page("text", shown["text"], offset))


OPERATION = Operation(
    "show",
    "print one event, commit or conversation, or a file as it was then",
    group="find",
    arguments=[
        Argument(
            "id",
            str,
            "an event, commit or conversation, or its id's start",
            cli="ID",
            required=True,
        ),
        Argument("path", str, "print this file as it was then", cli="PATH"),
        Argument("offset", int, "where a long text goes on", default=0, front_ends=["mcp"]),
        limit("how many of a conversation's events", mcp=30, http=1000),
        Argument("skip", int, "leave out so many of its first events"),
    ],
    read_only=True,
    run=_run,
    http_call=_over_http,
    mcp_call=_for_agent,
    mcp_help="Open one event, commit or conversation by its id or a prefix, with what is linked "
    "to it. With path, give that file as it was then. A long text goes on from next_offset.",
)
