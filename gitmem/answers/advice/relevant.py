"""What to offer at a prompt: the best of the events that pass the gate, if they still hold."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from gitmem.answers import quoting
from gitmem.answers.advice import gate
from gitmem.answers.conversations.reader import Reader, is_spoken
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.contract.flags import flags
from gitmem.contract.plugin_types import Advice, Moment
from gitmem.git.reach import Reach
from gitmem.index.documents import origin
from gitmem.index.snapshot import Snapshot
from gitmem.status.labels import Labeler
from gitmem.vql.conditions import Match
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.labels import Labels

_NEAR_BEST = 0.7
_MOST_OFFERED = 3
_QUESTION = 40  # tokens of an earlier prompt, beside its answer


def to_prompt(reader: Reader, moment: Moment, passed: gate.Passed | None) -> list[Advice]:
    """`passed` is the gate's verdict, if it is known already."""
    workspace, snapshot = reader.workspace, reader.snapshot
    if passed is None:
        passed = gate.passing(snapshot, moment, lasting_kinds(workspace))
    scored = [
        (score * workspace.kinds[event.kind].weight, event)
        for score, event in passed
        if not is_spoken(event) or reader.is_own(event)
    ]
    scored.sort(key=lambda pair: (pair[0], pair[1].time), reverse=True)
    if not scored:
        return []
    best = _best(Labeler(workspace, snapshot), workspace.reach, scored)
    return list(islice(best, _MOST_OFFERED))


def lasting_kinds(workspace: Workspace) -> list[str]:
    return ["note", *(name for name, kind in workspace.kinds.declared.items() if kind.core)]


def _best(labeler: Labeler, reach: Reach, scored: list[tuple[float, Event]]) -> Iterator[Advice]:
    """Those that still hold and are nearly as good as the best, each subject once."""
    bar, said = 0.0, set[str]()
    for score, event in scored:
        if score < bar:
            return
        subject = {event.title or event.text, origin(event) or event.id}
        if not subject & said and _may_be_offered(labeler, reach, event):
            bar = bar or score * _NEAR_BEST
            said |= subject
            yield _answer(labeler.snapshot, event) or Advice(event, _note(labeler.labels(event)))


def _answer(snapshot: Snapshot, event: Event) -> Advice | None:
    """For a prompt, the reply that it got: the agent has the question already."""
    if event.kind != "prompt":
        return None
    from gitmem.answers.conversations.meaning import answer_to

    if not (reply := answer_to(snapshot, event)):
        return None
    return Advice(reply, f"the answer to: {quoting.quoted(event.text, _QUESTION)}")


def _may_be_offered(labeler: Labeler, reach: Reach, event: Event) -> bool:
    if not labeler.holds(event):
        return False
    if event.kind != "commit" or not (commit := origin(event)):
        return True
    # A commit's message would otherwise bring back a retired record that it states.
    stated = labeler.snapshot.all(Match(fields.DERIVED, commit))
    return all(map(labeler.holds, stated)) and bool(reach.among([commit]))


def _note(labels: Labels) -> str:
    """What has become of the event, in a word or two."""
    words = flags(labels)
    if labels.get("freshness") == "stale":
        words.append("stale")
    return ", ".join(words).replace("_", " ")
