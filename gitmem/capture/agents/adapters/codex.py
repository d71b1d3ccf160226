"""Codex CLI."""

from __future__ import annotations

import os

from gitmem.capture.agents import transcripts
from gitmem.capture.agents.adapters import claude, shipped_manifest
from gitmem.capture.agents.values import number, record, string, words_of

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gitmem.capture.agents.values import Record

answer = claude.answer

_ACCEPTS_PLAN = "Implement the plan"
_STATUS_LINES = ("Exit code: ", "Process exited with code ")
_HEADERS = ("Exit code: ", "Chunk ID: ", "Wall time", "Script ")
_KNOWN = ("session_meta", "turn_context", "event_msg", "response_item", "compacted", "world_state")


def manifest() -> Record:
    return shipped_manifest("codex")


def hear(payload: Record, event: str) -> Record | None:
    """Its hooks are Claude Code's, but for what they leave to the transcript."""
    if not (call := claude.hear(payload, event)):
        return None
    transcript = string(payload, "transcript_path")
    call["stamp"] = payload.get("turn_id")
    if call["event"] == "PostToolUse":
        step = call["steps"][0]
        step |= _result(step["tool"], payload.get("tool_response"))
        if step["exit"] is None and step["tool"] == "Bash":
            step["exit"] = _logged_status(transcript, string(step, "call"))
    elif string(payload, "prompt").startswith(_ACCEPTS_PLAN):
        plans = (
            _plan(record(line.get("payload"))) for line in transcripts.tail(transcript, "Plan")
        )
        call["steps"].append({"kind": "contract", "text": next(filter(None, plans), "")})
    return call


def find(roots: list[str]) -> list[str]:
    home = transcripts.home("CODEX_HOME", ".codex")
    folders = (os.path.join(home, name) for name in ("sessions", "archived_sessions"))
    return [path for top in folders for path in transcripts.under(top, ".jsonl", ".jsonl.zst")]


def read(path: str) -> Iterator[Record]:
    where: Record = {}
    waiting: dict[str, Record] = {}
    plan = turn = ""
    for line in transcripts.lines(path):
        item, type = record(line.get("payload")), line.get("type")
        where["time"] = line.get("timestamp")
        where["cwd"] = item.get("cwd") if type == "turn_context" else where.get("cwd")
        if type == "session_meta" and "session" not in where:
            where |= _session(item)
            yield where | {"kind": "reply"}  # says where it was, before the rest is read
        elif type == "response_item":
            yield from _calls(item, where, waiting)
        elif type == "event_msg":
            plan, turn = _plan(item) or plan, string(item, "turn_id") or turn
            if step := _said(item, where):
                # A fork replays its parent's turns.
                yield step | {"record": turn and f"{turn} {step['text']}"}
                if step["kind"] == "prompt" and step["text"].startswith(_ACCEPTS_PLAN):
                    yield where | {"kind": "contract", "text": plan}
            elif made := waiting.get(_call_of(item)):
                made["exit"] = _status_in(item)
            elif any(made.get("script") for made in waiting.values()):
                yield from _inside_script(record(item.get("item")), where, waiting)
        elif type not in _KNOWN:
            yield transcripts.UNKNOWN
    yield from (made for made in waiting.values() if not made.get("told"))


def _session(meta: Record) -> Record:
    subagent = record(record(meta.get("source")).get("subagent"))
    parent = string(record(subagent.get("thread_spawn")), "parent_thread_id")
    return {
        "session": parent or meta.get("id"),
        "cwd": meta.get("cwd"),
        "branch": record(meta.get("git")).get("branch"),
        "subagent": isinstance(meta.get("source"), dict),
    }


def _said(event: Record, where: Record) -> Record | None:
    item = record(event.get("item")) if event.get("type") == "item_completed" else event
    kinds = {"usermessage": "prompt", "agentmessage": "reply"}
    kind = kinds.get(string(item, "type").replace("_", "").lower())
    return (
        where | {"kind": kind, "text": words_of(item)}
        if kind and not where.get("subagent")
        else None
    )


def _plan(event: Record) -> str:
    item = record(event.get("item"))
    return string(item, "text") if item.get("type") == "Plan" else ""


def _calls(item: Record, where: Record, waiting: dict[str, Record]) -> Iterator[Record]:
    type, id = item.get("type"), string(item, "call_id")
    if type in ("function_call", "custom_tool_call"):
        tool, input = string(item, "name"), item.get("arguments", item.get("input"))
        if string(item, "namespace").startswith("mcp__"):
            tool = f"{item['namespace'].rstrip('_')}__{tool}"
        made = {"kind": "tool", "tool": tool, "input": input, "call": id, "record": id}
        waiting[id] = where | made | {"unfinished": True}
        if tool == "exec" and isinstance(input, str):
            waiting[id] |= _scripted(input) | {"script": True}
    elif type in ("function_call_output", "custom_tool_call_output") and id in waiting:
        made = waiting.pop(id) | {"time": where["time"], "unfinished": False}
        result = _result(string(made, "tool"), item.get("output"))
        if not made.get("told"):
            yield made | result | ({"exit": made.get("exit")} if result["exit"] is None else {})


def _inside_script(item: Record, where: Record, waiting: dict[str, Record]) -> Iterator[Record]:
    """A call that a script made, as the hook saw it. It then stands for the script."""
    step: Record = {"kind": "tool", "call": item.get("id"), "record": item.get("id")}
    if item.get("type") == "CommandExecution":
        output, status = string(item, "aggregated_output"), item.get("exit_code")
        input = {"command": item.get("command")}
        step |= {"tool": "shell", "input": input, "output": output, "exit": status}
    elif item.get("type") == "FileChange":
        step |= {"tool": "apply_patch", "input": _as_patch(record(item.get("changes")))}
        step["failed"] = item.get("status") != "completed"
    elif item.get("type") == "McpToolCall":
        tool = f"mcp__{string(item, 'server')}__{string(item, 'tool')}"
        step |= {
            "tool": tool,
            "input": item.get("arguments"),
            "output": words_of(item.get("result")),
        }
    else:
        return
    for made in waiting.values():
        made["told"] = made.get("script")
    yield where | step


def _as_patch(changes: Record) -> str:
    lines = ["*** Begin Patch"]
    for path, change in changes.items():
        change = record(change)
        lines.append(f"*** Update File: {path}")
        lines += [f"*** Move to: {moved}"] if (moved := string(change, "move_path")) else []
        if change.get("type") == "add":
            lines += ["+" + line for line in string(change, "content").split("\n")]
        lines.append(string(change, "unified_diff"))
    return "\n".join(lines)


def _scripted(script: str) -> Record:
    """The first command or patch in a script, for when the transcript tells no more of it."""
    import json
    import re

    literal = r'"(?:[^"\\]|\\.)*+"'
    for tool, pattern in (
        ("exec_command", rf'\bcmd"?\s{{0,9}}:\s{{0,9}}({literal})'),
        ("apply_patch", rf'(?="\*\*\* Begin Patch)({literal})'),
    ):
        if found := re.search(pattern, script):
            try:
                return {"tool": tool, "input": {"command": json.loads(found[1])}}
            except ValueError:
                break
    return {"tool": "exec_command", "input": {"command": script}}


def _result(tool: str, response: object) -> Record:
    """A result's output and status, out of the header or the JSON that it may come in."""
    output, status = words_of(response), None
    wrapped = record(response)
    if "metadata" in wrapped or "exit_code" in wrapped:
        status = number((record(wrapped.get("metadata")) or wrapped).get("exit_code"))
        output = words_of(wrapped)
    elif output.startswith(_HEADERS) and "Output:\n" in output[:500]:
        header, _, output = output.partition("Output:\n")
        found = (header.partition(start)[2] for start in _STATUS_LINES)
        status = number(next(filter(None, found), ""))
    refused = tool == "apply_patch" and "Success" not in output and status != 0
    return {"output": output, "exit": status, "failed": refused and bool(output.strip("{}"))}


def _call_of(event: Record) -> str:
    return string(event, "call_id") or string(record(event.get("item")), "id")


def _status_in(event: Record) -> int | None:
    return number((record(event.get("item")) or event).get("exit_code"))


def _logged_status(transcript: str, call: str) -> int | None:
    for line in transcripts.tail(transcript, call) if call else ():
        event = record(line.get("payload"))
        if _call_of(event) == call:
            for status in (_status_in(event), _result("", event.get("output"))["exit"]):
                if status is not None:
                    return int(status)
    return None
