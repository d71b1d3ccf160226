"""What a commit's message says that it reverts, in git's words or a forge's."""

import re
from typing import NamedTuple

from gitmem import Event, event_id
from gitmem_reverts.merges import parents
from gitmem_reverts.reverted import subject_key

_MAX_TARGETS = 50
_MAX_FILES = 1000
_MAX_MESSAGE = 50_000

_PULL = r"(?: \((?:#|!|pull request #)\d+\))?"
_QUOTED = rf'(?i)(?:Merged PR \d+: )?(Revert(?:\^\d+)?|Reapply|Reland):? ["“](.+)["”]{_PULL}\.?'
_CONVENTIONAL = rf"(?i)revert(?:\([^)]*\))?!?: (.+?){_PULL}"
# At the start of a line: prose such as "this partly reverts commit …" does not undo the work.
_COMMIT = (
    r"(?im)^[ \t*-]*(?:This reverts|Reverts|Reverted) commit\s+`?([0-9a-f]{7,64})\b`?"
    r"(?:\s\(.{0,300}, \d{4}-\d\d-\d\d\))?(?:, reversing\s+changes made to \w+)?[.,]?"
)
_TYPED = r"\w+(?:\([^)]*\))?!?: "  # a Conventional Commit's subject, as tools quote it
_REFS = r"(?im)^Refs?: ((?:[0-9a-f]{7,64}\b,? ?)+)$"
_NOISE = (
    r"(?im)^(?:Reverts \S*#\d+|This reverts (?:merge|pull) request \S*[!#]\d+\.?|"
    r"See merge request \S+|[\w-]+-(?:by|id|on|to): .*|\(cherry picked from .*|\* Revert \".*)$"
)
_SIGNATURE = (
    r"(?im)^(?:\W*(?:Generated|Made|Created|Written) (?:with|by|using) .{0,120}|-{3,}|"
    r"[a-z]+(?:-[a-z]+)+: (?:\S+|.*<\S+>)|(?:Cc|Link|Bug|Closes|Fixes): (?:\S+|.*<\S+>)|"
    r"https?://\S+/(?:code|session)\S*)[ \t]*$|^-- $[\s\S]*"
)


class Revert(NamedTuple):
    subject: str  # of the reverted commit; empty if the message does not give it
    commits: list[str]
    reason: str
    quotes: bool  # whether `subject` is surely the reverted commit's, not the revert's own words


def read(commit: Event) -> Revert | None:
    title, text = commit.title[:1000].strip(), commit.text[:_MAX_MESSAGE]
    text = _without_own_reverts(text)
    commits, subject = re.findall(_COMMIT, text), ""
    if quoted := re.fullmatch(_QUOTED, title):
        subject = quoted[2] if quoted[1].lower() == "revert" else f'Revert "{quoted[2]}"'
    elif conventional := re.fullmatch(_CONVENTIONAL, title):
        subject = conventional[1]
        commits += " ".join(re.findall(_REFS, text)).replace(",", " ").split()
        text = re.sub(_REFS, "", text)
    if not (subject or commits) or len(parents(commit)) > 1:
        return None  # a merge only repeats what the revert on its branch says
    text = re.sub(_SIGNATURE, "", re.sub(_NOISE, "", re.sub(_COMMIT, "", text)))
    reason = re.sub(r"\n\s*\n", "\n\n", text).strip()
    targets = list(dict.fromkeys(map(str.lower, commits)))[:_MAX_TARGETS]
    return Revert(subject, targets, reason, bool(quoted or re.match(_TYPED, subject)))


def _without_own_reverts(text: str) -> str:
    """A squash lists its branch's commits. One that reverts another of them undoes nothing here."""
    if "\n* Revert " not in text:
        return text
    kept, listed = [], set[str]()
    for part in re.split(r"(?m)^(?=\* )", text):
        subject = part.partition("\n")[0].removeprefix("* ").strip()
        if not ((quoted := re.fullmatch(_QUOTED, subject[:1000])) and quoted[2] in listed):
            kept.append(part)
        listed.add(subject)
    return "".join(kept)


def index_values(commit: Event) -> list[str]:
    """A value for each way to name the reverted commit, with the revert and all that it names."""
    if not (revert := read(commit)):
        return []
    keys = [target[:7] for target in revert.commits]
    keys += [subject_key(revert.subject)] if revert.subject else []
    return [" ".join([key, commit.commit or "", *revert.commits]) for key in keys]


def learnings(commit: Event) -> list[Event]:
    if not (revert := read(commit)):
        return []
    work, undone = _unwrapped(revert.subject)
    verdict = "Tried and taken back" if undone else "Brought back after a revert"
    if not revert.quotes:  # `revert: restore the layout` may say what the revert itself does
        verdict, work = "Took back earlier work", commit.title
    named = ", ".join(target[:12] for target in revert.commits)
    paragraphs = [revert.reason or "No reason was given.", named and f"Reverts {named}."]
    # A rebase changes the revert's id, but neither the ids in its message nor its author's date.
    identity = revert.commits or [subject_key(revert.subject), str(commit.data.get("author_time"))]
    learning = Event(
        "learning",
        f"{verdict}: {work}",
        "\n\n".join(filter(None, paragraphs)),
        id=event_id("revert", *identity),
        author=commit.author,
        files=commit.files[:_MAX_FILES],
        commit=commit.commit,
        branch=commit.branch,
        tags=["revert"],
        data={"reverts": revert.commits},
    )
    return [learning]


def _unwrapped(subject: str) -> tuple[str, bool]:
    """The work inside reverts of reverts, and whether reverting this subject takes it back."""
    undone = True
    while inner := re.fullmatch(_QUOTED, subject):
        subject, undone = inner[2], undone != (inner[1].lower() == "revert")
    return subject, undone
