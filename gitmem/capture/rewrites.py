"""Finding the commits that were rewritten, abandoned or restored since the refs were last seen."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.base.event import Event, event_id
from gitmem.capture import set_aside
from gitmem.contract import fields
from gitmem.git import reach, trees
from gitmem.git.repo import Repo
from gitmem.index.indexer import Indexer
from gitmem.index.snapshot import Snapshot
from gitmem.index.state import IndexState
from gitmem.vql.conditions import Match

_PER_EVENT = 10_000
_MAX_COMPARED = 5000


class RefsMoved(NamedTuple):
    tips: set[str]
    arrived: set[str]  # reached now, and perhaps not before
    gone: set[str]  # not reached now, and perhaps before
    rewrites: list[tuple[str, str]]  # as hooks and the reflog reported them


def detect(repo: Repo, indexer: Indexer, change: RefsMoved) -> list[Event]:
    """The bookkeeping events that bring the state in line with the refs."""
    known = indexer.snapshot.state
    aside = set_aside.among(repo, indexer, change.gone, change.tips)
    if not (aside or change.gone or change.rewrites or known.abandoned or known.rewritten):
        return []
    if change.gone or known.abandoned:
        indexer.commit()  # unreported rewrites are looked up in the index
    change = change._replace(gone=change.gone.difference(aside, known.set_aside))
    state = IndexState({"rewritten": dict(known.rewritten), "abandoned": dict(known.abandoned)})
    events = list(set_aside.events(aside))

    def log(kind: str, key: str, items: list[str] | list[list[str]]) -> None:
        for event in _bookkeeping(kind, key, items):
            state.apply(event)
            events.append(event)

    def alive(commits: set[str]) -> set[str]:
        return reach.reached(repo, commits, change.tips)

    log("rewrite", "pairs", _unrecorded(state, change.rewrites))
    # An undone rebase or amend: the old commit is reached, and what replaced it is not.
    reported = {old for old, _ in change.rewrites}
    suspect = {
        old: new
        for old in state.rewritten
        if (new := state.current(old)) in change.gone or old in change.arrived or old in reported
    }
    living = alive({*suspect, *suspect.values()})
    undone = {old for old, new in suspect.items() if old in living and new not in living}
    log("restore", "commits", sorted(undone | (change.arrived & state.abandoned.keys())))
    lost = change.gone - state.rewritten.keys() - state.abandoned.keys()
    candidates = lost | _abandoned_alike(indexer.snapshot, change.arrived)
    pairs = list(_unreported(repo, indexer.snapshot, candidates))
    living = alive({commit for pair in pairs for commit in pair})
    found = {old: new for old, new in pairs if new in living and old not in living}
    log("rewrite", "pairs", _unrecorded(state, list(found.items())))
    log("abandon", "commits", sorted(lost - found.keys()))
    return events


def _unrecorded(state: IndexState, rewrites: list[tuple[str, str]]) -> list[list[str]]:
    return [
        [old, new]
        for old, new in dict.fromkeys(rewrites)
        if old != new and (old not in state.rewritten or state.current(old) != state.current(new))
    ]


def _abandoned_alike(snapshot: Snapshot, arrived: set[str]) -> set[str]:
    """The abandoned commits that were written at the same moment as one that has just arrived."""
    if not snapshot.state.abandoned or len(arrived) > _MAX_COMPARED:
        return set()
    moments = [
        str(event.data.get("author_time")) for event in snapshot.all(Match(fields.ORIGIN, *arrived))
    ]
    alike = snapshot.all(Match(fields.AUTHORED, *moments))
    return {event.commit for event in alike if event.commit in snapshot.state.abandoned}


def _unreported(repo: Repo, snapshot: Snapshot, commits: set[str]) -> Iterator[tuple[str, str]]:
    """Rewrites that no hook reported, found by the author and author date, which git keeps."""
    olds = snapshot.all(Match(fields.ORIGIN, *commits))
    groups: dict[str, list[Event]] = {}
    moments = {str(old.data.get("author_time")) for old in olds}
    for event in snapshot.all(Match(fields.AUTHORED, *moments)):
        groups.setdefault(_fingerprint(event), []).append(event)
    for old in olds:
        for other in groups.get(_fingerprint(old), ()):
            if old.commit and other.commit and other.commit != old.commit:
                reworded = old.files and old.data.get("parents") == other.data.get("parents")
                if old.title == other.title or (
                    reworded and trees.are_same(repo, old.commit, other.commit)
                ):
                    yield old.commit, other.commit


def _fingerprint(event: Event) -> str:
    return repr((event.author, event.data.get("author_time"), event.files))


def _bookkeeping(kind: str, key: str, items: list[str] | list[list[str]]) -> Iterator[Event]:
    verb = {"rewrite": "rewritten", "abandon": "abandoned", "restore": "restored"}[kind]
    for start in range(0, len(items), _PER_EVENT):
        some = items[start : start + _PER_EVENT]
        title = f"{len(some)} commits {verb}" if len(some) > 1 else f"1 commit {verb}"
        # The same commit can be abandoned, restored and abandoned again: each is its own event.
        yield Event(kind, title, id=event_id(kind, os.urandom(16).hex()), data={key: some})
