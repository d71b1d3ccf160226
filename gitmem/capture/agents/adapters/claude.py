"""Claude Code."""

from __future__ import annotations

import os

from gitmem.base import lean_json
from gitmem.capture.agents import transcripts
from gitmem.capture.agents.adapters import shipped_manifest
from gitmem.capture.agents.values import (
    at,
    number,
    record,
    records,
    string,
    timestamp,
    tool_step,
    words_of,
)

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

_NOT_TYPED = (
    "<local-command-", "<task-notification>", "[Request interrupted by user", "<bash-",
    "<system-reminder>", "<teammate-message", "<cross-session-message", "<channel source=",
    "<scheduled-task", "<user-prompt-submit-hook>", "Stop hook feedback:",
    "This session is being continued from a previous conversation", "Operation stopped by hook:",
)  # fmt: skip
_ADDED_BY_CLIENT = ("ide_opened_file", "ide_selection", "ide_diagnostics", "system-reminder")
_MACHINE_SOURCES = ("system", "wakeup", "poll_event")  # endings, as of `loop_wakeup`
_BOOKKEEPING = frozenset((
    "summary", "system", "attachment", "progress", "file-history-snapshot", "queue-operation",
    "last-prompt", "permission-mode", "mode", "agent-name", "ai-title", "custom-title",
    "api-request", "api-request-route", "api-request-shape", "api-request-blob", "atis-latch",
    "tools-used", "call-started", "cost-state", "worktree-state", "pr-link", "tag",
))  # fmt: skip


def sender(payload: JsonObject) -> str | None:
    """The agent that really sent this: Cursor and Copilot run Claude Code's hooks too."""
    if "cursor_version" in payload:
        return "cursor"
    if "sessionId" in payload or "tool_result" in payload:
        return "copilot"
    return "copilot" if "timestamp" in payload and "COPILOT_CLI" in os.environ else None


def manifest() -> Manifest:
    return shipped_manifest("claude")


def hear(payload: JsonObject, event: str) -> Call | None:
    event = string(payload, "hook_event_name") or event
    call: Call = {
        "event": event,
        "session": string(payload, "session_id"),
        "cwd": string(payload, "cwd"),
    }
    tool: ToolUse = {"tool": string(payload, "tool_name"), "input": payload.get("tool_input")}
    stamp = string(payload, "prompt_id")
    step: Step
    if event == "SessionStart":
        step = {"kind": "session", "text": string(payload, "source") or "startup"}
        return call | {"steps": [step], "tell": ["start"], "compacted": step["text"] == "compact"}
    if event == "UserPromptSubmit":
        text = "" if _by_machine(payload) else typed(string(payload, "prompt"))
        step = {"kind": "prompt", "text": text}
        return call | {"steps": [step], "tell": ["prompt"], "stamp": stamp}
    if event == "PreToolUse":
        return call | {"before": tool, "tell": ["edit"]}
    if event in ("PostToolUse", "PostToolUseFailure"):
        failed, response = event != "PostToolUse", payload.get("tool_response")
        output = string(payload, "error") if failed else words_of(response)
        step = tool_step(tool) | {"call": string(payload, "tool_use_id")}
        step["subagent"] = "agent_id" in payload
        step["duration_ms"] = number(payload.get("duration_ms"))
        return call | {"steps": [_ended(step, output, record(response), failed)], "tell": ["error"]}
    if event == "Stop":
        step = {"kind": "reply", "text": string(payload, "last_assistant_message")}
        return call | {"steps": [step], "ends": True, "stamp": stamp}
    return None


def answer(call: Call, text: str, deny: bool) -> JsonObject:
    refusal = {"permissionDecision": "deny", "permissionDecisionReason": text}
    said = refusal if deny else {"additionalContext": text}
    return {"hookSpecificOutput": {"hookEventName": call["event"]} | said}


def notice(line: str) -> JsonObject:
    return {"systemMessage": line}


def find(roots: list[str]) -> list[str]:
    projects = os.path.join(transcripts.home("CLAUDE_CONFIG_DIR", ".claude"), "projects")
    # A worktree that was removed may have lain beside these. Each record names its folder.
    folders = transcripts.in_projects(projects, [os.path.dirname(root) for root in roots])
    return [path for folder in folders for path in transcripts.under(folder, ".jsonl")]


def read(path: str) -> Iterator[Step]:
    waiting: dict[str, Step] = {}  # tool calls whose results have not come yet
    for line in transcripts.lines(path):
        where: Origin = {
            "session": string(line, "sessionId"),
            "time": timestamp(line.get("timestamp")),
            "cwd": string(line, "cwd"),
            "branch": string(line, "gitBranch"),
            "subagent": bool(line.get("isSidechain")),
            "record": string(line, "uuid"),
        }
        for step in _steps(line, where, waiting):
            yield at(where, step)
    yield from waiting.values()


def _steps(line: JsonObject, where: Origin, waiting: dict[str, Step]) -> Iterator[Step]:
    type, content = string(line, "type"), record(line.get("message")).get("content")
    if type == "assistant":
        if not line.get("isSidechain") and not line.get("isApiErrorMessage"):
            yield {"kind": "reply", "text": _said(content)}
        for block in _blocks(content, "tool_use"):
            id = string(block, "id")
            tool: ToolUse = {"tool": string(block, "name"), "input": block.get("input")}
            waiting[id] = at(where, tool_step(tool)) | {"call": id, "unfinished": True}
    elif type == "user":
        for block in _blocks(content, "tool_result"):
            if step := waiting.pop(string(block, "tool_use_id"), None):
                output, details = words_of(block.get("content")), record(line.get("toolUseResult"))
                step |= {"time": where["time"], "unfinished": False}
                yield _ended(step, output, details, bool(block.get("is_error")))
        if not _by_machine(line):
            yield {"kind": "prompt", "text": typed(_said(content))}
    elif _is_queued_prompt(attachment := record(line.get("attachment"))):
        if not (_by_machine(line) or _by_machine(attachment)):
            yield {"kind": "prompt", "text": typed(_said(attachment.get("prompt")))}
    elif type not in _BOOKKEEPING:
        yield transcripts.UNKNOWN


def _is_queued_prompt(attachment: JsonObject) -> bool:
    return attachment.get("type") == "queued_command" and attachment.get("commandMode") == "prompt"


def _by_machine(turn: JsonObject) -> bool:
    return (
        string(turn, "promptSource", "source").endswith(_MACHINE_SOURCES)
        or record(turn.get("origin")).get("kind", "human") != "human"
        or any(map(turn.get, ("isMeta", "isSidechain", "isCompactSummary")))
    )


def _ended(step: Step, output: str, details: JsonObject, failed: bool) -> Step:
    """A tool call with its result. Claude Code states an exit status only if it is not 0."""
    input = record(step["input"])
    if step["tool"] == "ExitPlanMode" and not failed:
        return step | {"kind": "contract", "text": string(details, "plan") or string(input, "plan")}
    if step["tool"] == "TaskCreate":  # only the result has the id that later updates go by
        step = step | {"input": input | {"id": record(details.get("task")).get("id")}}
    if "answers" in details:  # a hook gets no text of a question's result
        output = lean_json.dumps({key: details.get(key) for key in ("answers", "annotations")})
    status = None
    if failed and output.startswith("Exit code "):
        status, output = number(output[10:]), output.partition("\n")[2]
    unsure = ("interrupted", "backgroundTaskId", "returnCodeInterpretation")
    if not (failed or input.get("run_in_background") or any(map(details.get, unsure))):
        status = 0
    hunks = records(details.get("structuredPatch"))
    diff = words_of([hunk.get("lines") for hunk in hunks]).split("\n") if hunks else None
    output = _without(output, "system-reminder")
    return step | {"kind": "tool", "output": output, "exit": status, "failed": failed, "diff": diff}


def _blocks(content: object, type: str) -> list[JsonObject]:
    return [block for block in records(content) if block.get("type") == type]


def _said(content: object) -> str:
    if isinstance(content, str):
        return content
    texts = [words_of(block.get("text")) for block in _blocks(content, "text")]
    return "\n".join(filter(None, texts))


def typed(text: str) -> str:
    """What a person typed, out of a user message. A slash command counts if it has arguments."""
    text = text.strip()
    for tag in _ADDED_BY_CLIENT if "<" in text else ():
        text = _without(text, tag).strip()
    if text.startswith(("<command-name>", "<command-message>")):
        name, args = (text.partition(f"<command-{tag}>")[2] for tag in ("name", "args"))
        args = args.partition("</command-args>")[0].strip()
        return f"{name.partition('<')[0]} {args}" if args else ""
    return "" if text.startswith(_NOT_TYPED) else text


def _without(text: str, tag: str) -> str:
    first, *rest = text.split(f"<{tag}>")
    ends = [part.partition(f"</{tag}>") for part in rest]
    return first + "".join(after if end else f"<{tag}>{part}" for part, end, after in ends)
