"""The errors' part in `why` and in a summary."""

from collections.abc import Iterator
from itertools import islice

from gitmem import Event, Match, Memory, Period, Section, Work
from gitmem_errors import outcome, worktree
from gitmem_errors.advice import open_errors
from gitmem_errors.fixes import parents_of
from gitmem_errors.history import ErrorHistory, fingerprint, is_incidental, millis
from gitmem_errors.listing import entry, one_line
from gitmem_errors.recorded import command_of
from gitmem_errors.replies import CheckReply
from gitmem_errors.work_fixes import fixed_by

_MAX_ERRORS = 20
_MAX_CHECKS = 5


def why(memory: Memory, work: Work) -> Iterator[Section]:
    found = {
        key: fix
        for key, fix in fixed_by(memory, work).items()
        if not set(work.files).isdisjoint(fix.files) or not work.files or fix.commit in work.commits
    }
    items = [{**fix.error.to_dict(), **memory.labels(fix.error)} for fix in found.values()]
    lines = [f"{key} {one_line(fix.error.title)}" for key, fix in found.items()]
    yield Section("errors", "Errors fixed", items, lines)


def summary(memory: Memory, work: Work) -> Iterator[Section]:
    history = memory.cached(ErrorHistory)
    fixed = [
        entry(memory, key, fix)
        for key, fix in fixed_by(memory, work).items()
        if history.status(key) == "fixed"
    ]
    branch = _branch(memory, work)
    most = _MAX_ERRORS if work.commits else 0
    still = [
        *islice(open_errors(memory, branch), most),
        *islice(open_errors(memory, branch, incidental=True), most),
    ]
    opened = [entry(memory, key) for key in dict.fromkeys(map(fingerprint, still))]
    for key, title, items in (
        ("errors_fixed", "Errors fixed", fixed),
        ("errors_open", "Errors still open", opened),
    ):
        lines = [one_line(item["title"]) for item in items if not item["minor"]]
        yield Section(key, title, items, lines)
    checks = _checks(memory, work, branch)
    yield Section("checks", "Checks", checks, map(_check_line, checks))


def _branch(memory: Memory, work: Work) -> str | None:
    """What is pushed need not be what is checked out."""
    newest = max(work.commits, key=lambda commit: millis(commit.time), default=None)
    if newest and newest.commit and not memory.reaches([newest.commit]):
        return newest.branch
    return memory.head()[1]


def _checks(memory: Memory, work: Work, branch: str | None) -> list[CheckReply]:
    """The last run of each check since the work began, and whether anything was edited after."""
    if not work.commits:
        return []
    here = Match("branch", branch or "") | ~Match("branch", *memory.values("branch"))
    here &= Period(_began(memory, work), None)
    recent = memory.find(Match("kind", "check") & here, limit=100)
    edits = Match("kind", "edit") & Match("file", *work.files) & here
    last_edit = memory.find(edits, limit=1) if recent else []
    order = memory.find(Match("id", *(event.id for event in recent + last_edit)))
    found, covered, fresh = list[CheckReply](), set[str](), True
    for event in order:
        if event.kind == "edit":
            fresh = False
        elif covered.isdisjoint(outcome.checks_covering(event, memory.root or "")):
            result = outcome.result(event, memory.root or "")
            if result == "failed" and _never_ran(memory, event):
                continue
            covered |= outcome.checks_run(event, memory.root or "")
            current = fresh and not _changed_since(memory, event, work)
            found.append({
                "id": event.id, "time": event.time, "command": command_of(event),
                "status": result, "passed": result == "passed", "after_last_edit": current,
            })  # fmt: skip
    return found[:_MAX_CHECKS]


def _never_ran(memory: Memory, failed: Event) -> bool:
    """Whether it was mistyped, and so says nothing of the work."""
    from gitmem_errors.runs import errors_of

    return all(map(is_incidental, errors_of(failed, memory.root or "")))


def _began(memory: Memory, work: Work) -> int:
    """The time of the commit that the work builds on."""
    oldest = min(reversed(work.commits), key=lambda commit: millis(commit.time))  # times may tie
    base = memory.find(Match("origin", *parents_of(oldest)))
    start = max((millis(commit.time) for commit in base), default=0)
    return min([start, *(millis(piece.time) for piece in (oldest, *work.edits))])


def _changed_since(memory: Memory, check: Event, work: Work) -> bool:
    """Whether a later commit holds something that a person's check had not seen."""
    if "uncommitted" not in check.data:
        return False
    since = Period(millis(check.time), None)
    later = memory.find(Match("id", *(commit.id for commit in work.commits)) & since)
    return worktree.differs(memory, check, later)


def _check_line(check: CheckReply) -> str:
    ended = "ended unknown" if check["status"] == "unknown" else check["status"]
    when = "after" if check["after_last_edit"] else "before"
    return f"{one_line(check['command'])[:60]}: {ended} {when} the last edit"
