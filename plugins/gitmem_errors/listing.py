"""The list of errors, and the filter `error:`."""

from itertools import islice

from gitmem import Condition, Event, Match, Memory, UsageError
from gitmem_errors import worth
from gitmem_errors.fixes import Fix, fixes
from gitmem_errors.history import ErrorHistory, normalized
from gitmem_errors.replies import ErrorList, ErrorReply

STATES = ("open", "fixed", "retired")

_MAX_FIXES = 100


def errors(memory: Memory, status: str | None = None, limit: int = 50) -> ErrorList:
    """List known errors, open ones first, each with its fingerprint and what fixed it.

    `status` is open, fixed or retired. Search for error:FINGERPRINT for one error's history.
    `minor` marks one that is not open work or news: incidental, old or a slip.
    """
    if status is not None and (status := status.lower()) not in STATES:
        raise UsageError(f"the status must be open, fixed or retired, not {status!r}")
    if limit < 1:
        raise UsageError(f"the limit must be 1 or more, not {limit}")
    history = memory.cached(ErrorHistory)
    known = history.fingerprints()
    found: dict[str, list[str]] = {state: [] for state in STATES}
    for fingerprint in known:
        found[history.status(fingerprint)].append(fingerprint)
        if len(found[status or "open"]) > limit:
            break
    chosen = found[status] if status else [key for state in STATES for key in found[state]]
    listed = [entry(memory, fingerprint) for fingerprint in chosen[:limit]]
    return {"errors": listed, "truncated": len(chosen) > limit}


def entry(memory: Memory, fingerprint: str, fix: Fix | None = None) -> ErrorReply:
    history = memory.cached(ErrorHistory)
    status, last = history.status(fingerprint), next(history.failures(fingerprint), None)
    fix = fix or next(fixes(memory, fingerprint), None)
    id = (last or history.shared(fingerprint)[-1]).id
    event = fix.error if fix and fix.error.id == id else _event(memory, id)
    minor = worth.of_open(event) if status == "open" else None
    if status == "fixed" and fix and fix.repair:
        minor = worth.of_fixed(memory, fix.error, *fix.repair)
    return {
        "fingerprint": fingerprint,
        "title": event.title or event.text.strip().partition("\n")[0][:200],
        "count": max(history.count(fingerprint), 1),
        "status": status,
        "fix": fix.to_dict() if fix and status == "fixed" else None,
        "earlier_fix": fix.to_dict() if fix and status != "fixed" else None,
        "id": event.id,
        "time": event.time,
        "branch": event.branch,
        "minor": minor,
    }


def _event(memory: Memory, id: str) -> Event:
    """`get` also gives a hidden event, but loads much that the hook before a push does not need."""
    found = memory.find(Match("id", id))
    return found[0] if found else memory.get(id)


def last_fix(memory: Memory, fingerprint: str) -> dict[str, object]:
    """Labels for `show`. An error that is open has come back since."""
    if not (found := next(fixes(memory, fingerprint), None)):
        return {}
    fix = found.to_dict()
    return {
        "last_fixed": fix["time"],
        "last_fixed_in": fix["files"],
        "last_fixed_by": fix["commits"],
    }


def error_filter(value: str, memory: Memory) -> Condition:
    """An error's occurrences, and the passing check, edits and commit of each of its fixes."""
    prefix = normalized(value)
    known = memory.values("error", prefix)
    if not known and prefix.strip("0123456789abcdef"):
        raise UsageError(f"error: takes a fingerprint from `git mem errors`, not {value!r}")
    if len(known) > 1 and prefix not in known:
        raise UsageError(f"error:{value} is ambiguous; it could be {', '.join(known[:5])}")
    history = memory.cached(ErrorHistory)
    keys = history.known_as(known[0]) if known else []
    ids = [mark.id for key in keys for mark in history.shared(key)]
    for fix in islice((fix for key in keys for fix in fixes(memory, key)), _MAX_FIXES):
        ids += [e.id for e in (fix.check, fix.commit, *fix.candidates, *fix.edits) if e]
    return Match("error", *known[:1]) | Match("id", *ids)


def one_line(text: str) -> str:
    return " ".join(text.split())
