"""Whether the work of the branch on which a record was made has reached HEAD.

The answer is cached until a ref moves, and so is each comparison of a branch with a commit.
"""

from functools import cached_property
from typing import TypedDict

from gitmem.base import times
from gitmem.base.event import Event, parents
from gitmem.contract import fields
from gitmem.git import branch_work, reach, refs
from gitmem.index.snapshot import Snapshot
from gitmem.vql.conditions import Condition, Match, Period
from gitmem.workspace.workspace import Workspace

_MAX_COMPARED = 20  # commits, for one state of a branch, each time that a ref moves


class Findings(TypedDict):
    """What is worth keeping when refs move."""

    landed: dict[str, str]  # by a record's id, a commit that holds its branch's work
    files: dict[str, list[str]]  # by a branch's commit, the files changed up to there
    asked: list[str]  # the commits of which it was last asked whether HEAD reaches them
    compared: dict[str, list[str]]  # by a branch's commit, the commits that do not hold its work


class Landing:
    def __init__(self, workspace: Workspace, snapshot: Snapshot, findings: Findings) -> None:
        self._workspace, self._snapshot, self._repo = workspace, snapshot, workspace.repo
        self._findings = findings
        self._asked: set[str] = set()

    def elsewhere(self, ids: list[str]) -> list[str]:
        """Those of the records whose branch is not this one, and is known not to have landed."""
        landed = self._findings["landed"]
        # In one go, since each question about a commit that is new to this HEAD starts git.
        here = self._workspace.reach.among({*landed.values(), *self._findings["asked"]})
        unsettled: Condition = Match(fields.ID, *(id for id in ids if landed.get(id) not in here))
        if branch := self._repo.head()[1]:
            unsettled &= ~Match(fields.BRANCH, branch)
        found = self._not_landed(self._snapshot.all(unsettled))
        self._findings["asked"] = sorted(self._asked)
        return found

    def _among(self, commits: set[str]) -> set[str]:
        self._asked |= commits
        return self._workspace.reach.among(commits)

    def _not_landed(self, records: list[Event]) -> list[str]:
        found = []
        for record in records:
            if not (work := self._work_of(record)):
                if self._knows_branch(record):
                    found.append(record.id)
            elif commit := self._holding(record, work):
                self._findings["landed"][record.id] = commit
            else:
                found.append(record.id)
        return found

    def _knows_branch(self, record: Event) -> bool:
        """Of a branch with no commit: a teammate's may have been merged before it was seen here."""
        return "shared_from" not in record.data or bool(self._tips_of(record))

    def _work_of(self, record: Event) -> list[Event]:
        """The branch's commit when the record was made, if it was its own, and the later ones."""
        head, since = str(record.data["branch_head"]), times.from_iso(record.time)
        later = Match(fields.BRANCH, record.branch or "") & Period(since, None)
        commits = {head, *self._own_tips(record)}
        if "shared_from" not in record.data:
            commits.update(
                made.commit
                for made in self._reflog
                if record.branch in made.branches and made.seconds >= since // 1000
            )
        wanted = Match(fields.ORIGIN, *commits) | (later & Match(fields.KIND, "commit"))
        found = {event.commit: event for event in self._snapshot.all(wanted)}
        # Times are whole seconds, so only parents tell that a commit came before the record.
        earlier = [head]
        for commit in earlier:
            if commit == head and record.data.get("branch_ahead"):
                event = found.get(commit)
            else:
                event = found.pop(commit, None)
            earlier += parents(event) if event else []
        return sorted(found.values(), key=lambda e: (e.commit != head, times.from_iso(e.time)))

    def _own_tips(self, record: Event) -> list[str]:
        """A tip that was first seen on another branch was only pulled into this one."""
        tips = self._snapshot.all(Match(fields.ORIGIN, *self._tips_of(record)))
        received = "shared_from" in record.data  # then no reflog says who made it
        return [e.commit for e in tips if e.commit and (received or e.branch == record.branch)]

    def _tips_of(self, record: Event) -> list[str]:
        named = self._tips.items()
        return [commit for ref, commit in named if refs.branch_of(ref) == record.branch]

    def _holding(self, record: Event, work: list[Event]) -> str | None:
        """A commit that HEAD reaches and that is the work: as it was, rewritten, or squashed."""
        snapshot = self._snapshot
        own = {event.commit or "" for event in work}
        marks = {_mark(event) for event in work}
        alike = snapshot.all(Match(fields.AUTHORED, *(time for time, *_ in marks)))
        copies = {event.commit or "" for event in alike if _mark(event) in marks}
        if reached := self._among({*snapshot.state.lineage(own), *copies}):
            return min(reached)
        since = min(times.from_iso(event.time) for event in (record, *work))
        for tip in dict.fromkeys([work[-1], work[0]]):
            if squash := self._squash_of(tip, since):
                return squash
        return None

    def _squash_of(self, tip: Event, since: int) -> str | None:
        """A commit here with more than half of the lines that the branch changed up to `tip`."""
        name, files = tip.commit or "", self._findings["files"]
        if name not in files:
            files[name] = branch_work.changed_files(self._repo, f"HEAD...{name}") or tip.files
        touching = Match(fields.KIND, "commit") & Match(fields.FILE, *files[name])
        compared, paths = self._findings["compared"].setdefault(name, []), set(files[name])
        candidates = [
            event
            for event in self._snapshot.all(touching & Period(since, None))
            if event.commit not in compared and 2 * len(paths & set(event.files)) >= len(paths)
        ]
        here = self._among({event.commit or "" for event in candidates})
        candidates = [event for event in candidates if event.commit in here]
        candidates.sort(key=lambda event: (not _names(event, tip), event.author != tip.author))
        for event in candidates[:_MAX_COMPARED]:
            if self._is_squash(event, tip):
                return event.commit
            compared.append(event.commit or "")
        return None

    def _is_squash(self, commit: Event, tip: Event) -> bool:
        parent = f"{commit.commit}^"
        if not reach.present(self._repo, [tip.commit or ""]):  # git has dropped the branch
            return _names(commit, tip)
        work = branch_work.changed_lines(self._repo, f"{parent}...{tip.commit}")
        change = branch_work.changed_lines(self._repo, f"{parent}..{commit.commit}")
        return bool(work and change and 2 * len(work & change) > len(work))

    @cached_property
    def _tips(self) -> dict[str, str]:
        return refs.tips(self._repo)

    @cached_property
    def _reflog(self) -> list[branch_work.Made]:
        return branch_work.commits_made(self._repo)


def _mark(commit: Event) -> tuple[str, str | None, str]:
    """What a rebase or a cherry-pick keeps."""
    return str(commit.data.get("author_time")), commit.author, commit.title


def _names(commit: Event, other: Event) -> bool:
    """A squash's message usually repeats the subjects of its commits."""
    return bool(other.title) and other.title in f"{commit.title}\n{commit.text}"
