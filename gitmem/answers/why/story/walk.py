"""Following lines back through every commit that changed them."""

from __future__ import annotations

import contextlib
from functools import cache
from typing import NamedTuple

from gitmem.answers.why.place import Selection
from gitmem.answers.why.story.compare import REFORMATTED, RENAMED, Change, Comparison, Place, Shift
from gitmem.git import commits, file_log, trees
from gitmem.git.file_log import FileLog, Revision
from gitmem.git.objects import is_partial
from gitmem.git.patches import WORK_TREE, FilePatch, Line
from gitmem.git.reach import shallow_commits
from gitmem.git.repo import GitError, Repo

_MAX_FILES = 30  # followed for one answer; each costs a walk of the history

_SHALLOW = "this shallow clone's history ends here; `git fetch --unshallow` gets the rest"
_PARTIAL = "this partial clone lacks older versions; `git log -p` on the file fetches them"
_DAMAGED = "git cannot read an older version of the file"
_SCATTERED = f"the lines came from more than {_MAX_FILES} files, and the rest were not followed"


class Step(NamedTuple):
    """A commit that changed the lines. `how` says in what mechanical way, if that was all."""

    commit: str
    how: str | None
    file: FilePatch
    lines: set[int]  # all that were followed, as the commit numbers them
    added: list[Line]
    removed: list[Line]
    merge: bool
    first: bool  # none of the lines is older


class Story(NamedTuple):
    steps: list[Step]  # newest first
    cut: str | None  # why there may be older steps


class _Pending(NamedTuple):
    log: FileLog
    revision: Revision
    lines: set[int]


def follow(repo: Repo, asked: Selection, formatters: set[str], most: int | None = None) -> Story:
    """`formatters` are commits known to be mechanical. `most` limits the steps."""
    with contextlib.ExitStack() as stack:
        return _Walk(repo, formatters, stack).run(asked, most)


class _Walk:
    def __init__(self, repo: Repo, formatters: set[str], stack: contextlib.ExitStack) -> None:
        self._repo, self._formatters, self._stack = repo, formatters, stack
        self._shallow = shallow_commits(repo)
        self._pending: dict[tuple[str, str], _Pending] = {}
        self._logs: dict[tuple[str, str], tuple[FileLog, Revision]] = {}
        self._steps: dict[str, Step] = {}
        self._cut: str | None = None

    def run(self, asked: Selection, most: int | None) -> Story:
        try:
            if asked.commit == WORK_TREE:
                self._leave_work_tree(asked)
            else:
                self._enter(asked.commit, {Place(asked.path, line) for line in asked.lines})
        except GitError:
            self._note_missing()
        while self._pending:
            # Go on past the limit until there is an origin.
            if most and len(self._steps) >= most and not all(s.how for s in self._steps.values()):
                self._cut = f"only the newest {len(self._steps)} are listed; `history` has all"
                break
            newest = max(self._pending, key=self._recency)
            try:
                self._visit(*self._pending.pop(newest))
            except GitError:
                self._note_missing()
        return Story(list(self._steps.values()), self._cut)

    def _recency(self, key: tuple[str, str]) -> tuple[int, int]:
        revision = self._pending[key].revision
        return revision.time, -revision.position

    def _note_missing(self) -> None:
        self._cut = _PARTIAL if is_partial(self._repo) else _DAMAGED

    def _leave_work_tree(self, asked: Selection) -> None:
        if not (head := self._repo.head()[0]):
            return
        path, lines = asked.path, set(asked.lines)
        files = file_log.changed_files(self._repo, head, WORK_TREE, path)
        file = next((f for f in files if f.path == path), FilePatch(path, path, [], []))
        if not trees.kind_of(self._repo, head, path):
            file = file_log.renamed(self._repo, head, WORK_TREE, path) or asked.as_new_file()
        shift = Shift(file, lines)
        earlier = self._compare(WORK_TREE, head, file, shift).earlier if shift.touched else set()
        self._enter(head, shift.kept | earlier)

    def _visit(self, log: FileLog, revision: Revision, lines: set[int]) -> None:
        commit = revision.commit
        sides = []
        for parent in revision.parents or [""]:
            file = log.patch(commit, parent)
            shift = Shift(file, lines)
            if not shift.touched:
                self._pass(log, parent, shift.kept)
                return
            sides.append((parent, file))
        previous, file = sides[0]
        if len(sides) > 1 or not file.old_path:
            self._visit_junction(log, commit, sides, lines)
        else:
            self._record(log, commit, previous, f"{commit}^", file, lines, merge=False)

    def _visit_junction(
        self,
        log: FileLog,
        commit: str,
        sides: list[tuple[str, FilePatch]],
        lines: set[int],
    ) -> None:
        """A merge, or a commit in which the file's name is new."""
        parents = file_log.parents_of(self._repo, commit)
        sides = [(parent, file) for parent, file in sides if file.old_path] or sides[:1]
        if len(parents) > 1:
            lines = self._share_out(log, sides, lines)
        if lines and (len(sides) < len(parents) or not sides[0][1].old_path):
            for parent in parents:
                if file := file_log.renamed(self._repo, parent, commit, log.path):
                    if len(parents) > 1:
                        lines = self._share_out(log, [(parent, file)], lines)
                    if not sides[0][1].old_path:
                        sides = [(parent, file)]
        if lines:
            before = parents[0] if parents else ""
            self._record(log, commit, sides[0][0], before, sides[0][1], lines, len(parents) > 1)

    def _share_out(
        self, log: FileLog, sides: list[tuple[str, FilePatch]], lines: set[int]
    ) -> set[int]:
        """Give each parent of a merge the lines that it has. Returns those that none has."""
        left = set(lines)
        for parent, file in sides:
            shift = Shift(file, lines)
            self._pass(log, parent, shift.kept)
            left &= {line.number for line in shift.added}
        return left

    def _record(
        self,
        log: FileLog,
        commit: str,
        previous: str,
        parent: str,
        file: FilePatch,
        lines: set[int],
        merge: bool,
    ) -> None:
        """`previous` has the file's earlier version, and `parent` the other files'."""
        shift = Shift(file, lines)
        if shift.touched:
            change = self._compare(commit, "" if merge else parent, file, shift)
        else:
            change = Change(RENAMED, [], [], set())
        how, earlier = change.how, shift.kept | change.earlier
        if earlier and not how and commit in self._formatters:
            how = REFORMATTED
        if commit in self._shallow:
            self._cut = _SHALLOW
        step = Step(commit, how, file, lines, change.added, change.removed, merge, not earlier)
        # A commit is met again if the lines came by several ways.
        seen = self._steps.pop(commit, None)
        self._steps[commit] = seen if seen and (how or not seen.how) else step
        in_file = {place for place in earlier if place.path == file.old_path}
        self._pass(log, previous, in_file)
        self._enter(parent, earlier - in_file)

    def _compare(self, commit: str, parent: str, file: FilePatch, shift: Shift) -> Change:
        @cache
        def subject() -> str:
            return commits.headers(self._repo, [commit])[0].subject if commit else ""

        @cache
        def all_files() -> list[FilePatch]:
            try:
                return file_log.changed_files(self._repo, parent, commit) if parent else [file]
            except GitError:
                self._note_missing()
                return [file]

        return Comparison(file, subject, all_files).change(shift)

    def _pass(self, log: FileLog, commit: str, places: set[Place]) -> None:
        """Go on at the file's previous revision or, after a rename, in its parent."""
        if lines := {place.line for place in places if place.path == log.path}:
            if commit:
                self._queue(log, log.revision(commit), lines)
        else:
            self._enter(commit, places)

    def _enter(self, commit: str, places: set[Place]) -> None:
        for path in sorted({place.path for place in places}):
            if (commit, path) not in self._logs:
                if len(self._logs) >= _MAX_FILES:
                    self._cut = _SCATTERED
                    continue
                log = FileLog(self._repo, commit, path)
                self._stack.callback(log.close)
                self._logs[commit, path] = log, log.revision()
            self._queue(*self._logs[commit, path], {p.line for p in places if p.path == path})

    def _queue(self, log: FileLog, revision: Revision, lines: set[int]) -> None:
        key = (revision.commit, log.path)
        self._pending.setdefault(key, _Pending(log, revision, set())).lines.update(lines)
