"""What an agent is told of errors: the open ones at a start, and earlier fixes at a failure."""

from collections.abc import Iterator
from itertools import islice

from gitmem import Advice, Event, Match, Memory
from gitmem_errors.fixes import Fix, fixes
from gitmem_errors.history import ErrorHistory, fingerprint

_MAX_RECENT = 100
_MAX_OPEN = 5
_MAX_FIXES = 3
_MAX_TRIED = 10  # of one error's fixes, to find one that changed something
_MAX_SAME_TEST = 5


def open_errors(memory: Memory, branch: str | None, *, incidental: bool = False) -> Iterator[Event]:
    """A branch's latest open errors, each as last seen: those of its checks, or the others."""
    history, seen = memory.cached(ErrorHistory), set()
    recent = Match("error.incidental" if incidental else "error.branch", branch or "", "")
    for error in memory.find(recent, limit=_MAX_RECENT):
        if (key := fingerprint(error)) not in seen and history.status(key) == "open":
            yield error
        seen.add(key)


def at_start(memory: Memory) -> Iterator[Advice]:
    from gitmem_errors import worth

    for error in islice(open_errors(memory, memory.head()[1]), _MAX_OPEN):
        if not worth.of_open(error):
            yield Advice(error, f"still open; its history is error:{fingerprint(error)}")


def at_failure(memory: Memory, run: Event) -> Iterator[Advice]:
    from gitmem_errors.runs import errors_of

    told = set[str]()
    for error in errors_of(run, memory.root or ""):
        for key in _known_as(memory, error):
            # A flaky test's pass teaches nothing.
            latest = islice(fixes(memory, key), _MAX_TRIED)
            useful = (fix for fix in latest if fix.files or fix.commit_id)
            if key not in told and (fix := next(useful, None)):
                told.add(key)
                yield Advice(fix.error, _how_fixed(memory, key, fix))
                break
        if len(told) == _MAX_FIXES:
            return


def _how_fixed(memory: Memory, key: str, fix: Fix) -> str:
    from gitmem_errors.fix_lines import quote

    note = f"fixed on {fix.time[:10]} by {fix.describe()}; its history is error:{key}"
    return f"{note}; the change was {lines}" if (lines := quote(memory, fix)) else note


def _known_as(memory: Memory, error: Event) -> Iterator[str]:
    """Its fingerprint, and then those of the same test where either message was cut short.

    A message is cut short when only pytest's summary was stored of a long run.
    """
    from gitmem_errors.noise import steady

    if error.data.get("vague"):
        return
    yield fingerprint(error)
    yield from error.data.get("same_as", ())
    for other in memory.find(Match("error.test", error.data["place"]), limit=_MAX_SAME_TEST):
        for cut, whole in ((error, other), (other, error)):
            start = cut.title.partition("...")[0]
            if cut.title == f"{error.data['place']} failed":
                start = error.data["place"]
            if start != cut.title and steady(whole.title).startswith(steady(start)):
                yield fingerprint(other)
