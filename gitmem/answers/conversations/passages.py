"""The parts of a reply or a plan that matter later: what it proposed, and what it said remains."""

import re

from gitmem.answers import quoting
from gitmem.answers.conversations import prompts

_READ = 8000  # characters, from the end
_SHORT_ENDING = 160
_AIM = 240
_HEADINGS = ("remain", "left", "outstanding", "todo", "to do", "to-do", "what's left")
_NEXT = ("next:", "next step", "next up", "next, ", "next i ", "next is ")
_REMAINS = (
    "still to do", "still need", "still needs", "still have to", "still open", "still missing",
    "still pending", "left to do", "yet to", "what remains", "remains to be", "remain to be",
    "not done", "not yet done", "not started", "not yet started", "not implemented",
    "not yet implemented", "have not yet", "haven t yet", "haven t started",
)  # fmt: skip


def proposal(reply: str, answer: str) -> str:
    """The options that the answer picked, and the reply's closing words."""
    lines = _lines(reply)
    picked = []
    for option in prompts.picks(answer):
        start = rf"(?i)\W*(?:option |issue )?{option}[.):]"
        picked += [line for line in lines if re.match(start, line)][-1:]
    ending: list[str] = []
    while lines and sum(map(len, ending)) < (1 if picked else _SHORT_ENDING):
        ending.insert(0, lines.pop())
    # An ending in the middle of a list would leave out its first items.
    while ending and lines and len(ending) < 8 and not picked and _is_item(ending[0]):
        ending.insert(0, lines.pop())
    return " ".join(dict.fromkeys(picked + ending))


def remains(reply: str, *, or_next: bool = False) -> str:
    """What the reply says is still to do. `or_next` accepts a suggestion of what comes next."""
    lines = _lines(reply)
    for at, line in enumerate(lines):
        if _says_remains(line) or (or_next and line.lower().startswith(_NEXT)):
            end = at + 1
            while end < len(lines) and (_is_item(lines[end]) or lines[end - 1].endswith(":")):
                end += 1
            return " ".join(lines[at:end])
    return ""


def outline(plan: str) -> str:
    """A plan's title and first paragraph, then its steps."""
    rows = _without_code(plan[: 4 * _READ]).splitlines()
    lines = [row for row in map(str.strip, rows) if row]
    steps = [line for line in lines[1:] if line.startswith("###")]
    steps = steps or [line for line in lines[1:] if _is_item(line)]
    aim = next((line for line in lines[1:] if line[0] != "#" and line not in steps), "")
    aim = quoting.shortened(aim, _AIM)
    return " / ".join(filter(None, map(_unmarked, [*lines[:1], aim, *steps])))


def prose(reply: str) -> str:
    return " ".join(filter(None, map(_unmarked, _without_code(reply[:_READ]).splitlines())))


def _says_remains(line: str) -> bool:
    label = line.lower().lstrip("-*• ").partition(":")[0]
    is_heading = label.startswith(_HEADINGS) and len(label.split()) <= 4
    ends_so = line.rstrip(".:").endswith((" remain", " remains"))
    if not (is_heading or ends_so or prompts.has_phrase(line, _REMAINS)):
        return False
    denials = ("nothing", "none", "no") if ends_so else ("nothing", "none")
    return not prompts.has_phrase(line, denials)


def _lines(reply: str) -> list[str]:
    lines = map(_unmarked, _without_code(reply)[-_READ:].splitlines())
    return [line for line in lines if line.strip("-|: ")]


def _without_code(text: str) -> str:
    return "".join(text.split("```")[::2]) or text


def _unmarked(line: str) -> str:
    return line.replace("**", "").strip().lstrip("# ")


def _is_item(line: str) -> bool:
    return bool(re.match(r"[-*•] |\w\w?[.)] ", line))
