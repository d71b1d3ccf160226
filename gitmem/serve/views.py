"""The routes under `/page/`, which give the page what no command does. They are not promised."""

from argparse import Namespace
from typing import Annotated, NamedTuple

from pydantic import Field

from gitmem.answers.browse import changes, files, overview, sources, transcript
from gitmem.answers.browse.margin import margin as margin_of
from gitmem.answers.why.place import Asked
from gitmem.base.errors import GitmemError
from gitmem.base.event import Event
from gitmem.base.settings import MAX_REHYDRATE_BYTES
from gitmem.contract import fields
from gitmem.contract.event_json import labelled
from gitmem.contract.replies import EventJson, HistoryEntry
from gitmem.display.conversation import gist
from gitmem.git import diffs
from gitmem.git.objects import is_binary
from gitmem.index.snapshot import Snapshot
from gitmem.memory import Memory
from gitmem.operations.builtin.summary import OPERATION as SUMMARY
from gitmem.search.activity import histogram
from gitmem.serve import colours, markdown
from gitmem.serve.functions import Function
from gitmem.status.labels import Labeler
from gitmem.vql.conditions import Match
from gitmem.workspace.workspace import Workspace

Positive = Annotated[int, Field(ge=1, le=1_000_000)]

_VERSIONS = 10
_EVENTS_OF_A_VERSION = 8
_PEOPLE = 3
_SPOKEN = ("prompt", "reply", "contract", "conversation")
_VERBATIM = ("commit", "check", "tool", "edit", "error")


class Opened(NamedTuple):
    memory: Memory
    workspace: Workspace
    snapshot: Snapshot


def event(opened: Opened, id: str) -> object:
    """`show`, with the text as Markdown, and the labels of each link of its chain."""
    memory = opened.memory
    shown = memory.show(id, limit=1)
    if "events" in shown:
        return shown
    chain = [_labelled(memory, memory.get(link["id"])) for link in shown.get("chain", ())]
    _shorten(shown.get("context", []), shown["text"])
    is_prose = shown["kind"].partition(".")[0] not in _VERBATIM
    return {**shown, "chain": chain, "markdown": markdown.tree(shown["text"]) if is_prose else None}


def conversation(opened: Opened, session: str, page: Positive = 1, at: str = "") -> object:
    found = transcript.page(opened.snapshot, session, page, at)
    checks = results(opened, " ".join(e.id for e in found["events"] if e.kind == "check"))
    return {
        **found,
        "events": [_turn(event) | checks.get(event.id, {}) for event in found["events"]],
    }


def results(opened: Opened, ids: str) -> dict[str, dict[str, object]]:
    """The labels that only `show` gives, such as how a check ended, for several events."""
    labeler = Labeler(opened.workspace, opened.snapshot)
    events = opened.snapshot.all(Match(fields.ID, *ids.split()))
    return {event.id: dict(labeler.labels(event, whole=True)) for event in events}


def about_conversation(opened: Opened, session: str) -> object:
    """Apart from its events, since finding its commits can take a while."""
    memory = opened.memory
    brief = memory.resume(session)
    commits = [_labelled(memory, memory.get(commit)) for commit in brief["session"]["commits"]]
    return {**brief, "commits": commits}


def commit(opened: Opened, id: str) -> object:
    return changes.of_commit(opened.workspace.objects, id)


def diff(opened: Opened, commit: str, path: str) -> object:
    return changes.of_file(opened.workspace.objects, commit, path)


def hunks(opened: Opened, commit: str, path: str) -> object:
    found = sources.of_hunks(opened.workspace, opened.snapshot, commit, path)
    for prompt in (prompt for hunk in found for prompt in hunk["prompts"]):
        _shorten(prompt["context"], prompt["text"])
    return found


def place(opened: Opened, path: str = "", at: str = "") -> object:
    return files.place(opened.workspace, opened.snapshot, path, at)


def syntax(opened: Opened, commit: str, path: str, end: Positive) -> object:
    """The colours of a file's lines, up to `end`."""
    objects = opened.workspace.objects
    entry = objects.entry(objects.commit(commit), path)
    if not entry or entry.kind != "file" or objects.size(entry.id) > colours.MAX_BYTES:
        return []
    content = objects.blob(entry.id)
    # A string that is cut off would not be seen as one, so the lexer reads a little further.
    lines = [] if is_binary(content) else files.lines_of(content)[: end + 200]
    return colours.of_file(path, lines)[:end]


def margin(opened: Opened, path: str, at: str = "", traced: bool = False) -> object:
    def compute() -> object:
        return margin_of(opened.workspace, opened.snapshot, path, at, traced=traced)

    return opened.workspace.kept((margin, path, at, traced), compute)


def story(
    opened: Opened, path: str, line: int, end: int | None = None, at: str = "", widen: bool = False
) -> object:
    asked = Asked(opened.workspace.path(path), line, end)
    found = sources.of_lines(opened.workspace, opened.snapshot, asked, at, widen=widen)
    for prompt in found["why"]["prompts"]:
        _shorten(prompt["context"], prompt["text"])
    return found


def versions(opened: Opened, path: str, lines: str = "", page: Positive = 1) -> object:
    """A page of `history`, each version with its diff, and its events with their labels."""

    def compute() -> object:
        history = opened.memory.history(
            f"{path}:{lines}" if lines else path,
            content="patch" if lines else "none",
            limit=_VERSIONS,
            skip=(page - 1) * _VERSIONS,
            max_bytes=MAX_REHYDRATE_BYTES,
        )
        return {**history, "commits": [_version(opened, entry) for entry in history["commits"]]}

    return opened.workspace.kept((versions, path, lines, page), compute)


def records(opened: Opened, kind: str, limit: Annotated[int, Field(ge=1, le=1000)]) -> object:
    """The latest events of a kind whatever their status, and the ids of those that hold."""
    labeler = Labeler(opened.workspace, opened.snapshot)
    events = opened.memory.find(Match(fields.KIND, kind), limit=limit)
    labels = {event: labeler.labels(event) for event in events}
    return {
        "events": [labelled(event, labels[event]) for event in events],
        "holding": [event.id for event in events if not labeler.why_retired(event, labels[event])],
    }


def kinds(opened: Opened, query: str = "", any_word: bool = False) -> object:
    return overview.kinds_matching(opened.workspace, opened.snapshot, query, any_word)


def activity(opened: Opened, query: str = "", any_word: bool = False) -> object:
    return histogram(opened.workspace, opened.snapshot, query, any_word)


def summary(
    opened: Opened, range: str | None = None, since: str | None = None, author: str | None = None
) -> object:
    return opened.memory.summary(range, conversation=True, since=since, author=author)


def summary_to_paste(
    opened: Opened, range: str | None = None, since: str | None = None, author: str | None = None
) -> object:
    """What `summary --format markdown` prints, which has no prompts."""
    given = Namespace(range=range, since=since, author=author, conversation=False)
    given.format = "markdown"
    return SUMMARY.run(opened.memory, given).text


def project(opened: Opened) -> object:
    """The README's first paragraph, and the latest work."""
    path, text = overview.readme(opened.workspace)
    recent = [
        _labelled(opened.memory, each)
        for each in overview.recent(opened.workspace, opened.snapshot)
    ]
    return {"readme": path, "about": markdown.first_paragraph(text), "recent": recent}


def parts(opened: Opened) -> object:
    return overview.busiest_parts(opened.workspace, opened.snapshot)


def people(opened: Opened, path: str) -> object:
    return opened.workspace.kept((people, path), lambda: opened.memory.who(path, limit=_PEOPLE))


def warm_up(opened: Opened) -> None:
    """The first label of an edit links all edits to their commits, which can take seconds."""
    for edit in opened.memory.find(Match(fields.KIND, "edit"), limit=1):
        opened.memory.labels(edit)


def _shorten(context: list[EventJson], answer: str) -> None:
    for each in context:
        each["text"] = gist(each["kind"], each["text"], answer)


def _labelled(memory: Memory, event: Event) -> object:
    return labelled(event, memory.labels(event))


def _turn(event: Event) -> dict[str, object]:
    data = {name: value for name, value in event.data.items() if name != "lines"}
    turn = event.to_dict() | {"data": data}
    if event.kind in _SPOKEN:
        turn["markdown"] = markdown.tree("\n\n".join(filter(None, (event.title, event.text))))
    return turn


def _version(opened: Opened, entry: HistoryEntry) -> object:
    objects, path = opened.workspace.objects, entry["path"]
    shown: object
    try:
        parents = objects.commit(entry["commit"]).parents
        if (patch := entry.get("patch")) and "encoding" not in entry:
            old_path = entry.get("old_path", path)
            shown = {"path": path, "old_path": old_path, "hunks": diffs.parse(patch)}
        else:
            shown = changes.of_file(objects, entry["commit"], path, brief=True)
    except GitmemError as error:
        parents, shown = [], {"path": path, "hunks": [], "omitted": str(error)}
    # What is meant to last comes before the steps of the work.
    events = sorted(entry["events"], key=lambda event: event.kind in _VERBATIM)
    listed = [_labelled(opened.memory, event) for event in events[:_EVENTS_OF_A_VERSION]]
    added = {"diff": shown, "parents": parents, "more": len(events) - len(listed)}
    return {**entry, **added, "patch": None, "events": listed}


# What a view waits for before it shows, and what is put into it afterwards.
AWAITED: list[Function] = [
    event,
    conversation,
    commit,
    diff,
    place,
    story,
    versions,
    kinds,
    activity,
    project,
]
FILLED_IN: list[Function] = [about_conversation, hunks, syntax, results, records, parts, people]
SUMMARIES: list[Function] = [summary, summary_to_paste]  # can take seconds, so they have a lane
