"""The reply of `git mem why`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import NamedTuple

from gitmem.answers import lookup
from gitmem.answers.conversations.meaning import context_of
from gitmem.answers.sections import add_sections
from gitmem.answers.why import place
from gitmem.answers.why.story.quotes import quotes
from gitmem.answers.why.story.walk import Story, follow
from gitmem.answers.why.trace import Tracer, Written, formatter_commits
from gitmem.base import times
from gitmem.base.event import Event
from gitmem.contract.event_json import event_json, labelled
from gitmem.contract.labels import Labels
from gitmem.contract.plugin_types import Section, Work
from gitmem.contract.replies import LabelledEvent, StoryCommit, WhyPrompt, WhyReply, WhySpan
from gitmem.git import worktrees
from gitmem.git.patches import WORK_TREE
from gitmem.git.repo import Repo
from gitmem.index.snapshot import Snapshot
from gitmem.links.edits import prompt_by_edit
from gitmem.status.labels import Labeler
from gitmem.workspace.workspace import Workspace

_MAX_STORY = 50


class _Source(NamedTuple):
    commit: str | None
    edit: str | None
    doubt: str | None


def why(
    workspace: Workspace, snapshot: Snapshot, path: str, line: int | None, end: int | None
) -> WhyReply:
    """With no `line`, the whole file. Commits and prompts are newest first."""
    if line is None and end is None:
        asked = place.parse(workspace, path)
    else:
        asked = place.Asked(workspace.path(path), line, end)
    selection = place.select(workspace.objects, asked)
    lines = None if selection.whole else (selection.lines[0], selection.lines[-1])
    return explain(workspace, snapshot, selection, selection.path, lines)


def explain(
    workspace: Workspace,
    snapshot: Snapshot,
    selection: place.Selection,
    path_now: str,
    lines_now: tuple[int, int] | None,
) -> WhyReply:
    """Plugins are asked about the place that the selection has now, as their anchors are."""
    repo, path, lines = workspace.repo, selection.path, selection.lines
    line = None if selection.whole else lines[0]
    formatters = formatter_commits(repo, snapshot)
    with ThreadPoolExecutor(1) as pool:  # both mostly wait for git
        walk = pool.submit(follow, repo, selection, formatters, _MAX_STORY)
        written = _trace(workspace, snapshot, selection, formatters)
    story = walk.result()
    edits = list(dict.fromkeys(w.claim.edit for w in written.values() if w.claim))
    prompts = prompt_by_edit(snapshot, edits)
    spans = list(spans_of(lines, written, prompts))
    ids = {span["commit"] for span in spans if span["commit"]}
    commits = _newest_first(lookup.commit_events(repo, workspace.redactor, snapshot, ids))
    sure = {span["prompt"] for span in spans if not span["doubt"]}

    labeler = Labeler(workspace, snapshot)

    def shown(event: Event) -> LabelledEvent:
        return labelled(event, labeler.labels(event))

    reply: WhyReply = {
        "path": path,
        "line": line,
        "end": lines[-1] if line and lines else None,
        "commit": shown(commits[0]) if commits else None,
        "commits": list(map(shown, commits)),
        "prompts": [
            prompt_json(snapshot, prompt, labeler.labels(prompt), sure=prompt.id in sure)
            for prompt in _newest_first(list(dict.fromkeys(prompts.values())))
        ],
        "uncommitted": any(span["commit"] is None for span in spans),
        "doubtful": any(span["doubt"] for span in spans),
        "spans": spans,
        "story": [],
        "origin": None,
        "quotes": [],
        "story_cut": story.cut,
        "sections": [],
    }
    _add_story(reply, workspace, snapshot, labeler, story)
    if reply["origin"] and (origin := reply["origin"]["commit"]) and origin not in ids:
        commits += lookup.commit_events(repo, workspace.redactor, snapshot, {origin})
    work = Work(commits, [path_now], edits=edits, lines=lines_now)
    sections = []
    for section in workspace.plugins.collect("gitmem_why", Section, work=work):
        items = [shown(item) if isinstance(item, Event) else item for item in section.items]
        sections.append(Section(section.key, section.title, items, section.lines))
    add_sections(reply, sections)
    return reply


def prompt_json(snapshot: Snapshot, prompt: Event, labels: Labels, *, sure: bool) -> WhyPrompt:
    context = list(map(event_json, context_of(snapshot, prompt)))
    return {**labelled(prompt, labels), "doubtful": not sure, "context": context}


def _trace(
    workspace: Workspace, snapshot: Snapshot, selection: place.Selection, formatters: set[str]
) -> dict[int, Written]:
    path, lines = selection.path, selection.lines
    tracer = Tracer(workspace.repo, workspace.redactor, snapshot, formatters)
    if selection.commit == WORK_TREE and not _is_tracked(workspace.repo, path):
        return tracer.trace_untracked(selection.as_new_file(), lines)
    return tracer.trace(selection.commit, path, lines)


def _add_story(
    reply: WhyReply, workspace: Workspace, snapshot: Snapshot, labeler: Labeler, story: Story
) -> None:
    repo, redactor = workspace.repo, workspace.redactor
    ids = {step.commit for step in story.steps}
    events = {event.commit: event for event in lookup.commit_events(repo, redactor, snapshot, ids)}
    for step in story.steps:
        event = events[step.commit]
        entry: StoryCommit = {
            **labelled(event, labeler.labels(event)),
            "mechanical": bool(step.how),
            "how": step.how,
        }
        reply["story"].append(entry)
        if not step.how and not reply["origin"]:
            reply["origin"] = entry
            if not event.data.get("shallow"):  # which would seem to have written every line
                reply["quotes"] = quotes(repo, redactor, step, event)


def _is_tracked(repo: Repo, path: str) -> bool:
    return bool(repo.head()[0] and worktrees.is_tracked(repo, path))


def spans_of(
    lines: range, written: dict[int, Written], prompts: dict[str, Event]
) -> Iterator[WhySpan]:
    """The runs of lines that have the same source."""

    def source_of(line: int) -> _Source:
        commit, claim, doubt = written[line]
        return _Source(commit or None, claim.edit.id if claim else None, doubt)

    for source, group in groupby(lines, source_of):
        numbers = list(group)
        prompt = prompts.get(source.edit) if source.edit else None
        yield {
            "line": numbers[0],
            "end": numbers[-1],
            "commit": source.commit,
            "prompt": prompt.id if prompt else None,
            "edit": source.edit,
            "doubt": source.doubt,
        }


def _newest_first(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: times.from_iso(event.time))[::-1]
