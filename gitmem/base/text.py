"""How bytes from outside become text. Each function is one library call.

Bytes of a known form, such as gitmem's own files or git's ids, are decoded where they are read.
"""

from __future__ import annotations

import io

from gitmem.base.errors import warn

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import BinaryIO

_REPLACEMENT = "\ufffd"
_PLAIN = ("ascii", "utf_8")


def decode(raw: bytes, name: str = "") -> str:
    """Text whose encoding is declared: UTF-8, or what a byte order mark says, as in JSON.

    What does not decode becomes U+FFFD. A warning then names the text, if it has a `name`.
    """
    import json  # most hooks need only `decode_utf8`

    text = raw.decode(json.detect_encoding(raw), "replace")
    if name and _REPLACEMENT in text and _REPLACEMENT.encode() not in raw:
        warn(f"{name} has bytes that are not UTF-8; they were read as {_REPLACEMENT}")
    return text


def decode_utf8(raw: bytes) -> str:
    """What gitmem or git wrote. What does not decode becomes U+FFFD."""
    return raw.decode("utf-8", "replace")


def decode_stream(file: io.BufferedReader[io.RawIOBase] | BinaryIO) -> io.TextIOWrapper:
    """As `decode`, for a file that is too large to hold. Bad bytes become lone surrogates."""
    import json

    buffered = file if isinstance(file, io.BufferedReader) else io.BufferedReader(file)  # type: ignore[type-var]
    encoding = json.detect_encoding(buffered.peek(4)[:4])
    errors = "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass"
    return io.TextIOWrapper(buffered, encoding, errors)


def decode_document(raw: bytes, name: str) -> str:
    """A document that someone saved, in whatever encoding. A warning names one that is a guess."""
    from charset_normalizer import from_bytes

    # With its usual threshold, it takes UTF-8 that has a diagram in it for a legacy code page.
    readings = from_bytes(raw, threshold=float("inf"), preemptive_behaviour=False)
    plain = (each for each in readings if each.encoding in _PLAIN and "\0" not in str(each))
    best = next(plain, readings.best())
    if best is None:
        warn(f"{name} is in no known encoding, so it was not read")
        return ""
    if best.encoding not in _PLAIN and not best.bom:
        warn(f"{name} is not UTF-8; it was read as {best.encoding}, which is a guess")
    return str(best)


def decode_exactly(raw: bytes) -> str:
    """UTF-8 that `encode_exactly` turns back into the same bytes: for paths and git's output."""
    return raw.decode("utf-8", "surrogateescape")


def encode_exactly(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
