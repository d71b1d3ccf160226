"""Decisions from the `Decision:`, `Why:`, `Rejected:` and `Supersedes:` lines of a commit."""

import re
from collections.abc import Iterator

from gitmem import Event
from gitmem_decisions.record import decision, stated_in, title_key

# A squash indents the messages that it joins, and a forge puts bullets before them.
_LINE = r"[\s\ufeff]*(?:[*-]\s+)?(?:\*\*)?([A-Za-z][\w-]*)\s?[:：](?:\*\*)?(?!//)(.*)"
_OURS = ("decision", "why", "rejected", "supersedes")


def decisions(commit: Event) -> Iterator[Event]:
    message = f"{commit.title}\n\n{commit.text}"
    if "decision" not in message.lower():
        return
    groups: list[dict[str, list[str]]] = [{name: [] for name in _OURS}]
    for name, value in _statements(message):
        if name == "decision" and groups[-1]["decision"]:
            groups.append({name: [] for name in _OURS})
        groups[-1][name].append(value)
    for group in groups:
        for title in group["decision"]:
            made = decision(
                title, "\n".join(group["why"]), group["rejected"], supersedes=group["supersedes"]
            )
            yield stated_in(commit, made, title_key(title))


def _statements(message: str) -> Iterator[tuple[str, str]]:
    """Our lines, each with the lines that it wraps onto."""
    found: list[list[str]] = []
    open_to_more, in_prose, depth = False, False, 0
    for line in message.splitlines():
        match = re.fullmatch(_LINE, line)
        text, indent = line.strip(), len(line) - len(line.lstrip())
        # In running prose, a line may start with "decision:" by the accident of wrapping.
        if match and match[1].lower() in _OURS and not (in_prose and match[1].islower()):
            found.append([match[1].lower(), match[2]])
            open_to_more, in_prose, depth = True, False, indent
        elif not text or (match and "-" in match[1]) or text.startswith(("(cherry picked", "# ")):
            open_to_more = in_prose = False
        elif open_to_more and _continues(found[-1], text, indent > depth, bool(match)):
            found[-1].append(text)
        else:
            open_to_more, in_prose = False, not match
    for name, *parts in found:
        if value := " ".join(" ".join(parts).split()):
            yield name, value


def _continues(statement: list[str], text: str, indented: bool, labelled: bool) -> bool:
    if indented or not statement[-1].strip():
        return True
    if labelled and text[0].isupper():
        return False
    unfinished = text[0].islower() and not statement[-1].rstrip().endswith(".")
    return statement[0] == "why" or (unfinished and statement[0] != "supersedes")
