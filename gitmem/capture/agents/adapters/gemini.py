"""Gemini CLI."""

from __future__ import annotations

import os

from gitmem.base.event import strings
from gitmem.base.text import decode
from gitmem.capture.agents import transcripts
from gitmem.capture.agents.adapters import shipped_manifest
from gitmem.capture.agents.values import (
    MAX_BYTES,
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
    "<session_context>", "<state_snapshot>", "System: Please continue",
    "I ran the following shell command:", "Here is the user's editor context as a JSON object",
    "Here is a summary of changes in the user's editor context",
)  # fmt: skip
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_TRAILERS = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ")
_ATTACHED = "--- Content from referenced files ---"


def manifest() -> Manifest:
    return shipped_manifest("gemini")


def hear(payload: JsonObject, event: str) -> Call | None:
    event = string(payload, "hook_event_name") or event
    call: Call = {
        "event": event,
        "session": string(payload, "session_id"),
        "cwd": string(payload, "cwd"),
    }
    call["stamp"] = string(payload, "timestamp")
    tool: ToolUse = {"tool": string(payload, "tool_name"), "input": payload.get("tool_input")}
    if event == "SessionStart":
        step: Step = {"kind": "session", "text": string(payload, "source") or "startup"}
        return call | {"steps": [step], "tell": ["start"]}
    if event == "BeforeAgent":
        step = {"kind": "prompt", "text": typed(string(payload, "prompt"))}
        summary = _latest_summary(string(payload, "transcript_path"))
        return call | {"steps": [step], "tell": ["prompt"], "compacted": summary}
    if event == "BeforeTool":
        return call | {"before": tool}
    if event == "AfterTool":
        response = record(payload.get("tool_response"))
        ended = finished_step(
            tool, words_of(response.get("llmContent")), bool(response.get("error"))
        )
        return call | {"steps": [ended], "tell": ["error", "edit"]}
    if event == "AfterAgent":
        reply = string(payload, "prompt_response").replace("[no response text]", "")
        return call | {"steps": [{"kind": "reply", "text": reply}], "ends": True}
    return None


def answer(call: Call, text: str, deny: bool) -> JsonObject:
    if deny:
        return {"decision": "deny", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": call["event"], "additionalContext": text}}


def notice(line: str) -> JsonObject:
    return {"systemMessage": line}


def find(roots: list[str]) -> list[str]:
    from hashlib import sha256

    home = os.path.join(transcripts.home("GEMINI_CLI_HOME"), ".gemini", "tmp")
    hashes = [sha256(os.fsencode(root)).hexdigest() for root in roots]
    found = []
    for path in transcripts.under(home, ".json", ".jsonl"):
        project, _, rest = path[len(home) + 1 :].partition("/")
        if rest.startswith("chats/") and (
            project in hashes or _project_root(path) or _header(path).get("projectHash") in hashes
        ):
            found.append(path)
    return found


def read(path: str) -> Iterator[Step]:
    header = _header(path)
    where: Origin = {"session": string(header, "sessionId"), "cwd": _project_root(path)}
    if header.get("kind") == "subagent":
        where |= {"session": os.path.basename(os.path.dirname(path)), "subagent": True}
    yield at(where, {"kind": "reply"})  # lets an import skip another project's file
    # A message that changes is written again, and `$set` repeats them all under new ids.
    messages: dict[str, JsonObject] = {}
    fresh: list[str] = []  # the ids of the new messages since the last line of another kind
    for line in records(header["messages"]) if "messages" in header else transcripts.lines(path):
        if "type" in line:
            if (id := string(line, "id") or str(len(messages))) not in messages:
                fresh.append(id)
            messages[id] = line
            continue
        if "$patch" in line:
            for id in _repeated(messages, fresh, strings(record(line["$patch"]).get("removeIds"))):
                messages[id] = {"type": "info"}
        elif not line.keys() & {"sessionId", "$set", "$rewindTo"}:
            yield transcripts.UNKNOWN
        fresh = []
    said: list[Step] = []
    for message in messages.values():
        for step in _steps(message):
            if step["kind"] == "reply":
                said.append(at(where, step))
                continue
            if step["kind"] == "prompt" and step["text"]:
                yield from _one_reply(said)
            yield at(where, step)
    yield from _one_reply(said)


def _repeated(messages: dict[str, JsonObject], fresh: list[str], removed: list[str]) -> list[str]:
    """What a rewrite of the history appended before its `$patch`: a summary, and the turns kept."""
    gone = {id: words_of(messages[id]) for id in removed if id in messages}
    added = [id for id in fresh if id not in gone]
    for place, id in enumerate(added):
        if _is_summary(messages[id]):
            return added[place:]
        if words_of(messages[id]) == _AFTER_SUMMARY:
            return added[max(place - 1, 0) :]
    said = set(filter(None, gone.values()))
    return [id for id in added if words_of(messages[id]) in said]


def _is_summary(message: JsonObject) -> bool:
    return message.get("type", "user") == "user" and "<state_snapshot>" in words_of(message)


def _steps(message: JsonObject) -> Iterator[Step]:
    content, time = message.get("content"), timestamp(message.get("timestamp"))
    if message["type"] == "user":
        yield {"kind": "prompt", "text": typed(words_of(content)), "time": time}
    elif message["type"] == "gemini":
        parts = [part for part in records(content) if not part.get("thought")]
        yield {"kind": "reply", "text": words_of(parts or content), "time": time}
        for use in records(message.get("toolCalls")):
            results = [record(part.get("functionResponse")) for part in records(use.get("result"))]
            responses = [record(result.get("response")) for result in results]
            output = "\n".join(string(response, "output", "error") for response in responses)
            tool: ToolUse = {"tool": string(use, "name"), "input": use.get("args")}
            step = finished_step(tool, output, use.get("status") != "success")
            if use.get("status") == "cancelled":  # no hook reports it, so its id can be used
                step["call"] = string(use, "id")
            yield step | {"time": timestamp(use.get("timestamp", time))}
    elif message["type"] not in ("info", "error", "warning"):
        yield transcripts.UNKNOWN


def _one_reply(said: list[Step]) -> Iterator[Step]:
    """All that was said in a turn, which is how the hook reports it."""
    if said and not said[-1].get("subagent"):
        yield said[-1] | {"text": "\n".join(step["text"] for step in said)}
    said.clear()


def finished_step(tool: ToolUse, output: str, failed: bool) -> Step:
    output = _without_context(output).strip().removeprefix("<untrusted_context>")
    output = output.removesuffix("</untrusted_context>").strip()
    if tool["tool"] == "exit_plan_mode" and output.startswith("Plan approved"):
        return {"kind": "contract", "text": _plan(output)}
    status = None
    if tool["tool"] == "run_shell_command" and "Output: " in output:
        lines = output.partition("Output: ")[2].split("\n")
        status = None if failed or record(tool["input"]).get("is_background") else 0
        for start in reversed(_TRAILERS):
            if lines[1:] and lines[-1].startswith(start):
                value = lines.pop().removeprefix(start)
                if start == "Exit Code: ":
                    status = number(value)
                elif start == "Signal: " and value not in ("0", "(none)"):
                    status = None
        output = "\n".join(lines).removesuffix("\nError: (none)").removeprefix("(empty)")
    return tool_step(tool) | {"output": output, "exit": status, "failed": failed}


def _latest_summary(transcript: str) -> str:
    """The last compaction's summary. Gemini's compaction hook also fires when none follows."""
    for line in transcripts.tail(transcript, "<state_snapshot>"):
        for message in records(record(line.get("$set")).get("messages")) or [line]:
            if _is_summary(message):
                return words_of(message)
    return ""


def _plan(approval: str) -> str:
    path = approval.partition("stored at: ")[2].partition("\n")[0].strip()
    return _small_file(path) if path.endswith(".md") else ""


def typed(text: str) -> str:
    """A prompt without what hooks added, and without the files that `@` attached."""
    text = _without_context(text).partition(_ATTACHED)[0].strip()
    return "" if text.startswith(_NOT_TYPED) else text


def _without_context(text: str) -> str:
    first, *rest = text.split("<hook_context>")
    return first + "".join(part.partition("</hook_context>")[2] for part in rest)


def _header(path: str) -> JsonObject:
    """The first record; in the older format, that is the whole file."""
    first = next(transcripts.lines(path), {})
    return first or record(_small_file(path))


def _project_root(path: str) -> str:
    project = path.rpartition("/chats/")[0]
    return _small_file(os.path.join(project, ".project_root")).strip() if project else ""


def _small_file(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        return decode(file.read(MAX_BYTES + 1), path).replace("\r\n", "\n")
