"""Which errors a piece of work fixed. Working out a fix is slow, so most are ruled out first."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby, islice
from typing import NamedTuple

from gitmem import Condition, Event, Match, Memory, Period, Work
from gitmem_errors import worktree
from gitmem_errors.fixes import COMMIT_WITHIN, Fix, fixes_at, head_of
from gitmem_errors.history import FIX, ErrorHistory, Mark, fingerprint, millis

_MAX_WORK = 20  # commits and edits, spread over the work, before which errors are looked for
_NEARBY = 50  # errors before each
_MAX_REPAIRS = 60
_MAX_SHARED = 20
_MAX_EDITS = 500


class _Repair(NamedTuple):
    error: Event
    failure: Mark
    passed: Mark


def fixed_by(memory: Memory, work: Work) -> dict[str, Fix]:
    pieces = [*work.commits, *work.edits]
    ids, found = {piece.id for piece in pieces}, dict[str, Fix]()
    repairs = list(islice(_repairs_before(memory, pieces), _MAX_REPAIRS))
    for passed, together in groupby(_touching(memory, work, repairs), lambda r: r.passed):
        failures = [r.failure for r in together if fingerprint(r.error) not in found]
        for fix in fixes_at(memory, failures, passed) if failures else ():
            holds_all = bool(fix.candidates) and all(commit.id in ids for commit in fix.candidates)
            if holds_all or any(event and event.id in ids for event in (fix.commit, *fix.edits)):
                found.setdefault(fingerprint(fix.error), fix)
    commits = Match("commit", *(commit.commit or "" for commit in work.commits))
    for record in memory.find(Match("kind", FIX) & commits, limit=_MAX_SHARED):
        shared = Fix(record, record.time, None, [], record.files, None, record.commit)
        key, history = fingerprint(record), memory.cached(ErrorHistory)
        for name in history.known_as(key):
            if name == key or any(mark.id == record.id for mark in history.shared(name)):
                found.setdefault(name, shared)
    return found


def _repairs_before(memory: Memory, pieces: list[Event]) -> Iterator[_Repair]:
    """The repairs of the failures that came shortly before a piece of the work, newest first."""
    history, nearby = memory.cached(ErrorHistory), dict[str, int]()
    times = sorted({millis(piece.time) + 999 for piece in pieces}, reverse=True)
    for time in times[:: len(times) // _MAX_WORK + 1]:
        if (wanted := _NEARBY - sum(seen <= time for seen in nearby.values())) < 1:
            continue
        before = Match("kind", "error") & Period(None, time) & ~Match("id", *nearby)
        errors = memory.find(before, limit=wanted)
        for error in errors:
            nearby[error.id] = millis(error.time)
            repair = history.repair_of(fingerprint(error), error.id)
            if repair and repair[1].time >= times[-1] - COMMIT_WITHIN:
                yield _Repair(error, *repair)
        if len(errors) < wanted:  # there are no earlier ones
            return


def _touching(memory: Memory, work: Work, repairs: list[_Repair]) -> Iterator[_Repair]:
    """Those during which some of the work was done or pulled, or one of its files was changed."""
    if not repairs:
        return
    files = {path for commit in work.commits for path in commit.files}
    span = Period(min(r.failure.time for r in repairs), max(r.passed.time for r in repairs))
    edits = memory.find(Match("kind", "edit") & Match("file", *files) & span, limit=_MAX_EDITS)
    times = sorted(millis(event.time) for event in (*work.commits, *work.edits, *edits))
    wanted: Condition = Match("id", *{r.passed.id for r in repairs})
    if memory.values("error.head"):  # a failing run matters only if it noted HEAD
        wanted |= Match("id", *{r.failure.run for r in repairs}) & Match("error.head", "noted")
    runs = {run.id: run for run in memory.find(wanted)}
    for repair in repairs:
        at = bisect_left(times, repair.failure.time // 1000 * 1000)
        ends = [runs.get(repair.failure.run, repair.error), runs[repair.passed.id]]
        if (
            len(edits) == _MAX_EDITS
            or (at < len(times) and times[at] <= repair.passed.time)
            or len(set(map(head_of, ends)) - {None}) > 1
            or any(not files.isdisjoint(worktree.uncommitted(end)) for end in ends)
        ):
            yield repair
