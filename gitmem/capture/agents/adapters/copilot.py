"""GitHub Copilot CLI."""

from __future__ import annotations

import os
import time

from gitmem.capture.agents import transcripts
from gitmem.capture.agents.adapters import shipped_manifest
from gitmem.capture.agents.values import number, record, string, words_of

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gitmem.capture.agents.values import Record

# It runs Claude Code's hooks too, under their names and with fields in snake case.
_AS_CLAUDE = {"userpromptsubmit": "userpromptsubmitted", "stop": "agentstop"}
_FLUSH_SECONDS = 1.0
_FAMILIES = (
    "session", "assistant", "system", "subagent", "tool", "hook", "user", "permission", "skill",
    "abort", "model",
)  # fmt: skip


def manifest() -> Record:
    return shipped_manifest("copilot")


def hear(payload: Record, event: str) -> Record | None:
    event = (event or string(payload, "hook_event_name")).lower()
    event = _AS_CLAUDE.get(event, event)
    call: Record = {
        "session": string(payload, "sessionId", "session_id"),
        "cwd": payload.get("cwd"),
    }
    call["stamp"] = str(payload.get("timestamp") or "")
    input = payload.get("toolArgs", payload.get("tool_input"))
    tool = {"tool": string(payload, "toolName", "tool_name"), "input": input}
    usual = os.path.join(_state(), os.path.basename(call["session"]), "events.jsonl")
    transcript = string(payload, "transcriptPath", "transcript_path") or usual
    if event == "sessionstart":
        step = {"kind": "session", "text": string(payload, "source") or "startup"}
        return call | {"steps": [step], "tell": ["start"]}
    if event == "userpromptsubmitted":
        step = {"kind": "prompt", "text": _typed(string(payload, "prompt"))}
        return call | {"steps": [*_last_reply(transcript), step], "tell": ["prompt"]}
    if event == "pretooluse":
        return call | {"before": tool, "tell": ["edit"]}
    if event in ("posttooluse", "posttoolusefailure"):
        result = record(payload.get("toolResult", payload.get("tool_result")))
        output = string(result, "textResultForLlm", "text_result_for_llm")
        outcome = string(result, "resultType", "result_type") or "success"
        failed = event != "posttooluse" or outcome != "success"
        ended = _ended(tool, output or words_of(payload.get("error")), failed)
        return call | {"steps": [ended], "tell": ["error"]}
    if event in ("agentstop", "sessionend"):
        if event == "sessionend" and payload.get("reason") == "complete":
            _await_reply(transcript)
        return call | {"steps": _last_reply(transcript), "ends": True}
    return call | {"compacted": event == "precompact"}


def answer(call: Record, text: str, deny: bool) -> Record:
    if deny:
        return {"permissionDecision": "deny", "permissionDecisionReason": text}
    return {"additionalContext": text}


def find(roots: list[str]) -> list[str]:
    folder = _state()
    paths = transcripts.under(folder, ".jsonl")
    return [
        path for path in paths if path.endswith("/events.jsonl") or os.path.dirname(path) == folder
    ]


def read(path: str) -> Iterator[Record]:
    where: Record = {}
    waiting: dict[str, Record] = {}
    for line in transcripts.lines(path):
        type, data = string(line, "type"), record(line.get("data"))
        id = string(data, "toolCallId")
        where |= {"time": line.get("timestamp"), "subagent": _is_subagents(line)}
        if type == "session.start":
            context = record(data.get("context"))
            where |= {"session": data.get("sessionId"), "cwd": context.get("cwd")}
            where["branch"] = context.get("branch")
            yield where | {"kind": "reply"}  # says where it was, before the rest is read
        elif type == "user.message" and not where["subagent"]:
            yield where | {"kind": "prompt", "text": _typed(string(data, "content"))}
        elif type == "assistant.message" and not where["subagent"]:
            yield where | _reply(data)
        elif type == "tool.execution_start":
            made = {
                "kind": "tool",
                "tool": string(data, "toolName"),
                "input": data.get("arguments"),
            }
            waiting[id] = where | made | {"unfinished": True}
        elif type == "tool.execution_complete" and id in waiting:
            made = waiting.pop(id) | {"time": where["time"], "unfinished": False}
            output = words_of(data.get("result") or data.get("error"))
            yield _ended(made, output, not data.get("success"))
        elif type.partition(".")[0] not in _FAMILIES:
            yield transcripts.UNKNOWN
    yield from waiting.values()


def _ended(made: Record, output: str, failed: bool) -> Record:
    """A command's status is in a trailer: `<shellId: 0 completed with exit code 1>`."""
    if made["tool"] == "exit_plan_mode" and not failed and "not approved" not in output.lower():
        return made | {"kind": "contract", "text": string(record(made["input"]), "summary")}
    status = None
    before, found, after = output.rpartition(" with exit code ")
    if found and before.rpartition("\n")[2].startswith("<"):
        status, output = number(after), before.rpartition("\n")[0]
    return made | {"kind": "tool", "output": output, "exit": status, "failed": failed}


def _typed(text: str) -> str:
    return "" if text.startswith("<system_notification>") else text


def _is_subagents(line: Record) -> bool:
    return bool(line.get("agentId") or record(line.get("data")).get("parentToolCallId"))


def _state() -> str:
    return os.path.join(transcripts.home("COPILOT_HOME", ".copilot"), "session-state")


def _reply(data: Record) -> Record:
    return {"kind": "reply", "text": string(data, "content"), "call": data.get("messageId")}


def _last_reply(transcript: str) -> list[Record]:
    """Only the transcript has it, and may get it after the turn's end. So later hooks look too."""
    line = _last_message(transcript, "assistant.message")
    return [_reply(record(line.get("data")))] if line else []


def _await_reply(transcript: str) -> None:
    """No hook comes after a session's end, so this one gives the transcript time to catch up.

    After a short session there may be only its folder yet.
    """
    end = time.monotonic() + _FLUSH_SECONDS
    while os.path.isdir(os.path.dirname(transcript)) and time.monotonic() < end:
        line = _last_message(transcript, "assistant.message", "user.message")
        final = not record(line.get("data")).get("toolRequests")
        if line.get("type") == "assistant.message" and final:
            return
        time.sleep(0.02)


def _last_message(transcript: str, *types: str) -> Record:
    lines = transcripts.tail(transcript, '.message"')
    return next(
        (line for line in lines if line.get("type") in types and not _is_subagents(line)), {}
    )
