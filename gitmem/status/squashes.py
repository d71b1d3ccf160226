"""Which commit of HEAD's history took in a commit of another branch, by a squash or a copy."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from gitmem.base import times
from gitmem.base.cache import Cache
from gitmem.base.event import Event, parents
from gitmem.contract import fields
from gitmem.contract.authorship import person_name
from gitmem.git import ranges, reach
from gitmem.git.repo import GitError
from gitmem.index import query_terms
from gitmem.index.documents import origin
from gitmem.index.queries import Query, combine
from gitmem.index.snapshot import Snapshot
from gitmem.status import outcome
from gitmem.vql.conditions import Condition, Every, Match, Period
from gitmem.workspace.workspace import Workspace

MAX_BRANCH = 100  # commits; a longer branch is not compared by its changes

_MAX_CANDIDATES = 10
_MAX_FILES = 50  # that are looked up, of one commit or branch
_MAX_COMPARED_FILES = 500
_PULL_NUMBER = r" \((?:#|!|pull request #)\d+\)"


class _Run(NamedTuple):
    """A branch up to some commit."""

    commits: set[str]
    forks: set[str]  # their parents that HEAD reaches


class Squashes:
    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace, self._snapshot = workspace, snapshot

    def of(self, events: Iterable[Event]) -> dict[str, str]:
        """For those that are commits which HEAD has only in another form: that form's commit."""
        away = {
            commit: event
            for event in events
            if event.kind == "commit" and (commit := origin(event)) and not self._is_here(event)
        }
        if not away:
            return {}
        repo, folder = self._workspace.repo, self._workspace.folder
        seen, head = folder.seen_refs.load(), repo.head()[0]
        if head is None or seen is None:
            return {}
        cache = Cache[dict[str, str | None]](repo.store, folder.name, "squashes")
        key = [head, self._snapshot.count_of(fields.KIND, "commit")]
        known = cache.load(key) or {}
        if new := [commit for commit in away if commit not in known]:
            known |= {commit: self._by_message(away[commit]) for commit in new}
            tips = [*seen["tips"], *self._snapshot.state.abandoned]
            with suppress(GitError):  # as in a partial clone, where the messages must do
                known |= self._by_changes({c for c in new if not known[c]}, tips, head)
            cache.save(known, key)
        return {commit: squash for commit in away if (squash := known[commit])}

    def _is_here(self, event: Event) -> bool:
        return not outcome.of_commit(self._workspace, self._snapshot, event)

    def _by_message(self, commit: Event) -> str | None:
        if not (commit.files and (title := query_terms.of_phrase(commit.title[:200]))):
            return None
        quoting = query_terms.scored(self._snapshot, title[0]).query
        later = self._since(commit, Match(fields.FILE, *commit.files[:_MAX_FILES]), quoting)
        return next((other.commit for other in later if _names(other, commit)), None)

    def _by_changes(self, wanted: set[str], tips: list[str], head: str) -> dict[str, str]:
        """A branch was squashed if, up to some commit, it changes just what one commit does."""
        if not wanted:
            return {}
        repo = self._workspace.repo
        runs = _runs(self._short_branches(tips, head))
        runs = {last: run for last, run in runs.items() if run.commits & wanted and run.forks}
        if not runs:
            return {}
        time = ranges.commit_times(repo, {fork for run in runs.values() for fork in run.forks})
        bases = {last: max(run.forks, key=lambda c: time.get(c, 0)) for last, run in runs.items()}
        pairs = [
            (last, other)
            for last, paths in ranges.changed_paths(repo, bases).items()
            for other in self._with_files(last, paths)
        ]
        if not pairs:
            return {}
        compared = {last: bases[last] for last, _ in pairs}
        compared |= {str(other.commit): parents(other)[0] for _, other in pairs}
        ids = ranges.patch_ids(repo, compared)
        found: dict[str, str] = {}
        for last, other in pairs:
            if other.commit and last in ids and ids[last] == ids.get(other.commit):
                found = dict.fromkeys(runs[last].commits, other.commit) | found
        return found

    def _short_branches(self, tips: list[str], head: str) -> dict[str, list[str]]:
        """Cached, since git walks all of HEAD's history if a branch shares none of it."""
        repo, folder = self._workspace.repo, self._workspace.folder

        def walk() -> dict[str, list[str]]:
            graph = reach.walk(repo, {*tips} - {head}, [head])
            return {commit: graph[commit] for commit in _runs(graph)}

        key = [head, sorted(tips), sorted(reach.shallow_commits(repo))]
        return Cache[dict[str, list[str]]](repo.store, folder.name, "branches-away").get(key, walk)

    def _with_files(self, last: str, paths: set[str]) -> list[Event]:
        """The commits here that came after this one and changed these very files."""
        events = self._snapshot.all(Match(fields.ORIGIN, last))
        if not events or len(paths) > _MAX_COMPARED_FILES:
            return []
        touching = Every(*(Match(fields.FILE, path) for path in sorted(paths)[:_MAX_FILES]))
        later = self._since(events[-1], touching)
        return [other for other in later if {*other.files} == paths and len(parents(other)) == 1]

    def _since(self, commit: Event, condition: Condition, *more: Query) -> Iterator[Event]:
        """The first matching commits that HEAD reaches, from when this one was written."""
        written = times.from_iso(str(commit.data.get("author_time", commit.time)))
        condition &= Match(fields.KIND, "commit") & Period(written, None)
        places = self._snapshot.places(combine([self._snapshot.query(condition), *more]))
        events = self._snapshot.events(seq for _, seq in places[: MAX_BRANCH + _MAX_CANDIDATES])
        here = (event for event in events if origin(event) and self._is_here(event))
        return islice(here, _MAX_CANDIDATES)


def _names(squash: Event, commit: Event) -> bool:
    """Whether its message says that it holds the commit. A like title alone may be chance."""
    if re.search(rf"(?m)^commit {commit.commit}$", squash.text):  # as `git merge --squash` writes
        return True
    person = person_name(commit.author)
    if person not in f"{squash.author}\n{squash.text}":
        return False
    if 2 * len({*commit.files} & {*squash.files}) <= len(commit.files):
        return False
    if squash.title == commit.title:
        return squash.data.get("author_time") == commit.data.get("author_time")
    listed = {f"* {commit.title}", f"- {commit.title}"} & {*squash.text.splitlines()}
    return bool(listed or re.fullmatch(re.escape(commit.title) + _PULL_NUMBER, squash.title))


def _runs(graph: dict[str, list[str]]) -> dict[str, _Run]:
    """By last commit. The graph has parents before their children."""
    runs: dict[str, _Run] = {}
    for commit, earlier in graph.items():
        inside = [parent for parent in earlier if parent in graph]
        if all(parent in runs for parent in inside):
            own = {commit}.union(*(runs[parent].commits for parent in inside))
            forks = {*earlier}.difference(inside).union(*(runs[parent].forks for parent in inside))
            if len(own) <= MAX_BRANCH:
                runs[commit] = _Run(own, forks)
    return runs
