"""What a commit says about some lines: in its message, a changelog or a comment."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from gitmem.answers.why.story.walk import Step
from gitmem.base.event import Event
from gitmem.base.text import decode, encode_exactly
from gitmem.contract.replies import Quote
from gitmem.git import commits
from gitmem.git.patches import Line
from gitmem.git.repo import Repo
from gitmem.index.changes.reading import is_prose
from gitmem.links.edits import read_patches
from gitmem.privacy.redact import Redactor

_SHORT = 600  # characters of a message that is quoted whole
_LONGEST = 1200
_AROUND = 12  # lines

_CHANGELOG = re.compile(
    r"(?i)(?:^|/)(?:(?:change(?:s|log)|news|history|release[-_]?notes)(?:\.(?:md|rst|txt|adoc))?$"
    r"|(?:changelog(?:\.d)?|\.changeset|newsfragments|relnotes)/)"
)
_TRAILER = re.compile(
    r"(?i)(?:[\w-]+-(?:by|id|to|session|checkpoint)|cc):\s|-{3,}$|.{,3}generated with"
)
_BULLET = re.compile(r"\s{,3}[-*+]\s")
_COMMENT = re.compile(r"\s*(?:#+:?(?=\s|$)|//[/!]?|/\*+|\*+(?=\s|/|$)/?|--(?=\s)|;;+)\s?")
_COMMON_STEMS = frozenset((
    "thi", "that", "with", "from", "when", "then", "than", "self", "return", "have", "into",
    "only", "else", "func",
))  # fmt: skip


def quotes(repo: Repo, redactor: Redactor, step: Step, event: Event) -> list[Quote]:
    """Each text is masked whole, before any of it is chosen or cut."""
    path = step.file.path
    hidden = redactor.is_private(path)
    words = Counter(_words(path)) if hidden else _weighted_words(step)
    found: list[Quote] = []
    body = redactor.text(commits.headers(repo, [step.commit])[0].body)
    if text := _of_message(body, words):
        found.append({"source": "message", "path": None, "text": _cut(text)})
    logs = [name for name in event.files if _CHANGELOG.search(name) and name != path]
    logs = [name for name in logs if not redactor.is_private(name)]
    for patch in read_patches(repo, [step.commit], logs[:5]) if logs else ():
        entries = {
            entry: file.path
            for file in patch.files
            for entry in _entries(redactor.text(_text(file.added)))
        }
        if entry := (next(iter(entries)) if len(entries) == 1 else _best(list(entries), words)):
            found.append({"source": "changelog", "path": entries[entry], "text": _cut(entry)})
    if not hidden and not is_prose(path) and (comment := _comment(redactor, step)):
        found.append({"source": "comment", "path": path, "text": _cut(comment)})
    return found


def _of_message(body: str, words: Counter[str]) -> str:
    rows = [row.rstrip() for row in body.split("\n") if not _TRAILER.match(row.strip())]
    body = "\n".join(rows).strip("\n")
    if len(body) <= _SHORT:
        return body
    parts = _paragraphs(body)
    best = _best(parts, words)
    if best is None:
        # The first of a squash's many messages is no likelier than another.
        return "" if sum(part.startswith("* ") for part in parts) > 1 else parts[0]
    at = parts.index(best)
    if best.startswith("* ") and "\n" not in best:  # a squashed commit's subject, before its body
        following = parts[at + 1 : at + 2]
        return "\n\n".join([best, *(part for part in following if not part.startswith("* "))])
    if at and (len(best) < _SHORT // 2 or parts[at - 1].startswith("* ")):
        before = parts[at - 1]  # the problem often stands before the remedy
        if not _BULLET.match(best) and len(before) + len(best) < _LONGEST:
            return f"{before}\n\n{best}"
    return best


def _paragraphs(text: str) -> list[str]:
    """An item of a list counts as one."""
    parts = re.split(r"\n\s*\n|\n(?=[-*+] )", text)
    return [part.strip("\n") for part in parts if part.strip()]


def _entries(text: str) -> list[str]:
    parts = [" ".join(part.split()) for part in _paragraphs(text)]
    sentences = [part for part in parts if part.count(" ") >= 3 and not part.startswith("#")]
    return [part.lstrip("-*+ ") for part in sentences if not re.search("[-=~]{4}", part)]


def _best(parts: list[str], words: Counter[str]) -> str | None:
    """The part that shares most of the rarer words, if it shares enough to be no accident."""
    held = [set(_words(part)) for part in parts]
    counts = Counter(word for some in held for word in some)

    def score(at: int) -> float:
        shared = sum(words[w] * math.log(1 + len(parts) / counts[w]) for w in held[at] & set(words))
        return shared / math.sqrt(10 + len(held[at]))

    best = max(range(len(parts)), key=score, default=None)
    if best is None or sum(words[word] for word in held[best]) < 3:
        return None
    return parts[best]


def _weighted_words(step: Step) -> Counter[str]:
    first = step.added[0].number if step.added else 0
    near = [line for line in step.file.added if abs(line.number - first) <= _AROUND]
    weights = dict.fromkeys(_words(_text(near)), 1)
    weights |= dict.fromkeys(_words(step.file.path.rpartition("/")[2].partition(".")[0]), 2)
    weights |= dict.fromkeys(_words(_text((step.added or step.removed)[:200])), 3)
    return Counter(weights)


def _words(text: str) -> Iterator[str]:
    """Each name whole, and the starts of the words in it."""
    for name in re.findall(r"[^\W\d]\w{3,}", text):
        parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
        if len(parts) != 1:
            yield name.lower()
        stems = (part.lower().removesuffix("s")[:6] for part in parts if len(part) > 3)
        yield from (stem for stem in stems if stem not in _COMMON_STEMS)


def _comment(redactor: Redactor, step: Step) -> str | None:
    """The comment that the commit wrote just above the lines, or else among them."""
    if not step.added:
        return None
    first = step.added[0]
    hunk = [line for line in step.file.added if line.hunk == first.hunk]
    blocks = [list(run) for is_comment, run in groupby(hunk, _is_comment) if is_comment]
    above = [block for block in blocks if block[-1].number < first.number]
    chosen = None
    if above and not _is_comment(first):
        between = [line for line in hunk if above[-1][-1].number < line.number < first.number]
        if len(between) <= 4 and all(line.text.strip(" \t\r})") for line in between):
            chosen = above[-1]
    if not chosen and len(step.lines) > 1:
        chosen = next((block for block in blocks if block[0].number in step.lines), None)
    if not chosen:
        return None
    rows = (_COMMENT.sub("", row, count=1) for row in _text(chosen).split("\n"))
    text = " ".join(redactor.text("\n".join(rows)).removesuffix("*/").split())
    return text if text.count(" ") >= 2 else None


def _is_comment(line: Line) -> bool:
    return bool(_COMMENT.match(line.text))


def _text(lines: list[Line]) -> str:
    """A blank line parts two hunks."""
    hunks = groupby(lines, lambda line: line.hunk)
    text = "\n\n".join("\n".join(line.text for line in run) for _, run in hunks)
    return decode(encode_exactly(text))


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST].rpartition(" ")[0] + " …"
