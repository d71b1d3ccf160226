"""Hashes of lines, by which an agent's edit is matched to a commit's content later."""

from __future__ import annotations

import zlib

_IGNORED = str.maketrans("'", '"', " \t\r,;")


def line_hashes(text: str) -> list[str]:
    """A hash for each line that is not blank, in order. Spacing and quoting do not count."""
    lines = filter(None, text.translate(_IGNORED).split("\n"))
    return [f"{zlib.crc32(line.encode(errors='replace')):08x}" for line in lines]
