"""Writing to the user: stored text made harmless, colour, and git's pager."""

import os
import re
import sys

from gitmem.base.event import dump_json
from gitmem.base.text import decode_exactly

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_VISIBLE = {point: ascii(chr(point))[1:-1] for point in _CONTROLS if chr(point) not in "\n\t"}
_RAW_IN_JSON = rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]"
_ESCAPED_BYTES = {0xDC00 + byte: f"\\x{byte:02x}" for byte in range(0x80, 0x100)}
_CODES = {
    "bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34",
    "cyan": "36", "match": "1;31",
}  # fmt: skip


class Styled(str):
    """Text whose stored parts have all been through `safe`, so its escape codes are ours."""


def safe(text: str) -> str:
    """Text that cannot move the cursor, change colours or reorder a line."""
    return text.replace("\r\n", "\n").translate(_VISIBLE)


def decode_escaped(raw: bytes) -> str:
    r"""UTF-8 text in which any other byte shows as an escape, such as `\xe9`."""
    return decode_exactly(raw).translate(_ESCAPED_BYTES)


def one_line(text: str) -> str:
    return safe(" ".join(text.split()))


class Style:
    """`style("yellow", text)` colours text that is already safe, if the output takes colour."""

    def __init__(self) -> None:
        self.on_terminal = sys.stdout.isatty() or bool(os.environ.get("GIT_PAGER_IN_USE"))
        self._colour = self.on_terminal and _takes_colour()
        columns = os.environ.get("COLUMNS", "")  # git takes it too
        if columns.isdecimal() and len(columns) < 5:
            self.width = max(int(columns), 40)
        else:
            self.width = size()[0] if self.on_terminal else 120

    def __call__(self, name: str, text: str) -> str:
        return f"\x1b[{_CODES[name]}m{text}\x1b[m" if self._colour and text else text


def size() -> tuple[int, int]:
    for fd in (1, 2):
        try:
            columns, lines = os.get_terminal_size(fd)
            return max(columns or 100, 40), lines or 24
        except OSError:
            continue
    return 100, 24


def write(text: str) -> None:
    sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))


def write_json(data: object) -> None:
    encoded = dump_json(data)
    if not encoded.isascii() or b"\x7f" in encoded:
        encoded = re.sub(
            _RAW_IN_JSON, lambda raw: b"\\u%04x" % ord(decode_exactly(raw[0])), encoded
        )
    sys.stdout.buffer.write(encoded + b"\n")


def page(text: str) -> None:
    """Print text, through git's pager if it is longer than the terminal."""
    text = (text if isinstance(text, Styled) else safe(text)).removesuffix("\n") + "\n"
    if not (sys.stdout.isatty() and text.count("\n") >= size()[1] and _page(text)):
        write(text)


def say(label: str, message: str) -> None:
    """An error, a warning or a hint, on standard error."""
    sys.stdout.flush()
    if sys.stderr.isatty() and _takes_colour():
        label = f"\x1b[{_CODES['red' if label == 'error' else 'yellow']}m{label}\x1b[m"
    print(f"{label}: {safe(message)}", file=sys.stderr)


def _takes_colour() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _page(text: str) -> bool:
    import signal
    import subprocess

    from gitmem.git import pager

    if not (command := pager.command()):
        return False
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the pager's to handle
    content = text.encode(sys.stdout.encoding, "backslashreplace")
    env = {"LESS": "FRX", "LV": "-c"} | dict(os.environ)
    return subprocess.run(command, shell=True, input=content, env=env).returncode != 127
