"""Following lines back to where they were written: past renames, moves and formatters."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitmem.answers.why.moves import moves
from gitmem.contract import fields
from gitmem.git import blame, patches
from gitmem.git.blame import Origin
from gitmem.git.patches import WORK_TREE, FilePatch, Patch
from gitmem.git.reach import shallow_commits
from gitmem.git.repo import Repo
from gitmem.index.snapshot import Snapshot
from gitmem.links.claims import Claim, Matcher
from gitmem.links.edits import MANY_FILES, read_patches
from gitmem.privacy.redact import Redactor
from gitmem.vql.conditions import Match

_MAX_STEPS = 12

_UNCERTAIN = "an earlier prompt edited this file too"
_WEAK = "only a little of the edit matches"
_GUESSED = "a formatter changed the line, and git guessed where it stood before"
_CUT = "the history of this shallow clone ends here, and the line may be older"
_UNFETCHED = "the line may be older than this partial clone can see; `git blame` fetches the rest"


class Written(NamedTuple):
    commit: str
    claim: Claim | None
    doubt: str | None


class _Place(NamedTuple):
    """A line in a commit. With `skip`, that commit is not to be blamed for it."""

    commit: str
    path: str
    line: int
    skip: bool = False


def formatter_commits(repo: Repo, snapshot: Snapshot) -> set[str]:
    """The commits that blame is to look past, also under their ids after a rebase."""
    listed = blame.ignored_commits(repo)
    return listed | set(map(snapshot.state.current, listed))


class Tracer:
    def __init__(
        self, repo: Repo, redactor: Redactor, snapshot: Snapshot, formatters: set[str]
    ) -> None:
        self._repo, self._snapshot = repo, snapshot
        self._matcher = (
            Matcher(repo, redactor, snapshot) if snapshot.has(fields.KIND, "edit") else None
        )
        self._formatters = formatters
        self._cuts = shallow_commits(repo)
        self._untracked: FilePatch | None = None

    def trace(self, commit: str, path: str, lines: Iterable[int]) -> dict[int, Written]:
        places = {line: _Place(commit, path, line) for line in lines}
        found: dict[int, Written] = {}
        guessed: set[int] = set()
        for steps_left in reversed(range(_MAX_STEPS)):
            onward = {}
            for line, written, earlier in self._step(places):
                if places[line].skip and written.commit != places[line].commit:
                    guessed.add(line)
                found[line] = written._replace(doubt=_GUESSED) if line in guessed else written
                if earlier and steps_left and earlier != places[line]:
                    onward[line] = earlier
            places = onward
        return found

    def trace_untracked(self, file: FilePatch, lines: range) -> dict[int, Written]:
        self._untracked = file
        return self.trace(WORK_TREE, file.path, lines)

    def _step(self, places: dict[int, _Place]) -> Iterator[tuple[int, Written, _Place | None]]:
        """For each line, the commit that changed it last, and where it stood before if it moved."""
        origins = self._blame(places)
        by_file: dict[tuple[str, str], list[int]] = {}
        for line, origin in origins.items():
            by_file.setdefault((origin.commit, origin.path), []).append(line)
        read = self._patches(list(origins.values()))
        for (commit, path), lines in by_file.items():
            patch = read.get(commit) or Patch(commit, [], 0, 0, [])
            file, formatter = patch.file(path), commit in self._formatters and bool(patch.parents)
            claims = self._matcher.claims(patch, file) if self._matcher else {}
            # Stop at a line that an agent's edit wrote, unless blame is told to ignore the commit.
            open_lines = {line for line in lines if formatter or origins[line].line not in claims}
            moved = moves(patch, file, formatter=formatter) if open_lines else {}
            for line in lines:
                number, earlier = origins[line].line, None
                if line in open_lines and number in moved:
                    earlier = _Place(patch.parents[0], *moved[number])
                elif formatter:
                    earlier = _Place(commit, path, number, skip=True)
                yield line, self._written(origins[line], claims.get(number)), earlier

    def _written(self, origin: Origin, claim: Claim | None) -> Written:
        doubt = _UNFETCHED if origin.cut else None
        if claim and not (claim.sure or doubt):
            doubt = _UNCERTAIN if claim.edit.data.get("uncertain") else _WEAK
        return Written(origin.commit, claim, _CUT if origin.commit in self._cuts else doubt)

    def _blame(self, places: dict[int, _Place]) -> dict[int, Origin]:
        groups: dict[_Place, list[int]] = {}
        for line, place in places.items():
            groups.setdefault(place._replace(line=0), []).append(line)
        found: dict[int, Origin] = {}
        for (commit, path, _, skip), lines in groups.items():
            numbers = {places[line].line for line in lines}
            if commit == WORK_TREE and self._untracked:
                origins = {number: Origin(commit, path, number, path) for number in numbers}
            else:
                origins = blame.blame(self._repo, commit, path, numbers, skip=skip)
            found |= {line: origins[places[line].line] for line in lines}
        return found

    def _patches(self, origins: list[Origin]) -> dict[str, Patch]:
        """Whole commits, since lines move between files. Of a large commit, only these files."""
        repo, commits = self._repo, {origin.commit for origin in origins} - {WORK_TREE}
        known = self._snapshot.all(Match(fields.ORIGIN, *commits))
        large = {e.commit for e in known if len(e.files) > MANY_FILES} | self._cuts
        found = {patch.commit: patch for patch in read_patches(repo, commits - large)}
        paths = {path for origin in origins for path in (origin.path, origin.old_path)}
        found |= {p.commit: p for p in read_patches(repo, commits - found.keys(), paths)}
        if any(origin.commit == WORK_TREE for origin in origins):
            found[WORK_TREE] = patches.of_work_tree(repo, repo.head()[0])
            if self._untracked:
                found[WORK_TREE].files.append(self._untracked)
        return found
