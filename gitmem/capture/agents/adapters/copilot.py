"""GitHub Copilot CLI."""

from __future__ import annotations

import os
import time

from gitmem.capture.agents import transcripts
from gitmem.capture.agents.adapters import shipped_manifest
from gitmem.capture.agents.values import at, number, record, string, timestamp, tool_step, words_of

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gitmem.contract.agents import (
        Call,
        JsonObject,
        Manifest,
        Origin,
        Step,
        ToolUse,
    )

# It runs Claude Code's hooks too, under their names and with fields in snake case.
_AS_CLAUDE = {"userpromptsubmit": "userpromptsubmitted", "stop": "agentstop"}
_NOT_TYPED = ("<system_notification>", "<system_reminder>", "<skill-context")
_FLUSH_S = 1.0
_FAMILIES = (
    "session", "assistant", "system", "subagent", "tool", "hook", "user", "permission", "skill",
    "abort", "model",
)  # fmt: skip


def manifest() -> Manifest:
    return shipped_manifest("copilot")


def hear(payload: JsonObject, event: str) -> Call | None:
    event = (event or string(payload, "hook_event_name")).lower()
    event = _AS_CLAUDE.get(event, event)
    call: Call = {
        "session": string(payload, "sessionId", "session_id"),
        "cwd": string(payload, "cwd"),
    }
    call["stamp"] = str(payload.get("timestamp") or "")
    input = payload.get("toolArgs", payload.get("tool_input"))
    tool: ToolUse = {"tool": string(payload, "toolName", "tool_name"), "input": input}
    usual = os.path.join(_sessions_folder(), os.path.basename(call["session"]), "events.jsonl")
    transcript = string(payload, "transcriptPath", "transcript_path") or usual
    if event == "sessionstart":
        step: Step = {"kind": "session", "text": string(payload, "source") or "startup"}
        return call | {"steps": [step], "tell": ["start"]}
    if event == "userpromptsubmitted":
        step = {"kind": "prompt", "text": _typed(payload, "prompt")}
        return call | {"steps": [*_last_reply(transcript), step], "tell": ["prompt"]}
    if event == "pretooluse":
        return call | {"before": tool, "tell": ["edit"]}
    if event in ("posttooluse", "posttoolusefailure"):
        result = record(payload.get("toolResult", payload.get("tool_result")))
        output = string(result, "textResultForLlm", "text_result_for_llm")
        outcome = string(result, "resultType", "result_type") or "success"
        failed = event != "posttooluse" or outcome != "success"
        ended = _ended(tool_step(tool), output or words_of(payload.get("error")), failed)
        return call | {"steps": [ended], "tell": ["error"]}
    if event in ("agentstop", "sessionend"):
        if event == "sessionend" and payload.get("reason") == "complete":
            _await_reply(transcript)
        return call | {"steps": _last_reply(transcript), "ends": True}
    return call | {"compacted": event == "precompact"}


def answer(call: Call, text: str, deny: bool) -> JsonObject:
    if deny:
        return {"permissionDecision": "deny", "permissionDecisionReason": text}
    return {"additionalContext": text}


def find(roots: list[str]) -> list[str]:
    folder = _sessions_folder()
    paths = transcripts.under(folder, ".jsonl")
    return [
        path for path in paths if path.endswith("/events.jsonl") or os.path.dirname(path) == folder
    ]


def read(path: str) -> Iterator[Step]:
    where: Origin = {}
    waiting: dict[str, Step] = {}  # tool calls whose results have not come yet
    for line in transcripts.lines(path):
        type, data = string(line, "type"), record(line.get("data"))
        id = string(data, "toolCallId")
        where |= {"time": timestamp(line.get("timestamp")), "subagent": _from_subagent(line)}
        if type == "session.start":
            context = record(data.get("context"))
            where |= {"session": string(data, "sessionId"), "cwd": string(context, "cwd")}
            where["branch"] = string(context, "branch")
            yield at(where, {"kind": "reply"})  # lets an import skip another project's file
        elif type == "user.message" and not where["subagent"]:
            yield at(where, {"kind": "prompt", "text": _typed(data, "content")})
        elif type == "assistant.message" and not where["subagent"]:
            yield at(where, _reply(data))
        elif type == "tool.execution_start":
            tool: ToolUse = {"tool": string(data, "toolName"), "input": data.get("arguments")}
            waiting[id] = at(where, tool_step(tool)) | {"unfinished": True}
        elif type == "tool.execution_complete" and id in waiting:
            step = waiting.pop(id) | {"time": where["time"], "unfinished": False}
            output = words_of(data.get("result") or data.get("error"))
            yield _ended(step, output, not data.get("success"))
        elif type.partition(".")[0] not in _FAMILIES:
            yield transcripts.UNKNOWN
    yield from waiting.values()


def _ended(step: Step, output: str, failed: bool) -> Step:
    """A command's status is in a trailer: `<shellId: 0 completed with exit code 1>`."""
    if step["tool"] == "exit_plan_mode" and not failed and "not approved" not in output.lower():
        return step | {"kind": "contract", "text": string(record(step["input"]), "summary")}
    status = None
    before, found, after = output.rpartition(" with exit code ")
    if found and before.rpartition("\n")[2].startswith("<"):
        status, output = number(after), before.rpartition("\n")[0]
    return step | {"kind": "tool", "output": output, "exit": status, "failed": failed}


def _typed(message: JsonObject, key: str) -> str:
    """A skill, a schedule or another agent that sends a message is named as its source."""
    if string(message, "source") not in ("", "user") or message.get("isAutopilotContinuation"):
        return ""
    text = string(message, key)
    return "" if text.lstrip().startswith(_NOT_TYPED) else text


def _from_subagent(line: JsonObject) -> bool:
    return bool(line.get("agentId") or record(line.get("data")).get("parentToolCallId"))


def _sessions_folder() -> str:
    return os.path.join(transcripts.home("COPILOT_HOME", ".copilot"), "session-state")


def _reply(data: JsonObject) -> Step:
    return {"kind": "reply", "text": string(data, "content"), "call": string(data, "messageId")}


def _last_reply(transcript: str) -> list[Step]:
    """Replies are only in the transcript, and may be written late, so later hooks look too."""
    line = _last_message(transcript, "assistant.message")
    return [_reply(record(line.get("data")))] if line else []


def _await_reply(transcript: str) -> None:
    """No hook comes after a session's end, so this one gives the transcript time to catch up.

    After a short session there may be only its folder yet.
    """
    end = time.monotonic() + _FLUSH_S
    while os.path.isdir(os.path.dirname(transcript)) and time.monotonic() < end:
        line = _last_message(transcript, "assistant.message", "user.message")
        final = not record(line.get("data")).get("toolRequests")
        if line.get("type") == "assistant.message" and final:
            return
        time.sleep(0.02)


def _last_message(transcript: str, *types: str) -> JsonObject:
    lines = transcripts.tail(transcript, '.message"')
    return next(
        (line for line in lines if line.get("type") in types and not _from_subagent(line)), {}
    )
