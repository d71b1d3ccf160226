"""What an agent is told of errors: the open ones at a start, and earlier fixes at a failure."""

from collections.abc import Iterator
from itertools import islice

from gitmem import Advice, Event, Match, Memory
from gitmem_errors.fixes import Fix, fixes
from gitmem_errors.ledger import Ledger, fingerprint

_LOOKED_AT = 100
_MAX_OPEN = 5
_MAX_FIXES = 3


def open_errors(memory: Memory, branch: str | None) -> Iterator[Event]:
    """A branch's recent open errors, each as last seen, without slips like `ls typo`."""
    ledger, seen = memory.cached(Ledger), set()
    recent = Match("error.branch", branch or "", "")
    for error in memory.find(recent, limit=_LOOKED_AT):
        if (key := fingerprint(error)) not in seen and ledger.status(key) == "open":
            yield error
        seen.add(key)


def at_start(memory: Memory) -> Iterator[Advice]:
    for error in islice(open_errors(memory, memory.head()[1]), _MAX_OPEN):
        yield Advice(error, f"Was still open at its last check (error:{fingerprint(error)}).")


def at_failure(memory: Memory, run: Event) -> Iterator[Advice]:
    from gitmem_errors.runs import errors_of

    keys = [fingerprint(error) for error in errors_of(run, memory.root or "")]
    known = ((key, fix) for key in keys if (fix := telling_fix(memory, key)))
    for key, fix in islice(known, _MAX_FIXES):
        yield Advice(fix.error, f"Was fixed on {fix.time[:10]} by {fix.words()} (error:{key}).")


def telling_fix(memory: Memory, key: str) -> Fix | None:
    """The latest fix that changed something. A flaky test's pass teaches nothing."""
    return next((fix for fix in islice(fixes(memory, key), 10) if fix.files or fix.commit_id), None)
