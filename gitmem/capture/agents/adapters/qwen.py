"""Qwen Code. It has Gemini CLI's tools, and hooks like Claude Code's."""

from __future__ import annotations

import os

from gitmem.capture.agents import OFFER_START, transcripts
from gitmem.capture.agents.adapters import claude, gemini, shipped_manifest
from gitmem.capture.agents.values import at, number, record, records, string, timestamp, words_of

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gitmem.contract.agents import Call, JsonObject, Manifest, Origin, Step, Tool, ToolUse

TOOLS: dict[str, Tool] = {"notebook_edit": {"kind": "editor"}}

answer = claude.answer
notice = claude.notice


def manifest() -> Manifest:
    return shipped_manifest("qwen")


def hear(payload: JsonObject, event: str) -> Call | None:
    event = string(payload, "hook_event_name") or event
    call: Call = {
        "event": event,
        "session": string(payload, "session_id"),
        "cwd": string(payload, "cwd"),
        "stamp": string(payload, "timestamp"),
    }
    tool = _use(string(payload, "tool_name"), payload.get("tool_input"))
    if event == "UserPromptSubmit":
        # It fires before every request. Versions with prompt ids say which ones a person sent.
        text = string(payload, "submitted_prompt" if "prompt_id" in payload else "prompt")
        step: Step = {"kind": "prompt", "text": _typed(text)}
        return call | {"steps": [step], "tell": ["prompt"]} if step["text"] else None
    if event == "PreToolUse":
        return call | {"before": tool}
    if event in ("PostToolUse", "PostToolUseFailure"):
        response = record(payload.get("tool_response"))
        output = string(payload, "error") or words_of(response.get("llmContent"))
        step = _ended(tool, output, event != "PostToolUse")
        step["duration_ms"] = number(payload.get("duration_ms"))
        return call | {"steps": [step], "tell": ["error", "edit"]}
    return claude.hear(payload, event)


def find(roots: list[str]) -> list[str]:
    home = os.environ.get("QWEN_RUNTIME_DIR") or transcripts.home("QWEN_HOME", ".qwen")
    folders = transcripts.in_projects(os.path.join(home, "projects"), roots)
    return [path for folder in folders for path in transcripts.under(folder + "/chats", ".jsonl")]


def read(path: str) -> Iterator[Step]:
    waiting: dict[str, ToolUse] = {}  # tool calls whose results have not come yet
    for line in transcripts.lines(path):
        where: Origin = {
            "session": string(line, "sessionId"),
            "time": timestamp(line.get("timestamp")),
            "cwd": string(line, "cwd"),
            "branch": string(line, "gitBranch"),
            "record": string(line, "uuid"),
        }
        for step in _steps(line, waiting):
            yield at(where, step)


def _steps(line: JsonObject, waiting: dict[str, ToolUse]) -> Iterator[Step]:
    type, parts = string(line, "type"), records(record(line.get("message")).get("parts"))
    if type == "user":
        source = line.get("provenance") or line.get("subtype") or "real_user"
        if source == "real_user" and not line.get("isSidechain"):
            text = string(record(line.get("systemPayload")), "displayText") or words_of(parts)
            yield {"kind": "prompt", "text": _typed(text)}
    elif type == "assistant":
        yield {"kind": "reply", "text": words_of([p for p in parts if not p.get("thought")])}
        for use in filter(None, (record(part.get("functionCall")) for part in parts)):
            waiting[string(use, "id")] = _use(string(use, "name"), use.get("args"))
    elif type == "tool_result":
        for result in (record(part.get("functionResponse")) for part in parts):
            if tool := waiting.pop(string(result, "id"), None):
                response = record(result.get("response"))
                yield _ended(tool, string(response, "output", "error"), "error" in response)
    elif type != "system":
        yield transcripts.UNKNOWN


def _use(tool: str, input: object) -> ToolUse:
    if tool == "tool_call":  # how it calls a tool whose description is loaded on demand
        return {"tool": string(record(input), "name"), "input": record(input).get("arguments")}
    return {"tool": tool, "input": input}


def _ended(tool: ToolUse, output: str, failed: bool) -> Step:
    if tool["tool"] == "exit_plan_mode" and not failed and output.startswith("User approved"):
        return {"kind": "contract", "text": string(record(tool["input"]), "plan")}
    output = output.partition("\n\n" + OFFER_START)[0]  # in a transcript, advice follows
    return gemini.finished_step(tool, output, failed)


def _typed(text: str) -> str:
    return claude.typed(gemini.typed(text.partition("<qwen:user-prompt-submit-context>")[0]))
