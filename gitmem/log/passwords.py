"""Secrets with no shape of their own, known by the name that they are assigned to.

`password: hunter2` and `password: add a reset form` differ only in the value, so the less a name
and its syntax promise a secret, the more the value must look like one.
"""

from __future__ import annotations

import re

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterator

CLUES = "pass pwd secret token key auth credential"

_KEYWORD = (
    r"(?:pass(?:w(?:or)?d|phrase|code)?|pwd|secret|token|key|auth|credentials?)"
    r"(?:[_-]?(?:\d{1,3}|prod(?:uction)?|dev|test|staging|live|old|new|value|base|b(?:ase)?64"
    r"|data|confirm(?:ation)?))?"
)
_SEPARATOR = (
    r"""(?:\\{0,3}["'])?\]?[ \t]{0,40}+(?:(?::[ ]?[\w&|\[\] ]{1,30}?[ ])?[:?]?=>?(?!=)|:(?!:))[ \t]{0,40}+"""
    r"""|["']?,?\s{1,40}+["']?value["']?: ?|["'], ?(?=["'])|>(?=[^<\n]{1,200}+</)| is:? | """
)
_ASSIGNMENT = rf"(?ai)(?=[pstkac])({_KEYWORD})(?![\w-])({_SEPARATOR})(?=\S)"
_QUOTED = (
    r'''(?s)[bru]?(?:"""(.*?)(?:"""|\Z)|\'\'\'(.*?)(?:\'\'\'|\Z)|\\"((?:[^\\\n]++|\\[^"])*+)'''
    r"""|"((?:[^"\\\n]++|\\.)*+)|'((?:[^'\\\n]++|\\.|'')*+)|`([^`\n]*+))"""
)
_BARE = r"""(?:[^\s"'`\\]++|\\[^nr"\s]|["'](?=\w))*+"""
_BLOCK = r"[|>][+-]?\r?\n([ ]++)(\S[^\r\n]*+(?:\r?\n\1[^\r\n]++)*+)"
_GLANCE = 200  # how much of a value is read to judge it; this keeps the time linear

_SURE_NAME = (
    r"(?:pass(?:w(?:or)?d|phrase|code)|secret|(?:db|smtp|mail|user|admin|root|mysql|ssh)_?(?:pass|pwd)"
    r"|(?:api|access|auth|refresh|bearer|session|private|bot|oauth|security)_?token"
    r"|(?:api|access|secret|private|signing|encryption|master|license|account|subscription)_?key)$"
)
_LIKELY_NAME = r"(?:token|credentials?|(?:^|_)(?:pass|pwd|auth)|(?:app|client|auth|service)_key)$"
_PLACEHOLDER = (
    r"(?s)\W*+|[xX.*]++|\$[A-Z_][A-Z_\d]*+|\$[a-z_]++|\$\d|\$[{(].*|\$env:.*|[#%]?\{.*|<.*>|<[a-z]++"
    r"|%\w++%|%(?:\(\w++\))?[sr]|\[[A-Za-z_ ]++\]|(?i:your[_ -].*)|(?:~|\.\.?)/.*|(?:/[a-z._-]++){2}.*"
    r"|https?://.*"
)
_WORDS = frozenset(
    "none null nil undefined true false yes no on off str string bytes bool boolean int number any "  # noqa: SIM905
    "text object required optional unset empty redacted hidden masked inherit include value".split()
)


def is_literal(value: str) -> bool:
    """Whether this is a value itself, not a variable, a placeholder or the path of a file."""
    return value.lower() not in _WORDS and not re.fullmatch(_PLACEHOLDER, value)


def looks_random(value: str) -> bool:
    """Whether a value mixes its characters as words, numbers and names do not."""
    if len(value) < 6 or " " in value or not value.isascii():
        return False
    mixed = r"[A-Za-z]\d|\d[A-Za-z]|[A-Za-z][_-]\d{3}|\w[!@#$%^*]\w|(?:[a-z][A-Z]{2}[a-z]{1,3}){2}"
    return re.search(mixed, value) is not None


def certainty(name: str) -> int:
    """2 if this name holds a secret, 1 if it may (`token`), and 0 if it does not."""
    name = name[-60:]
    keyword = re.search(f"(?ai){_KEYWORD}$", name)
    if keyword is None or name in ("PWD", "PASS"):  # the shell's folder; a test's result
        return 0
    stem = re.match(
        r"(?i)pass(?:w(?:or)?d|phrase|code)?|pwd|secret|token|key|auth|credential", keyword[0]
    )
    name = name[: keyword.start()] + (stem[0] if stem else "")
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).lower()
    if re.search(_SURE_NAME, words):
        return 2
    if re.search(_LIKELY_NAME, words):
        return 2 if name.isupper() and not words.endswith("auth") else 1
    return int(name.isupper() and words.endswith("_key") and "public" not in words)


def is_secret(value: str, sureness: int) -> bool:
    """Whether a string under a name of that `certainty` is a secret."""
    if not sureness or not is_literal(value):
        return False
    return (
        sureness == 2
        or (len(value) >= 8 and looks_random(value))
        or (len(value) >= 20 and value.isalnum() and value.isascii())
    )


def assigned(text: str) -> Iterator[tuple[int, int]]:
    """Where the values of password-like names are."""
    done = 0
    for match in re.finditer(_ASSIGNMENT, text):
        if match.start() >= done and (span := _value(text, match)):
            yield span
            done = span[1]


def _value(text: str, match: re.Match[str]) -> tuple[int, int] | None:
    before = text[max(match.start() - 60, 0) : match.start()]
    lead = before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-")
    name = before[len(lead) :] + match[1]
    separator, at = match[2], match.end()
    sureness = certainty(name)
    if not sureness or name.startswith("--no-") or lead.endswith("[REDACTED:"):
        return None
    if separator == ">":
        end = text.index("</", at)
        return (at, end) if lead.endswith("<") and is_secret(text[at:end], sureness) else None
    if lead.endswith("/") and separator.startswith(":"):  # a path, as in `/etc/passwd: denied`
        return None
    if _is_loose(separator) and not name.startswith("--"):
        sureness -= 1
        if separator == " " and not re.search(r"(?:ENV|login \S+|WITH|with|ENCRYPTED) $", lead):
            return None
    if text[at] in "|>" and (block := re.compile(_BLOCK).match(text, at)):
        return block.span(2) if sureness == 2 else None
    if glance := re.compile(_QUOTED).match(text, at, at + _GLANCE):
        value = glance[glance.lastindex or 0]
        if not is_secret(value, sureness) or _is_between_strings(lead, separator, value):
            return None
        whole = re.compile(_QUOTED).match(text, at) or glance
        return whole.span(whole.lastindex or 0)
    value = _bare(text, at, at + _GLANCE, lead)
    after = text[at + len(value) : at + len(value) + 4]
    if not _is_bare_secret(lead, name, separator, value, after, sureness):
        return None
    return at, at + len(_bare(text, at, len(text), lead) if len(value) > _GLANCE // 2 else value)


def _is_loose(separator: str) -> bool:
    """Whether the name and the value merely stand side by side."""
    return not any(sign in separator for sign in ":=")


def _is_between_strings(lead: str, separator: str, value: str) -> bool:
    """Whether the quote closes a prompt, as in `input("Password: ")`, and opens no value."""
    return value[:1] in " ),;" or ("`" in lead[-1:] and "`" not in separator)


def _bare(text: str, at: int, end: int, lead: str) -> str:
    """A value without quotes. What ends it depends on whether it is in a URL or a list."""
    stop = {"?": "&", "&": "&", ";": ";"}.get(lead[-1:], "")
    found = re.compile(_BARE.replace(r"[^\s", rf"[^\s{stop}")).match(text, at, end)
    return found[0].rstrip(",;.)}]") if found else ""


def _is_bare_secret(
    lead: str, name: str, separator: str, value: str, after: str, sureness: int
) -> bool:
    if not is_secret(value, sureness) or (
        value.startswith(("-", "[", "(", "!", "&", "*", "=")) and not looks_random(value)
    ):
        return False
    tight = separator == "="
    in_call = lead.endswith(("(", ", ")) or after.startswith((",", ")"))
    if re.match(r"[A-Za-z_][\w.:>?!-]*+[(\[<]", value) and after[:1] in ("", *")]\r\n ,;\"'."):
        return False  # a call, a subscript or a generic type
    if (
        tight
        and not in_call
        and (name.isupper() or name.startswith("-") or (lead[-1:] in "?&;" and lead))
    ):
        return True
    if re.fullmatch(r"[A-Za-z_]\w*+(?:(?:\??\.|->|::)[A-Za-z_]\w*+)++", value) and len(value) < 50:
        return False  # an attribute
    is_name = re.fullmatch(rf"(?ai)\w*?{_KEYWORD}\w*+", value) is not None
    if is_name and (
        "_" in value or in_call or (value.isalpha() and ":" not in separator and not tight)
    ):
        return False
    if looks_random(value):
        return True
    if in_call or (value.lower() == name.lower() and ":" not in separator):
        return False
    if tight:
        return True
    ends = after[:1] in ("", "\r", "\n") or after.startswith((" #", " -", "\\n"))
    alone = not lead.rpartition("\n")[2].strip(" \t+-") or name.startswith("--")
    return (
        ends
        and (alone or value.isdecimal())
        and len(value) >= 4
        and not re.fullmatch(r"[A-Za-z]+(?:_[a-z]+|[A-Z][a-z]+)+", value)
    )
