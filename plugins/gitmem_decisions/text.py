"""A file's bytes as text."""

import json


def decoded(content: bytes) -> str:
    """UTF-8, 16 or 32, with any line ends; anything else is taken for the Windows code page."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        text = content.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
