"""Cursor: the editor and its `agent` command."""

from __future__ import annotations

import os

from gitmem.capture.agents import transcripts
from gitmem.capture.agents.adapters import shipped_manifest
from gitmem.capture.agents.values import number, record, records, string, words_of

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

    from gitmem.capture.agents.values import Record

# Cursor does not say which server an MCP tool belongs to.
_MAYBE_OURS = (
    "search", "show", "history", "decide", "note", "errors", "why", "context", "summary", "core",
    "confirm",
)  # fmt: skip


def manifest() -> Record:
    return shipped_manifest("cursor")


def hear(payload: Record, event: str) -> Record | None:
    event = string(payload, "hook_event_name") or event
    call: Record = {
        "session": string(payload, "conversation_id", "session_id"),
        "cwd": payload.get("cwd"),
        "stamp": string(payload, "tool_use_id", "generation_id"),
    }
    tool = {"tool": _named(string(payload, "tool_name")), "input": payload.get("tool_input")}
    if event == "sessionStart":
        return call | {"steps": [{"kind": "session", "text": "startup"}], "tell": ["start"]}
    if event == "beforeSubmitPrompt":
        step: Record = {"kind": "prompt", "text": string(payload, "prompt")}
        return call | {"steps": [step], "idle": {"continue": True}}
    if event == "preToolUse":  # Cursor refuses the tool if the answer names no permission
        return call | {"before": tool, "idle": {"permission": "allow"}}
    if event == "postToolUse":
        result = record(payload.get("tool_output"))
        output = words_of(result or payload.get("tool_output"))
        step = tool | {"kind": "tool", "output": output, "exit": number(result.get("exitCode"))}
        return call | {"steps": [step], "tell": ["error", "edit"]}
    if event == "postToolUseFailure":
        output = string(payload, "error_message")
        ran = payload.get("failure_type", "error") == "error" and not payload.get("is_interrupt")
        status = number(output.lower().partition("exit code")[2].lstrip(": ")) or 1
        step = tool | {"kind": "tool", "output": output, "failed": True}
        return call | {"steps": [step | {"exit": status if ran else None}], "tell": ["error"]}
    if event == "afterFileEdit":  # more exact than the postToolUse that follows it
        step = {"kind": "tool", "tool": "Write", "input": payload}
        return call | {"steps": [step], "route": "-edit"}
    if event == "afterAgentResponse":
        return call | {"steps": [{"kind": "reply", "text": _reply(string(payload, "text"))}]}
    return call | {"ends": event == "stop", "compacted": event == "preCompact"}


def answer(call: Record, text: str, deny: bool) -> Record:
    if deny:
        return {"permission": "deny", "user_message": text, "agent_message": text}
    return {"additional_context": text}


def find(roots: list[str]) -> list[str]:
    """Its records name no folder, so only a project named exactly after a root is taken."""
    names = {transcripts.slug(root) for root in roots}
    folders = transcripts.in_projects(os.path.expanduser("~/.cursor/projects"), roots)
    return [
        path
        for folder in folders
        if transcripts.slug(os.path.basename(folder)) in names
        for path in transcripts.under(os.path.join(folder, "agent-transcripts"), ".jsonl")
    ]


def read(path: str) -> Iterator[Record]:
    folder, name = os.path.split(path)
    subagent = os.path.basename(folder) == "subagents"
    session = os.path.basename(os.path.dirname(folder)) if subagent else name.rpartition(".")[0]
    where = {"session": session, "subagent": subagent}
    for line in transcripts.lines(path):
        content = record(line.get("message")).get("content")
        text = "" if subagent else words_of(content)
        if line.get("role") == "user":
            query = text.partition("<user_query>")[2].rpartition("</user_query>")[0]
            yield where | {"kind": "prompt", "text": query or text * (not text.startswith("<"))}
        elif line.get("role") == "assistant":
            yield where | {"kind": "reply", "text": _reply(text)}
            for block in records(content):
                if block.get("type") == "tool_use":
                    made = {"tool": _named(string(block, "name")), "input": block.get("input")}
                    yield where | made | {"kind": "tool"}
        else:
            yield transcripts.UNKNOWN


def _named(tool: str) -> str:
    ours = tool.startswith("MCP:") and (tool[4:] in _MAYBE_OURS or "gitmem" in tool)
    return f"mcp__gitmem__{tool[4:]}" if ours else tool


def _reply(text: str) -> str:
    """Cursor leaves this mark where the model's thinking was."""
    return text.strip().removesuffix("[REDACTED]")
