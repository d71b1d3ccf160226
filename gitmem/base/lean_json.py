"""JSON through the C functions that `json` uses. `json` itself loads `re`, which slows a hook."""

from __future__ import annotations

import _json
from _json import encode_basestring as quote
from _json import encode_basestring_ascii as quote_ascii

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

__all__ = ["decoder", "dumps", "encoder", "loads", "quote"]


class _Options:
    object_hook = object_pairs_hook = None
    parse_float, parse_int, parse_constant = float, int, float

    def __init__(self, strict: bool) -> None:
        self.strict = strict


def decoder(*, strict: bool = True) -> Callable[[str | bytes], Any]:
    """`json.loads`, with this option. All but the usual case is left to `json`, errors too."""
    scan = _json.make_scanner(_Options(strict))  # type: ignore[arg-type]

    def parse(raw: str | bytes) -> Any:
        try:
            text = raw if isinstance(raw, str) else raw.decode()
            value, end = scan(text, 0)
            if end == len(text) or not text[end:].strip(" \t\n\r"):
                return value
        except (StopIteration, ValueError, SystemError):  # the last while `json` is not loaded
            pass
        from json import JSONDecoder

        from gitmem.base.text import decode

        return JSONDecoder(strict=strict).decode(raw if isinstance(raw, str) else decode(raw))

    return parse


def _refuse(value: object) -> NoReturn:
    raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")


def encoder(
    *,
    separators: tuple[str, str] = (", ", ": "),
    ensure_ascii: bool = True,
    sort_keys: bool = False,
    allow_nan: bool = True,
    default: Callable[[object], object] = _refuse,
) -> Callable[[object], str]:
    """`json.dumps`, with these options."""
    comma, colon = separators
    text = quote_ascii if ensure_ascii else quote
    pieces = _json.make_encoder(
        None, default, text, None, colon, comma, sort_keys, False, allow_nan
    )

    def encode(value: object) -> str:
        try:
            return "".join(pieces(value, 0))
        except RecursionError:
            raise ValueError("it contains itself, or is nested too deeply") from None

    return encode


loads = decoder()
dumps = encoder()
