"""VQL's filters, each from a value to a condition."""

import os
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from unicodedata import normalize

from gitmem.base import times
from gitmem.base.errors import GitmemError, UsageError, show_traceback, warn
from gitmem.contract import fields
from gitmem.contract.plugin_types import Filter
from gitmem.git import reach
from gitmem.index.analysis import fold
from gitmem.index.kinds import GROUPS
from gitmem.index.snapshot import Snapshot
from gitmem.plugins.manager import Plugins
from gitmem.search import soft_filters
from gitmem.vql.conditions import Condition, Either, Every, Match, Period
from gitmem.vql.parse import parse
from gitmem.vql.tree import AllOf, AnyOf, Field, Node, Not, Query
from gitmem.vql.values import moment
from gitmem.workspace.workspace import Workspace

MIN_COMMIT_PREFIX = 7
_MAX_SESSION_EDITS = 5000
_KIND_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyz0123456789*._-")

HELP = {
    "kind": "kinds of event, such as commit,guard.*",
    "file": "a file under any of its names, a folder or a pattern",
    "since": "from an age (30d), a date, a time or a tag",
    "until": "up to an age, a date, a time or a tag",
    "commit": "a commit and its prompts, by 7 or more digits of any id it has had, or as HEAD~2",
    "session": "an agent's conversation and its commits, by the start of its id",
    "author": "part of a name or address, or me",
    "branch": "the branch that it was first seen on",
    "tag": "a tag",
    "entity": "an entity",
}


def from_plugins(plugins: Plugins) -> dict[str, Filter]:
    found: dict[str, Filter] = {}
    for offered in plugins.collect("gitmem_filters", Filter):
        if offered.name in HELP or found.setdefault(offered.name, offered) is not offered:
            warn(f"a plugin's filter {offered.name}: was skipped, as the name is taken")
    return found


def built_in(offered: Iterable[Filter]) -> dict[str, str]:
    """The help of each built-in filter that none of these has replaced."""
    taken = {each.name for each in offered}
    soft = {name: each.help for name, each in soft_filters.FILTERS.items() if name not in taken}
    return HELP | soft


class Filters:
    """Each filter in `HELP` is the method of its name."""

    def __init__(
        self, workspace: Workspace, snapshot: Snapshot, now: int, *, from_root: bool = False
    ) -> None:
        self._base = None if from_root else workspace.base
        self._workspace, self._snapshot, self._now = workspace, snapshot, now
        self.from_plugins = from_plugins(workspace.plugins)
        self.names = [*HELP, *self.from_plugins]
        self.context = soft_filters.Context(workspace, snapshot, now)
        self._soft: dict[tuple[str, str], Condition | None] = {}

    def parse(self, text: str, *, prose: bool = False) -> Query:
        return parse(text, self.names, prose=prose, also=self._is_soft)

    def compile(self, name: str, value: str) -> Condition:
        if name in self.from_plugins:
            return self._ask_plugin(self.from_plugins[name], value)
        if soft := self._soft_condition(name, value):
            return soft
        method: Callable[[str], Condition] = getattr(self, name)
        return method(value)

    def kind(self, value: str) -> Match:
        names = [name for part in _listed(value.lower()) for name in (part, *GROUPS.get(part, ()))]
        if not names or not all(map(_may_be_kind, names)):
            raise UsageError(f"kind: takes {HELP['kind']}, not {value!r}")
        return self._named("kind", names)

    def file(self, value: str) -> Condition:
        pattern = self._workspace.repo.relative(value, self._base)
        paths = self._paths(pattern)
        if not paths and not os.path.isabs(value) and not value.startswith(("./", "../")):
            pattern = self._workspace.repo.relative(value)  # from the root, as results print it
            paths = self._paths(pattern)
        if not paths and "," in value:
            return Either(*map(self.file, _listed(value)))
        earlier = earlier_names(self._snapshot, paths, _literal_start(pattern))
        return Either(Match(fields.FILE, *paths), *earlier)

    def since(self, value: str) -> Condition:
        start, commit = self._moment("since", value)
        period = Period(start, None)
        return period & ~Match(fields.ORIGIN, commit) if commit else period

    def until(self, value: str) -> Condition:
        return Period(None, self._moment("until", value)[0])

    def commit(self, value: str) -> Condition:
        commits = {commit for name in _listed(value) or [value] for commit in self._commits(name)}
        snapshot = self._snapshot
        own = Match(fields.COMMIT, *snapshot.state.lineage(commits))
        if not snapshot.has(fields.KIND, "edit"):
            return own
        from gitmem.links import edits as links

        current = snapshot.all(Match(fields.ORIGIN, *map(snapshot.state.current, commits)))
        edits = links.edits_in(self._workspace.repo, self._workspace.redactor, snapshot, current)
        return own | Match(fields.ID, *(e.id for e in edits + links.prompts_of(snapshot, edits)))

    def session(self, value: str) -> Condition:
        snapshot = self._snapshot
        own = Match(fields.SESSION, *snapshot.values(fields.SESSION, value.lower()))
        if not (edits := snapshot.lines(snapshot.query(own & Match(fields.KIND, "edit")))):
            return own
        from gitmem.links import edits as links

        latest = list(snapshot.events(edits[-_MAX_SESSION_EDITS:]))
        repo, redactor = self._workspace.repo, self._workspace.redactor
        commits = links.commits_holding(repo, redactor, snapshot, latest)
        return own | Match(fields.ID, *(commit.id for commit in commits))

    def author(self, value: str) -> Match:
        from gitmem.git import mailmap

        wanted, authors = fold(value), self._snapshot.values(fields.AUTHOR)
        proper = mailmap.cached(self._workspace.repo, authors)
        known = {name: name for name in authors} | {fold(a): fold(b) for a, b in proper.items()}
        if wanted in ("me", "@me"):
            return Match(fields.AUTHOR, *self._own_names(known))
        found = [name for name in known if wanted in name or wanted in known[name]]
        if not found and "," in value:
            found = [name for part in _listed(value) for name in self.author(part).values]
        return Match(fields.AUTHOR, *found)

    def branch(self, value: str) -> Match:
        return self._named("branch", [value, *_listed(value)])

    def tag(self, value: str) -> Match:
        return self._named("tag", [fold(value), *_listed(fold(value))])

    def entity(self, value: str) -> Match:
        return self._named("entity", [fold(value), *_listed(fold(value))])

    def _own_names(self, proper: dict[str, str]) -> list[str]:
        """The authors with the user's name or address, and all that the mailmap joins to them."""
        from gitmem.git import identity

        if not (user := identity.user(self._workspace.repo)):
            raise UsageError(
                "author:me needs to know who you are; set git's user.name and user.email"
            )
        self.context.cacheable = False
        own = set(fold(user).removesuffix(">").split(" <")) - {""}
        people = {
            proper[name]
            for name in proper
            if any(own & {*form.removesuffix(">").split(" <")} for form in (name, proper[name]))
        }
        return [name for name in proper if proper[name] in people]

    def _commits(self, name: str) -> Iterable[str]:
        """Those that an id's start, one of git's names, or a range such as `main..HEAD` means."""
        if is_commit_prefix(name.lower()):
            return commits_like(self._snapshot, name.lower())
        repo = self._workspace.repo
        ends = [repo.resolve(end or "HEAD") for end in name.split("..", 1)]
        if not all(ends):
            raise UsageError(
                f"commit: takes {MIN_COMMIT_PREFIX} or more hex digits of an id, or a name that "
                f"git knows, such as HEAD~2 or main..HEAD, not {name!r}"
            )
        return reach.between(repo, f"{ends[0]}..{ends[1]}") if ends[1:] else [str(ends[0])]

    def _moment(self, name: str, value: str) -> tuple[int, str | None]:
        """The time, and if the value is a tag, its commit."""
        self.context.cacheable = False  # an age, such as 30d, moves with the clock
        try:
            return moment(name, value, self._now, end=name == "until"), None
        except UsageError as error:
            from gitmem.git import dates, tags

            if tag := tags.find(self._workspace.repo, value):
                return tag.time * 1000, tag.commit
            if millis := dates.read(self._workspace.repo, value, end=name == "until"):
                return millis, None
            raise UsageError(f"{error}; no tag has that name either") from None

    def _is_soft(self, field: Field) -> bool:
        return self._soft_condition(field.name, field.value) is not None

    def _soft_condition(self, name: str, value: str) -> Condition | None:
        if name in soft_filters.FILTERS and (name, value) not in self._soft:
            self._soft[name, value] = soft_filters.condition(name, value, self.context)
        return self._soft.get((name, value))

    def _ask_plugin(self, offered: Filter, value: str) -> Condition:
        try:
            condition = self._workspace.plugins.with_memory(offered.compile, value)
            if not isinstance(condition, Condition):
                raise TypeError(f"it gave {condition!r}, which is not a condition")
        except UsageError:
            raise
        except (Exception, SystemExit) as error:
            show_traceback(error)
            plugin = getattr(offered.compile, "__module__", "a plugin")
            cause = f"{type(error).__name__}: {error}"
            raise GitmemError(
                f"the filter {offered.name}: from {plugin} failed: {cause}"
            ) from error
        return condition

    def _named(self, field: str, patterns: Iterable[str]) -> Match:
        found = set()
        for pattern in patterns:
            found.add(pattern)
            if "*" in pattern:
                values = self._snapshot.values(field, _literal_start(pattern))
                found.update(value for value in values if fnmatchcase(value, pattern))
        return Match(field, *found)

    def _paths(self, pattern: str) -> list[str]:
        """The known files that are this one, lie in this folder, or fit this pattern."""
        snapshot, pattern = self._snapshot, normalize("NFC", pattern)  # as the index has them
        paths = snapshot.values(fields.FILE, pattern + "/" if pattern else "")
        if snapshot.has(fields.FILE, pattern):
            paths.append(pattern)
        if not paths and (start := _literal_start(pattern)) != pattern:
            patterns = {pattern, pattern.replace("**/", ""), pattern + "/*"}
            known = snapshot.values(fields.FILE, start)
            paths = [path for path in known if any(fnmatchcase(path, p) for p in patterns)]
        return paths


def condition_of(workspace: Workspace, snapshot: Snapshot, text: str) -> Condition:
    """Filters alone, as one condition. Paths start from the root."""
    filters = Filters(workspace, snapshot, times.now(), from_root=True)

    def of(node: Node) -> Condition:
        if isinstance(node, Field):
            return filters.compile(node.name, node.value)
        if isinstance(node, Not):
            return ~of(node.node)
        if isinstance(node, AnyOf):
            return Either(*map(of, node.nodes))
        if isinstance(node, AllOf):
            return Every(*map(of, node.nodes))
        raise UsageError(f"{node.text!r} is not one of the filters {', '.join(filters.names)}")

    return Every(*map(of, filters.parse(text).nodes))


def earlier_names(snapshot: Snapshot, paths: Iterable[str], prefix: str = "") -> list[Condition]:
    """What touched these files before they were renamed. `prefix` is one that all paths share."""
    known = set(paths)
    renames = [term.split("\0") for term in snapshot.values(fields.RENAMED, prefix)]
    queue = [rename for rename in renames if len(rename) == 3 and rename[0] in known]
    plain, conditions = [], list[Condition]()
    while queue:
        _, old, when = queue.pop()
        if old in known:
            continue
        known.add(old)
        if reuse := _reuse(snapshot, old, times.from_iso(when)):
            conditions.append(Match(fields.FILE, old) & reuse)
        else:
            plain.append(old)
        earlier = (term.split("\0") for term in snapshot.values(fields.RENAMED, old + "\0"))
        queue += [
            r for r in earlier if len(r) == 3 and times.from_iso(r[2]) <= times.from_iso(when)
        ]
    return [*conditions, Match(fields.FILE, *plain)] if plain else conditions


def _reuse(snapshot: Snapshot, path: str, renamed: int) -> Condition | None:
    """If another file has since taken the name, the time before it did."""
    if snapshot.count_of(fields.ADDED, path) < 2:
        return None
    later = snapshot.all(Match(fields.ADDED, path))[1:]
    taken = [event for event in later if times.from_iso(event.time) >= renamed]
    if not taken:
        return None
    end = max(renamed, min(times.from_iso(event.time) for event in taken) - 1)
    return Period(None, end) & ~Match(fields.ID, *(event.id for event in taken))


def is_commit_prefix(text: str) -> bool:
    return MIN_COMMIT_PREFIX <= len(text) <= 64 and not text.strip("0123456789abcdef")


def commits_like(snapshot: Snapshot, prefix: str) -> set[str]:
    """The commits whose ids start so, also those that were rewritten before they were logged."""
    rewritten = (old for old in snapshot.state.rewritten if old.startswith(prefix))
    return {*snapshot.values(fields.COMMIT, prefix), *rewritten}


def _may_be_kind(name: str) -> bool:
    return name.strip("*._-").isalnum() or set(name) <= _KIND_CHARACTERS


def _listed(value: str) -> list[str]:
    return [part.strip() for part in value.split(",") if part.strip()]


def _literal_start(pattern: str) -> str:
    return pattern[: min((pattern + mark).index(mark) for mark in "*?[")]
