"""Who wrote lines, and what covers them: for chosen lines, and for a diff's hunks."""

from typing import TypedDict

from gitmem.answers.browse import changes
from gitmem.answers.browse.files import commit_named
from gitmem.answers.browse.today import Today
from gitmem.answers.why import answer, names, place
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.contract.event_json import labelled
from gitmem.contract.plugin_types import Section, Work
from gitmem.contract.replies import WhyPrompt, WhyReply
from gitmem.git.diffs import ChangedFile, Hunk
from gitmem.git.objects import HUGE
from gitmem.index.snapshot import Snapshot
from gitmem.links.claims import Claim, Matcher
from gitmem.links.edits import prompt_by_edit, read_patches
from gitmem.status.labels import Labeler
from gitmem.workspace.workspace import Workspace

_MAX_HUNKS = 100  # of one file, about which the plugins are asked


class Definition(TypedDict):
    heading: str
    line: int
    end: int


class Explanation(TypedDict):
    why: WhyReply
    inside: Definition | None  # the function, class or section that holds the first line


class HunkSources(TypedDict):
    prompts: list[WhyPrompt]
    by_agent: bool
    records: list[object]  # the items of the plugins' sections


def of_lines(
    workspace: Workspace, snapshot: Snapshot, asked: place.Asked, at: str, *, widen: bool
) -> Explanation:
    """`why` in any commit. With `widen`, for the whole definition that holds the line."""
    selection = place.select(workspace.objects, asked, commit_named(workspace.repo, at))
    inside: Definition | None = None
    if found := names.around(workspace.repo, asked.path, selection.text, selection.lines[0]):
        heading, lines = found
        inside = {"heading": heading, "line": lines[0], "end": lines[-1]}
        selection = selection._replace(lines=lines) if widen else selection
    today = Today(workspace, snapshot, selection.commit, asked.path)
    lines_now = today.lines(selection.lines[0], selection.lines[-1])
    why = answer.explain(workspace, snapshot, selection, today.path or asked.path, lines_now)
    return {"why": why, "inside": inside}


def of_hunks(workspace: Workspace, snapshot: Snapshot, name: str, path: str) -> list[HunkSources]:
    """In the order of `changes.of_file`."""
    sides = changes.sides(workspace.objects, name)
    file = changes.named(sides, path)
    hunks = changes.diff_of(workspace.objects, file, changes.MAX_ROWS, HUGE)["hunks"]
    claims = _claims(workspace, snapshot, sides.commit, file)
    prompts = prompt_by_edit(snapshot, dict.fromkeys(claim.edit for claim in claims.values()))
    today, labeler = Today(workspace, snapshot, sides.commit, path), Labeler(workspace, snapshot)

    def shown(prompt: Event, sure: bool) -> WhyPrompt:
        return answer.prompt_json(snapshot, prompt, {}, sure=sure)

    def covering(hunk: Hunk) -> list[object]:
        changed = [row.new for row in hunk.rows if row.sign != " "]
        work = Work([], [today.path or path], lines=today.lines(changed[0], changed[-1]))
        return [
            labelled(item, labeler.labels(item)) if isinstance(item, Event) else item
            for section in workspace.plugins.collect("gitmem_why", Section, work=work)
            for item in section.items
        ]

    found: list[HunkSources] = []
    for number, hunk in enumerate(hunks):
        here = [claims[row.new] for row in hunk.rows if row.sign == "+" and row.new in claims]
        asked = {prompts[claim.edit.id] for claim in here if claim.edit.id in prompts}
        sure = {prompts.get(claim.edit.id) for claim in here if claim.sure}
        found.append(
            {
                "prompts": [shown(p, p in sure) for p in sorted(asked, key=lambda p: p.time)],
                "by_agent": bool(here),
                "records": covering(hunk) if number < _MAX_HUNKS else [],
            }
        )
    return found


def _claims(
    workspace: Workspace, snapshot: Snapshot, commit: str, file: ChangedFile
) -> dict[int, Claim]:
    if not snapshot.has(fields.KIND, "edit"):
        return {}
    matcher = Matcher(workspace.repo, workspace.redactor, snapshot)
    patches = read_patches(workspace.repo, [commit], {file.path, file.old_path})
    return matcher.claims(patches[0], patches[0].file(file.path)) if patches else {}
