"""git-ai's notes: for each commit, the conversations up to then and the lines that they wrote."""

from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from gitmem.base.errors import warn
from gitmem.base.event import event_id
from gitmem.base.progress import Progress
from gitmem.base.text import decode
from gitmem.capture.agents import tools
from gitmem.capture.agents.adapters import claude
from gitmem.capture.agents.building import Source
from gitmem.capture.agents.importing import Import
from gitmem.capture.agents.values import MAX_BYTES, record, string, timestamp
from gitmem.capture.other_tools import git_ai_notes, roots
from gitmem.contract.agents import JsonObject, Step
from gitmem.git import other_tools, reach
from gitmem.git.blobs import BlobReader, reading_blobs
from gitmem.git.objects import Objects
from gitmem.git.other_tools import Blob, Stamp
from gitmem.git.repo import Repo

_NOT_TYPED = ("This session is being continued", "Base directory for this skill", "Caveat: ")


class _Mention(NamedTuple):
    """What one note says of a conversation, which by then had `length` messages."""

    length: int
    commit: str
    note: Blob
    ranges: dict[str, str]


def take_in(repo: Repo, job: Import, progress: Progress) -> None:
    tips = set(other_tools.note_refs(repo).values())
    notes = {
        (path.replace("/", ""), blob)
        for tip in tips
        for path, blob in other_tools.files(repo, tip).items()
        if reach.is_full_id(path.replace("/", ""))
    }
    stamps = other_tools.stamps(repo, reach.present(repo, [*tips, *(name for name, _ in notes)]))
    latest = max((stamps[tip].seconds for tip in tips), default=0)
    with reading_blobs(repo) as blobs, closing(Objects(repo)) as objects:
        by_session = _mentions(sorted(notes, key=str), blobs, job, progress)
        for done, (session, mentions) in enumerate(by_session.items()):
            progress("Reading conversations", done, len(by_session))
            mentions.sort(key=lambda mention: mention.length)
            here = [mention for mention in mentions if mention.commit in stamps]
            dated = [stamps[mention.commit] for mention in here]
            first = min(dated, key=lambda stamp: stamp.seconds, default=Stamp("", latest))
            with job.reading(f"the note of {mentions[-1].commit}"):
                found = git_ai_notes.conversations(blobs.read(mentions[-1].note.id))
                whole = next(one for one in found if one.session == session)
                steps = [
                    step | {"session": session} for step in _steps(whole.messages, here, objects)
                ]
                touched = {path for mention in mentions for path in mention.ranges}
                placed = roots.placed(steps, touched, set(), repo.root or repo.git_dir)
                source = Source(whole.agent or "unknown", whole.author or first.author, "git-ai")
                job.add(placed, source, first.seconds * 1000)


def _mentions(
    notes: list[tuple[str, Blob]], blobs: BlobReader, job: Import, progress: Progress
) -> dict[str, list[_Mention]]:
    found: dict[str, list[_Mention]] = {}
    wordless = unreadable = 0
    for done, (commit, note) in enumerate(notes):
        progress("Reading notes", done, len(notes))
        if note.size is None:
            unreadable += 1
        elif note.size > MAX_BYTES:
            job.complain(f"the note of {commit}", f"it is over the limit of {MAX_BYTES:,} bytes")
        else:
            try:
                conversations = git_ai_notes.conversations(blobs.read(note.id))
            except ValueError:
                unreadable += 1
                continue
            wordless += not conversations
            for one in conversations:
                mention = _Mention(len(one.messages), commit, note, one.ranges)
                found.setdefault(one.session, []).append(mention)
    if unreadable:
        warn(f"{unreadable:,} of the notes are not in this clone, or not in git-ai's format")
    if wordless:
        warn(f"{wordless:,} of the notes hold no conversation; git-ai keeps none there since 1.3.4")
    return found


def _steps(
    messages: list[JsonObject], mentions: list[_Mention], objects: Objects
) -> Iterator[Step]:
    """The words and the edits. Other calls are left out, as a note has no results."""
    from_ranges = _edits_from_ranges(messages, mentions, objects)
    for index, step in enumerate(_as_steps(messages)):
        if step["kind"] != "tool" or _has_lines(step):
            yield step
        yield from from_ranges.get(index, ())


def _as_steps(messages: list[JsonObject]) -> Iterator[Step]:
    """One step for each message. Some versions of git-ai gave tools' results as the user's."""
    kinds = [string(message, "type") for message in messages]
    followers = [after for kind, after in pairwise(kinds) if kind == "tool_use" and after != kind]
    has_results = 2 * followers.count("user") > len(followers)
    awaited, is_expansion = 0, False
    for kind, message in zip(kinds, messages, strict=True):
        text = string(message, "text")
        step: Step = {"kind": "reply", "time": timestamp(message.get("timestamp"))}
        if kind == "tool_use":
            step |= {"kind": "tool", "tool": string(message, "name"), "input": message.get("input")}
            awaited += has_results
        elif kind == "user" and awaited:
            awaited -= 1
        elif kind == "user" and not (is_expansion or text.startswith(_NOT_TYPED)):
            step |= {"kind": "prompt", "text": claude.typed(text)}
        elif kind in ("assistant", "plan"):
            step["text"], awaited = text, 0
        elif kind not in ("user", "thinking"):
            step["kind"] = "unknown"
        is_expansion = kind == "user" and text.startswith("<command-message>")
        yield step


def _has_lines(step: Step) -> bool:
    changes = tools.changes(string(step, "tool"), step.get("input"))
    return any(new for pairs in changes.values() for _, new in pairs)


def _edits_from_ranges(
    messages: list[JsonObject], mentions: list[_Mention], objects: Objects
) -> dict[int, list[Step]]:
    """For calls that name a file but not what they wrote, as Cursor's do: the note's lines.

    Each edit goes after the file's last such call. It is uncertain if several prompts had some.
    """
    calls, turn = [], 0
    for index, step in enumerate(_as_steps(messages)):
        turn += step["kind"] == "prompt" and bool(step["text"])
        if step["kind"] == "tool" and _is_bare_edit(step):
            path = string(record(step["input"]), "file_path").replace("\\", "/")
            calls.append(_Call(index, turn, "/" + path))
    edits: dict[int, list[Step]] = {}
    taken: dict[str, int] = {}  # for each file, the messages that earlier commits account for
    for mention in mentions:
        for path, ranges in mention.ranges.items():
            since = range(taken.get(path, 0), mention.length)
            own = [call for call in calls if call.at in since and call.path.endswith("/" + path)]
            if own and (content := objects.read(mention.commit, path)):
                taken[path] = mention.length
                text = git_ai_notes.lines_in(decode(content), ranges)
                edit: Step = {"kind": "tool", "tool": "Write", "call": event_id(own[-1].at)}
                edit["input"] = {"file_path": path, "content": text}
                edit["uncertain"] = own[0].turn != own[-1].turn
                edits.setdefault(own[-1].at, []).append(edit)
    return edits


class _Call(NamedTuple):
    at: int
    turn: int
    path: str


def _is_bare_edit(step: Step) -> bool:
    name = string(step, "tool").lower()
    edits = "todo" not in name and any(
        word in name for word in ("edit", "write", "replace", "patch")
    )
    return edits and not _has_lines(step)
