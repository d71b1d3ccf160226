"""What gitmem itself offers at a start: the long-term core, and the latest work on this branch."""

from collections.abc import Iterator
from itertools import islice

from gitmem.answers.conversations.reader import is_spoken
from gitmem.base import times
from gitmem.base.event import Event, commit_event_id, parents
from gitmem.contract import fields
from gitmem.contract.plugin_types import Advice
from gitmem.git.repo import Repo
from gitmem.index.ranking import latest_events
from gitmem.index.snapshot import Snapshot
from gitmem.vql.conditions import Condition, Match
from gitmem.workspace.workspace import Workspace

_LESSONS = ("learning", "preference")
_CORE_ENTRIES = 15
_INFERRED_LIFE = 90 * times.DAY
_COMMITS = 3
_WALKED = 10


def from_core(workspace: Workspace, snapshot: Snapshot, advised: set[str]) -> list[Advice]:
    """The best of the long-term core, but for the kinds on which a plugin has `advised` itself."""
    kinds = {name for name in snapshot.values(fields.KIND) if workspace.kinds[name].core}
    advised = advised.difference(_LESSONS)
    if not kinds - advised:
        return []
    from gitmem.answers.core import entries

    found = entries.best(workspace, snapshot, _CORE_ENTRIES, without=advised)
    return [Advice(event) for event in found if _still_matters(event)]


def _still_matters(event: Event) -> bool:
    """Nobody chose to keep what was inferred, so once it is old only a prompt brings it up."""
    age = times.now() - times.from_iso(event.time)
    if event.data.get("inferred") and event.kind not in _LESSONS:
        return False  # a guess is too weak to open a conversation with
    inferred = event.data.get("inferred") or "derived_from" in event.data
    return not inferred or age < _INFERRED_LIFE


def latest_work(repo: Repo, snapshot: Snapshot) -> list[Advice]:
    """The last commits, and the last plan that was noted on this branch outside a conversation."""
    head, branch = repo.head()
    commits = list(islice(filter(_says_something, _first_parents(snapshot, head)), _COMMITS))
    plans: list[Event] = []
    if branch:
        here: Condition = Match(fields.BRANCH, branch)
        commits = commits or latest_events(snapshot, here & Match(fields.KIND, "commit"), _COMMITS)
        plans = latest_events(snapshot, here & Match(fields.KIND, "contract"), 1)
    noted = [plan for plan in plans if not is_spoken(plan)]
    return [Advice(event) for event in (*commits[:1], *noted, *commits[1:])]


def _first_parents(snapshot: Snapshot, commit: str | None) -> Iterator[Event]:
    """By parents and not by `branch`, since a new branch has the commits of an older one."""
    for _ in range(_WALKED):
        if not (commit and (found := snapshot.all(Match(fields.ID, commit_event_id(commit))))):
            return
        yield found[-1]
        commit = next(iter(parents(found[-1])), None)


def _says_something(commit: Event) -> bool:
    return bool(commit.text) or not commit.title.startswith(("Merge branch", "Merge remote"))
