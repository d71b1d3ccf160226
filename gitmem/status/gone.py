"""Whether the files that an event is about are gone from HEAD."""

from collections.abc import Iterable, Set
from itertools import islice

from gitmem.base.cache import Cache
from gitmem.base.event import Event, merged_by
from gitmem.contract import fields
from gitmem.contract.labels import Labels
from gitmem.git import trees
from gitmem.git.repo import GitError
from gitmem.index import analysis, ranking
from gitmem.index.documents import origin
from gitmem.index.snapshot import Snapshot
from gitmem.status import outcome
from gitmem.vql.conditions import Match
from gitmem.workspace.workspace import Workspace

_MAX_LISTED = 20
_MAX_READ = 200


class GoneFiles:
    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace, self._snapshot = workspace, snapshot
        self._missing = workspace.kept(GoneFiles, lambda: set(_missing(workspace, snapshot)))
        self._were_here: dict[str, bool] = {}

    def labels(self, event: Event, asked: Set[str]) -> Labels:
        """`code_gone` if half or more of its files are, or all those with some word of the query.

        `asked` has the stems of the query's words. A deletion itself still holds.
        """
        if not self._missing:
            return {}
        event = self._with_the_files(event)
        if self._missing.isdisjoint(event.files) or not self._is_here(event):
            return {}
        old_names, deleted = set(changed(event, "O")), set(changed(event, "D"))
        files = [path for path in event.files if path not in old_names]
        gone = [path for path in files if path in self._missing and path not in deleted]
        if not origin(event):  # it may name a file that only another branch has had
            gone = [path for path in gone if self._was_here(path)]
        if not gone:
            return {}
        found: Labels = {"gone_files": gone[:_MAX_LISTED]}
        if 2 * len(gone) >= len(files) or named_by(gone, asked) - named_by(
            {*files} - {*gone}, asked
        ):
            found["code_gone"] = True
        return found

    def deleter(self, path: str) -> Event | None:
        """The commit of HEAD's history that deleted the file."""
        touching = Match(fields.FILE, path) & Match(fields.KIND, "commit")
        latest = ranking.latest_events(self._snapshot, touching, _MAX_LISTED)
        return next((e for e in latest if path in changed(e, "D") and self._is_here(e)), None)

    def _with_the_files(self, event: Event) -> Event:
        """A merge goes by the commit that it brought in, and a derived event by its commit."""
        if event.kind == "commit":
            other = None if event.files else merged_by(event)
        else:
            other = None if self._missing.isdisjoint(event.files) else origin(event)
        found = self._snapshot.all(Match(fields.ORIGIN, other)) if other else []
        return found[-1] if found else event

    def _is_here(self, event: Event) -> bool:
        return not outcome.of_commit(self._workspace, self._snapshot, event)

    def _was_here(self, path: str) -> bool:
        if path not in self._were_here:
            added = ranking.latest_events(self._snapshot, Match(fields.ADDED, path), 10)
            self._were_here[path] = any(map(self._is_here, added))
        return self._were_here[path]


def changed(commit: Event, how: str) -> list[str]:
    """Its files with this letter, such as D for those that it deleted."""
    letters = str(commit.data.get("changes", ""))
    return [path for path, letter in zip(commit.files, letters, strict=False) if letter == how]


def named_by(paths: Iterable[str], asked: Set[str]) -> set[str]:
    """Those of the stems that the paths have."""
    words = analysis.words(" ".join(islice(sorted(paths), _MAX_READ)))
    return {stem for word in set(words) if (stem := analysis.stem(word)) in asked}


def names_today(snapshot: Snapshot, paths: list[str]) -> dict[str, str]:
    """For each name that one of these files has or has had, the one that it has."""
    older: dict[str, list[str]] = {}
    for rename in snapshot.values(fields.RENAMED):
        new, _, rest = rename.partition("\0")
        older.setdefault(new, []).append(rest.partition("\0")[0])
    today, waiting = {path: path for path in paths}, list(paths)
    while waiting:
        new = waiting.pop()
        for old in older.get(new, ()):
            if old not in today:
                today[old] = today[new]
                waiting.append(old)
    return today


def _missing(workspace: Workspace, snapshot: Snapshot) -> list[str]:
    """The paths that commits have added, and that HEAD has under no name."""
    repo = workspace.repo
    if (head := repo.head()[0]) is None:
        return []
    cache = Cache[list[str]](repo.store, workspace.folder.name, "missing-files")
    key = [head, snapshot.count_of(fields.KIND, "commit")]
    try:
        return cache.get(key, lambda: _not_among(trees.paths(repo, head), snapshot))
    except GitError:  # a label is not worth a failed search
        return []


def _not_among(paths: list[str], snapshot: Snapshot) -> list[str]:
    living = names_today(snapshot, paths)
    return [path for path in snapshot.values(fields.ADDED) if path not in living]
