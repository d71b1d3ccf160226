"""Which errors are news, and why the others are left out of starts, summaries and syncs."""

import time

from gitmem import Event, Match, Memory, Period
from gitmem_errors.history import ErrorHistory, Mark, fingerprint, is_incidental, millis
from gitmem_errors.replies import Minor

_OPEN_FOR = 30 * 86_400_000  # milliseconds after it was last seen
_SLIP_WITHIN = 10 * 60_000


def of_open(error: Event) -> Minor | None:
    if is_incidental(error):
        return "incidental"
    return "old" if time.time() * 1000 - millis(error.time) > _OPEN_FOR else None


def of_fixed(memory: Memory, error: Event, failure: Mark, passed: Mark) -> Minor | None:
    if is_incidental(error):
        return "incidental"
    return "slip" if is_slip(memory, fingerprint(error), failure, passed) else None


def is_slip(memory: Memory, key: str, failure: Mark, passed: Mark) -> bool:
    """Whether it was fixed within minutes of first failing, with no commit in between."""
    if passed.time - failure.time > _SLIP_WITHIN:
        return False
    first = memory.cached(ErrorHistory).began(key, failure, passed.time - _SLIP_WITHIN)
    if passed.time - first.time > _SLIP_WITHIN:
        return False
    during = Match("kind", "commit") & Period(first.time // 1000 * 1000, passed.time)
    ends = Match("id", first.run, passed.id) & Match("error.head", "noted")
    found = memory.find(during | ends, limit=20)
    heads = [event.data.get("head") for event in found if event.kind != "commit"]
    if len(heads) == 2:  # `git mem run` notes HEAD, which is surer than a commit's time
        return heads[0] == heads[1]
    commits = [event for event in found if event.kind == "commit"]
    branches = (first.branch, passed.branch)
    return not any(not c.branch or c.branch in branches or "" in branches for c in commits)
