"""What fixed an error: the edits, files and commit between its last failure and the pass."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem import Event, Match, Memory, Period
from gitmem_errors import suspects, worktree
from gitmem_errors.history import ErrorHistory, Mark, millis

if TYPE_CHECKING:
    from gitmem_errors.replies import FixReply

COMMIT_WITHIN = 7 * 86_400_000  # milliseconds after the pass

_MAX_EVENTS = 500
_MAX_FILES = 100
_MAX_PULLED = 50


class Fix(NamedTuple):
    """`error` is what was fixed, or a teammate's record of the fix, which has no `check`."""

    error: Event
    time: str
    check: Event | None
    edits: list[Event]
    files: list[str]
    commit: Event | None
    commit_id: str | None
    candidates: tuple[Event, ...] = ()  # where several commits may each be the fix
    repair: tuple[Mark, Mark] | None = None

    def commit_ids(self) -> list[str]:
        ids = [self.commit_id, *(commit.commit for commit in self.candidates)]
        return [id for id in ids if id]

    def to_dict(self) -> "FixReply":
        return {
            "files": self.files,
            "commit": self.commit_id,
            "commits": self.commit_ids(),
            "time": self.time,
            "check": self.check.id if self.check else None,
            "edits": [edit.id for edit in self.edits],
        }

    def describe(self) -> str:
        more = f" and {len(self.files) - 3} more" if len(self.files) > 3 else ""
        said = [f"changes to {', '.join(self.files[:3])}{more}"] if self.files else []
        if self.commit_id:
            subject = f", {self.commit.title[:72]}" if self.commit else ""
            said.append(f"commit {self.commit_id[:8]}{subject}")
        elif self.candidates:
            said.append(one_of(self.commit_ids()))
        return " in ".join(said) or "no recorded change"


def one_of(commits: list[str]) -> str:
    more = f" and {len(commits) - 5} more" if len(commits) > 5 else ""
    return f"one of {', '.join(commit[:8] for commit in commits[:5])}{more}"


def fixes(memory: Memory, fingerprint: str) -> Iterator[Fix]:
    """This clone's fixes, newest first, and then the team's."""
    history = memory.cached(ErrorHistory)
    own = set()
    for failure, passed in history.repairs(fingerprint):
        own.add(passed.time)
        yield fix_between(memory, failure, passed)
    others = [mark.id for mark in history.shared(fingerprint) if mark.time not in own]
    records = memory.find(Match("id", *others), limit=_MAX_EVENTS) if others else []
    for record in sorted(records, key=lambda record: record.commit is None):
        commit = memory.find(Match("origin", record.commit or ""), limit=1)
        yield Fix(record, record.time, None, [], record.files, _first(commit), record.commit)


def fix_between(memory: Memory, failure: Mark, passed: Mark) -> Fix:
    return next(fixes_at(memory, [failure], passed))


def fixes_at(memory: Memory, failures: Sequence[Mark], passed: Mark) -> Iterator[Fix]:
    """The fix of each of the failures that one pass ended. What they share is read once."""
    ids = {id for failure in failures for id in (failure.id, failure.run)} | {passed.id}
    events = {event.id: event for event in memory.find(Match("id", *ids))}
    check = events[passed.id]
    runs = [events.get(failure.run, events[failure.id]) for failure in failures]
    ends = {check.id, *(run.id for run in runs)}
    during = Period(min(millis(run.time) for run in runs), millis(check.time))
    wanted = (Match("kind", "edit") & during) | Match("id", *ends)
    timeline = memory.find(wanted, limit=_MAX_EVENTS + len(ends))
    for failure, failed in zip(failures, runs, strict=True):
        edits = _edits(timeline, failed, check)
        fix = _fix(memory, events[failure.id], failed, check, edits)
        yield fix._replace(repair=(failure, passed))


def _fix(memory: Memory, error: Event, failed: Event, check: Event, edits: list[Event]) -> Fix:
    commits = _commits_between(memory, failed, check)
    files = [path for edit in edits for path in edit.files]
    since = edits[-1] if edits else check
    if (changed := worktree.changes(memory, failed, check, commits)) is not None:
        files += changed
        pending = not worktree.uncommitted(check).keys().isdisjoint(changed)
    else:
        pending = bool(edits)
    commit = _commit_after(memory, failed, since, check, files) if pending else None
    candidates: list[Event] = []
    if commit is None and commits and not (pending and changed):
        candidates = suspects.among(commits, error, files)
        theirs = [path for made in reversed(candidates) for path in made.files]
        files = [path for path in files if path in theirs] or files or theirs
        if len(candidates) == 1:
            commit = candidates.pop()
    files = list(dict.fromkeys(files))[:_MAX_FILES]
    id = commit.commit if commit else None
    return Fix(error, check.time, check, edits, files, commit, id, tuple(candidates))


def _edits(timeline: list[Event], failed: Event, check: Event) -> list[Event]:
    """Oldest first. Another agent's edits count only if the agents that ran the check made none."""
    ends = (failed.id, check.id)
    found = [event for event in timeline if event.kind == "edit" or event.id in ends][:_MAX_EVENTS]
    start = found.index(check) if check in found else -1
    found = found[start + 1 : found.index(failed) if failed in found else None]
    edits = [edit for edit in reversed(found) if _on_same_branch(edit, failed, check)]
    return [edit for edit in edits if edit.session in (failed.session, check.session)] or edits


def _commits_between(memory: Memory, failed: Event, check: Event) -> list[Event]:
    """Newest first."""
    if head_of(failed) and head_of(failed) == head_of(check):
        return []
    later = _commits(memory, failed, millis(check.time), [])
    if later and (head_of(check) or millis(check.time) % 1000 == 0):
        made_after = {commit.id for commit in _commits(memory, check, millis(check.time), [])}
        later = [commit for commit in later if commit.id not in made_after]
    made = [commit for commit in later if _on_same_branch(commit, failed, check)]
    return made or _brought_in(memory, head_of(failed), head_of(check))


def _brought_in(memory: Memory, old: str | None, new: str | None) -> list[Event]:
    """The commits between two HEADs. Pulled commits may be older than the failure."""
    found: list[Event] = []
    while old and new and new != old and len(found) < _MAX_PULLED:
        found += (commits := memory.find(Match("origin", new), limit=1))
        parents = parents_of(commits[0]) if commits else []
        new = parents[0] if parents else None
    return found if new == old else []


def _commit_after(
    memory: Memory, failed: Event, since: Event, check: Event, files: list[str]
) -> Event | None:
    """The first commit to change those files, which is often made just after the pass."""
    found = _commits(memory, since, millis(check.time) + COMMIT_WITHIN, files)
    start = millis(failed.time) // 1000 * 1000
    if any(millis(commit.time) <= start for commit in found):
        earlier = _commits(memory, failed, millis(since.time), files)
        found = [commit for commit in found if commit in earlier or millis(commit.time) > start]
    here = [commit for commit in found if _on_same_branch(commit, failed, check)]
    return _first((here or found)[::-1])


def _commits(memory: Memory, after: Event, until: int, files: list[str]) -> list[Event]:
    """The commits made after an event, newest first. Errors that were fixed together ask alike."""
    known, key = memory.cached(_known_commits), (after.id, until, *files)
    if key not in known:
        known[key] = _find_commits(memory, after, until, files)
    return known[key]


def _known_commits(memory: Memory) -> dict[tuple[object, ...], list[Event]]:
    return {}


def _find_commits(memory: Memory, after: Event, until: int, files: list[str]) -> list[Event]:
    """A commit's time is in whole seconds. Within the event's second, its HEAD tells which came
    first; failing that, the order of arrival does.
    """
    start = millis(after.time) // 1000 * 1000
    wanted = Match("kind", "commit") & Period(start, until)
    if files:
        wanted &= Match("file", *files)
    found = memory.find(wanted | Match("id", after.id), limit=_MAX_EVENTS)
    if not (head := head_of(after)):
        return found[: found.index(after) if after in found else None]
    behind = {head}
    for commit in memory.find(Match("kind", "commit") & Period(start, start + 999)):
        if commit.commit in behind:
            behind.update(parents_of(commit))
    return [commit for commit in found if commit != after and commit.commit not in behind]


def head_of(event: Event) -> str | None:
    head = event.data.get("head")
    return head if isinstance(head, str) else event.commit


def parents_of(commit: Event) -> list[str]:
    given = commit.data.get("parents")
    return list(map(str, given)) if isinstance(given, list) else []


def _on_same_branch(event: Event, *others: Event) -> bool:
    return not event.branch or any(other.branch in (event.branch, None) for other in others)


def _first(events: list[Event]) -> Event | None:
    return events[0] if events else None
