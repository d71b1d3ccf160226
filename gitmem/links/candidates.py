"""The edits that may have written what a commit adds to a file."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from gitmem.base import times
from gitmem.base.event import Event, strings
from gitmem.base.lines import line_hashes
from gitmem.base.text import decode
from gitmem.contract import fields
from gitmem.git import trees
from gitmem.git.objects import HUGE
from gitmem.git.patches import WORK_TREE, FilePatch, Patch
from gitmem.git.repo import Repo
from gitmem.index import ranking
from gitmem.index.snapshot import Snapshot
from gitmem.links.align import length
from gitmem.vql.conditions import Condition, Match, Period

DISTINCTIVE = 12  # characters; a shorter line could be anyone's
STRONG = 40  # characters that two writers seldom share by chance

# How an edit's file is related to the one in question, from the closest.
OWN, RENAMED, FOREIGN = range(3)

_MAX_EDITS = 1000
_MAX_UNSEEN = 50  # edits that share no hash with the commit, as when all of it was wrapped anew
_COMMON = 200  # edits; a line that is in more of them leads nowhere
_HASH = re.compile("[0-9a-f]{8}[1-9a-f][0-9a-f]{0,7}").fullmatch


class Edit(NamedTuple):
    event: Event
    seconds: int
    seq: int
    path: str
    hashes: list[str]


class Candidate(NamedTuple):
    edit: Edit
    relation: int
    still_there: Collection[str] = ()  # hashes that the other file still has: copies, not moves


class Finder:
    def __init__(self, repo: Repo, snapshot: Snapshot) -> None:
        self._repo, self._snapshot = repo, snapshot
        self._edits: dict[int, Edit | None] = {}
        self._files: dict[tuple[str, str], set[str] | None] = {}

    def likeliest(self, patch: Patch, file: FilePatch, hashes: set[str]) -> list[Candidate]:
        """The file's own edits that share a line with it, which are most often all there is."""
        wanted = (
            _before(patch) & Match(fields.FILE, *self._names(file)) & Match(fields.LINE, *hashes)
        )
        return [Candidate(edit, OWN) for edit in self._newest(wanted, _MAX_EDITS)]

    def others(self, patch: Patch, file: FilePatch, hashes: set[str]) -> list[Candidate]:
        """Edits that were wrapped anew, made in another file, or dated after the commit."""
        names = self._names(file)
        own, sharing = Match(fields.FILE, *names), Match(fields.LINE, *hashes)
        count = self._snapshot.count_of
        rare = [
            h for h in hashes if length(h) >= DISTINCTIVE and 0 < count(fields.LINE, h) <= _COMMON
        ]
        edits = [
            *self._newest(_before(patch) & own & ~sharing, _MAX_UNSEEN),
            *self._newest(_before(patch) & ~own & Match(fields.LINE, *rare), _MAX_EDITS),
            *self._despite_date(patch, own & sharing),
        ]
        by_path: dict[str, list[Edit]] = {}
        for edit in edits:
            by_path.setdefault(edit.path, []).append(edit)
        found = []
        for path, group in by_path.items():
            if path in names:
                found += [Candidate(edit, OWN) for edit in group]
            else:
                found += self._from_elsewhere(patch, file, hashes, group)
        return found

    def arrival(self, commit: str) -> int | None:
        """Where in the log a commit is."""
        return min(
            self._snapshot.lines(self._snapshot.query(Match(fields.ORIGIN, commit))), default=None
        )

    def _newest(self, condition: Condition, limit: int) -> Iterator[Edit]:
        """In order of arrival. Most often they are so few that one search finds them all."""
        snapshot = self._snapshot
        query = snapshot.query(condition)
        seqs = snapshot.best_lines(query, limit + 1)
        if len(seqs) > limit:
            seqs = [found.seq for found in ranking.newest(snapshot, query, limit)]
        for seq in sorted(set(seqs) - snapshot.hidden):
            if seq not in self._edits:
                self._edits[seq] = self._read(seq)
            if edit := self._edits[seq]:
                yield edit

    def _read(self, seq: int) -> Edit | None:
        if not ((event := self._snapshot.event(seq)) and event.files):
            return None
        if not (hashes := list(filter(_HASH, strings(event.data.get("lines"))))):
            return None
        return Edit(event, times.from_iso(event.time) // 1000, seq, event.files[0], hashes)

    def _despite_date(self, patch: Patch, condition: Condition) -> list[Edit]:
        """A date can be set back. What was logged between a commit and its parent precedes it."""
        later = Match(fields.KIND, "edit") & condition & Period(patch.time * 1000 + 1000, None)
        if not patch.parents or not self._snapshot.count(query := self._snapshot.query(later)):
            return []
        start, end = self.arrival(patch.parents[0]), self.arrival(patch.commit)
        if start is None or end is None:
            return []
        if not any(start < seq < end for seq in self._snapshot.lines(query)):
            return []
        return [edit for edit in self._newest(later, _MAX_EDITS) if start < edit.seq < end]

    def _names(self, file: FilePatch) -> set[str]:
        """The file's names: also those from a branch that was squashed or picked from."""
        names, queue = set(), [file.path, file.old_path or file.path]
        while queue:
            if (name := queue.pop()) not in names:
                names.add(name)
                terms = self._snapshot.values(fields.RENAMED, name + "\0")
                queue += [term.split("\0")[1] for term in terms]
        return names

    def _from_elsewhere(
        self, patch: Patch, file: FilePatch, hashes: set[str], edits: list[Edit]
    ) -> list[Candidate]:
        """Edits of another file count if that file became this one, or the lines have left it."""
        path = edits[0].path
        theirs = {line_hash for edit in edits for line_hash in edit.hashes}
        shared, ours = sum(map(length, theirs & hashes)), sum(map(length, hashes))
        if shared < STRONG and shared < ours:
            return []
        if (still_there := self._hashes_of(patch.commit, path)) is not None:
            return [Candidate(edit, FOREIGN, still_there) for edit in edits]
        went_elsewhere = any(other.path for other in patch.files if other.old_path == path)
        alike = 3 * shared >= ours or 2 * shared >= sum(map(length, theirs))
        several = len(theirs & hashes) > 1 or shared == ours
        renamed = alike and several and not file.old_path and not went_elsewhere
        return [Candidate(edit, RENAMED if renamed else FOREIGN) for edit in edits]

    def _hashes_of(self, commit: str, path: str) -> set[str] | None:
        """The lines of a file in a commit and in the work tree; None if neither has the file."""
        if (commit, path) not in self._files:
            repo, texts = self._repo, []
            if commit != WORK_TREE and "\0" not in path:
                texts.append(trees.text_of(repo, commit, path))
            if (content := repo.read_uncommitted(path, HUGE)) is not None:
                texts.append(decode(content))
            found = [text for text in texts if text is not None]
            self._files[commit, path] = set(line_hashes("\n".join(found))) if found else None
        return self._files[commit, path]


def _before(patch: Patch) -> Condition:
    return Match(fields.KIND, "edit") & Period(None, patch.time * 1000 + 999)
