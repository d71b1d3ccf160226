"""Decisions from the `Decision:`, `Why:`, `Rejected:` and `Supersedes:` lines of a commit."""

import re
from collections.abc import Iterator

from gitmem import Event
from gitmem_decisions.events import decision, stated_in, title_key

_OURS = ("decision", "why", "rejected", "supersedes")
_NOTHING = ("", "-", "n/a", "na", "none", "tbd", "todo")
_MAX_DECISIONS = 200
# A squash indents the messages that it joins, and a forge puts bullets before them.
_BULLET = re.compile(r"(?:[*•-]|\d{1,2}\.)\s+")
_LABELLED = re.compile(
    rf"(?:{_BULLET.pattern})?\*{{0,2}}([A-Za-z][\w-]*)\**\s?[:：](?:\*\*)?(?!//)(.*)"
)
_TRAILER = re.compile(
    r"\w+-[\w-]+:|(?:fix(?:es)?|closes?|resolves?|refs?|see):? \S*#?\d+$|\(cherry picked|# |-{3,}$",
    re.IGNORECASE,
)
_NEXT_MESSAGE = re.compile(r"commit [0-9a-f]{40}|# This is the commit message")

Group = dict[str, list[list[str]]]  # by name, each statement's lines


def decisions(commit: Event) -> Iterator[Event]:
    message = f"{commit.title}\n\n{commit.text}"
    if "decision" not in message.lower():
        return
    found: dict[str, Event] = {}
    for group in _groups(message, bulleted=commit.text.startswith("* ")):
        said = {name: _values(group.get(name, [])) for name in _OURS}
        for title in said["decision"]:
            why = "\n".join(said["why"])
            made = decision(title, why, said["rejected"], supersedes=said["supersedes"])
            if (id := title_key(title)) not in found or made.text or made.data:
                found[id] = made
    for id, made in list(found.items())[:_MAX_DECISIONS]:
        yield stated_in(commit, made, id)


def _values(statements: list[list[str]]) -> list[str]:
    joined = (" ".join(" ".join(lines).split()) for lines in statements)
    return [value for value in joined if value.lower().rstrip(".") not in _NOTHING]


def _groups(message: str, *, bulleted: bool) -> list[Group]:
    """Our lines by decision, each with the lines that it wraps onto."""
    groups: list[Group] = [{}]
    name, depth, in_sentence, in_code = "", 0, False, False
    for line in message.replace("\ufeff", "").splitlines():
        text, indent = line.strip(), len(line) - len(line.lstrip())
        in_code ^= text.count("```") == 1 and text.startswith("```")
        match = None if in_code else _LABELLED.fullmatch(text)
        # In running prose, a line may start with "decision:" by the accident of wrapping.
        if match and match[1].lower() in _OURS and not (in_sentence and match[1].islower()):
            name, depth, in_sentence = match[1].lower(), indent, False
            if name == "decision" and name in groups[-1]:
                groups.append({})
            groups[-1].setdefault(name, []).append([match[2].strip()])
        elif _NEXT_MESSAGE.match(line) or (bulleted and line.startswith("* ")):
            groups.append({})
            name, in_sentence = "", False
        elif not (name and text and _extend(groups[-1][name], name, text, indent > depth)):
            name, in_sentence = "", bool(text) and not match and text[-1] not in ".!?:"
    return groups


def _extend(statements: list[list[str]], name: str, text: str, indented: bool) -> bool:
    """Add a line to the last statement, if it belongs there."""
    last = statements[-1]
    if _TRAILER.match(text[:200]) and not indented:
        return False
    if name in ("rejected", "supersedes") and (bullet := _BULLET.match(text)):
        statements.append([text[bullet.end() :]])
        return True
    labelled = text[0].isupper() and _LABELLED.fullmatch(text)
    unfinished = text[0].islower() and not last[-1].endswith(".") and name != "supersedes"
    if indented or not last[-1] or (not labelled and (name == "why" or unfinished)):
        last.append(text)
        return True
    return False
