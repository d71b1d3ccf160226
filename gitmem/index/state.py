"""What the index knows beside its documents: how far it has read, and what became of commits.

Documents are only ever added, because a deleted one would still count in BM25 until a merge, and
scores would depend on how the index grew. So what must not show is listed here instead.
"""

from gitmem.base.event import Event, pairs, strings


class IndexState:
    def __init__(self, saved: dict[str, object] | None = None) -> None:
        self.cursor = 0  # the next line of the log to read
        self.last_id = ""  # of the line before that, to notice a log that lost its end
        self.stamp = ""  # the log's, when all of it had been read
        self.earliest = 0
        self.latest = 0
        self.top_weight = 0.0
        self.rewritten: dict[str, str] = {}  # old commit -> the commit that replaced it
        self.abandoned: dict[str, bool] = {}
        self.set_aside: list[str] = []  # the commits in which other tools keep their records
        self.replaced: list[int] = []  # the lines of rewritten commits
        self.derived_from_rewritten: list[tuple[int, str]] = []  # each with its line and commit
        self.versions: dict[str, list[tuple[int, int, str]]] = {}  # id -> time, line, commit
        self.revised: list[str] = []  # ids whose entry in `versions` is out of date
        self.underived: list[int] = []  # lines whose derived events are not logged yet
        self.missing_objects: list[int] = []  # lines whose derivation waits for a fetch
        self.failures: dict[str, str] = {}  # plugins that failed on some event
        vars(self).update(saved or {})

    def to_dict(self) -> dict[str, object]:
        return vars(self)

    def widen_bounds(self, millis: int, weight: float) -> None:
        if not self.top_weight:
            self.earliest = self.latest = millis
        elif millis > self.latest:
            self.latest = millis
        elif millis < self.earliest:
            self.earliest = millis
        if weight > self.top_weight:
            self.top_weight = float(weight)

    def apply(self, event: Event) -> None:
        """Take in a bookkeeping event."""
        commits = strings(event.data.get("commits"))
        if event.kind == "rewrite":
            for old, new in pairs(event.data.get("pairs")):
                if old != new:
                    self.rewritten.pop(new, None)  # so that no chain can loop
                    self.abandoned.pop(old, None)
                    self.rewritten[old] = new
        elif event.kind == "abandon" and event.data.get("set_aside"):
            self.set_aside = sorted({*self.set_aside, *commits})
        elif event.kind == "abandon":
            self.abandoned.update(dict.fromkeys(commits, True))
        elif event.kind == "restore":
            for commit in commits:
                self.abandoned.pop(commit, None)
                self.rewritten.pop(commit, None)

    def current(self, commit: str) -> str:
        """The commit's id after all its rewrites."""
        while commit in self.rewritten:
            commit = self.rewritten[commit]
        return commit

    def lineage(self, commits: set[str]) -> set[str]:
        """The commits, under every id that they have had."""
        now = {self.current(commit) for commit in commits}
        return now | {old for old in self.rewritten if self.current(old) in now}
