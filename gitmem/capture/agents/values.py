"""Reading an agent's JSON, where any field may be missing or of another type, into steps."""

from __future__ import annotations

from gitmem.base import lean_json

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gitmem.contract.agents import JsonObject, Origin, Step, ToolUse

MAX_BYTES = 32 << 20
MAX_NESTING = 200
_TEXT_KEYS = ("text", "stdout", "stderr", "output", "content", "file", "filenames", "message")
_decode = lean_json.decoder(strict=False)


def parse(raw: bytes | str) -> JsonObject:
    """One JSON object. Raises ValueError, saying why, for anything else or past the limits."""
    if len(raw) > MAX_BYTES:
        raise ValueError(f"the input is over the limit of {MAX_BYTES:,} bytes")
    try:
        value = _decode(raw)
        if len(raw) > 2 * MAX_NESTING and _brackets(raw) > MAX_NESTING and _too_deep(value):
            raise RecursionError
    except RecursionError:
        raise ValueError(f"the input is nested more than {MAX_NESTING} deep") from None
    if not isinstance(value, dict):
        raise ValueError("the input is not a JSON object")
    return value


def record(value: object) -> JsonObject:
    """The value as an object, parsed first if it is JSON text. Anything else gives `{}`."""
    if isinstance(value, dict):
        return value
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            return parse(value)
        except ValueError:
            return {}
    return {}


def records(value: object) -> list[JsonObject]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def string(source: Mapping[str, object], key: str, *others: str) -> str:
    """The first of these fields that holds text."""
    if (value := source.get(key)) and isinstance(value, str):
        return value
    return string(source, *others) if others else ""


def timestamp(value: object) -> str | float | None:
    return value if isinstance(value, (str, int, float)) else None


def words_of(value: object) -> str:
    """The text in a message or a result, however it is wrapped. Images and the like give none."""
    if isinstance(value, dict):
        value = [value[key] for key in _TEXT_KEYS if key in value]
    if isinstance(value, list):
        return "\n".join(filter(None, map(words_of, value)))
    return value if isinstance(value, str) else ""


def number(value: object) -> int | None:
    """An exit status: a small whole number, or the one that a text starts with."""
    if isinstance(value, str):
        word = "".join(value[:12].split()[:1]).rstrip(">.")
        return int(word) if word.removeprefix("-").isdecimal() else None
    return value if type(value) is int and abs(value) < 1 << 32 else None


def tool_step(use: ToolUse) -> Step:
    return {"kind": "tool", "tool": use["tool"], "input": use["input"]}


def at(where: Origin, step: Step) -> Step:
    """The step, with where and when it happened."""
    return {**where, **step}


def _brackets(raw: bytes | str) -> int:
    if isinstance(raw, str):
        return raw.count("{") + raw.count("[")
    return raw.count(b"{") + raw.count(b"[")


def _too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        if not (containers := [item for item in level if isinstance(item, dict | list)]):
            return False
        level = [c for v in containers for c in (v.values() if isinstance(v, dict) else v)]
    return True
