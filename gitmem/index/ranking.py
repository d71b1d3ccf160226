"""The best k matches, exactly, without scoring them all.

Tantivy gives BM25 × kind weight. Recency depends on the moment of asking, so it is applied here, a
window of time after another. The window that could still hold the highest score is searched next,
and the search ends when none could beat the k-th best so far.
"""

from __future__ import annotations

import heapq
import math

from tantivy import Query

from gitmem.base.event import Event
from gitmem.base.lean_typing import NamedTuple
from gitmem.base.times import DAY
from gitmem.index.documents import WEIGHT_SCALE
from gitmem.index.queries import combine, during
from gitmem.index.snapshot import Snapshot
from gitmem.vql.conditions import Condition

HALF_LIFE = 30 * DAY
FLOOR = 0.3

_FIRST_WINDOW = 8 * DAY
_FEW_MATCHES = 20_000  # windows cost more than they save below this
_FETCH = 200
_NARROW = 1.04  # a window whose ends differ less than this in recency is not worth splitting


class Ranked(NamedTuple):
    """Sorts as results do: by score, then time, then order of arrival."""

    score: float
    time: int
    seq: int
    recency: float


class _Window(NamedTuple):
    priority: float  # minus the best score that it could hold
    ceiling: float  # the best that tantivy could give in it
    start: int
    end: int
    fetch: int


def recency(age: float) -> float:
    return FLOOR + (1 - FLOOR) * math.pow(0.5, max(age, 0) / HALF_LIFE)


def best(
    snapshot: Snapshot, query: Query, k: int, *, ceiling: float, matches: int, now: int | None
) -> list[Ranked]:
    """`ceiling` bounds the query's BM25 and `matches` its count. With no `now`, age is ignored."""
    return _Search(snapshot, query, k, now).run(ceiling * snapshot.state.top_weight, matches)


class _Search:
    def __init__(self, snapshot: Snapshot, query: Query, k: int, now: int | None) -> None:
        self._snapshot, self._query, self._k, self._now = snapshot, query, k, now
        self._windows: list[_Window] = []
        self._top: list[Ranked] = []  # a heap, the worst first
        self._seen: set[int] = set()

    def run(self, ceiling: float, matches: int) -> list[Ranked]:
        start, end = self._snapshot.state.earliest, self._snapshot.state.latest
        fetch = max(_FETCH, 2 * self._k)
        if self._now is not None and matches > _FEW_MATCHES:
            self._split(ceiling, start, min(end, self._now) - _FIRST_WINDOW, end, fetch)
        else:
            self._push(ceiling, start, end, fetch)
        while self._windows and -self._windows[0].priority >= self._bar():
            self._search(heapq.heappop(self._windows))
        return sorted(self._top, reverse=True)

    def _search(self, window: _Window) -> None:
        snapshot, state = self._snapshot, self._snapshot.state
        start, end = max(window.start, self._oldest_useful(window.ceiling)), window.end
        whole = start <= state.earliest and end >= state.latest
        query = self._query if whole else combine([self._query, during(start, end)])
        hits = snapshot.searcher.search(query, window.fetch, False, weight_by_field="weight").hits
        addresses = [address for _, address in hits]
        columns = (snapshot.column("time", addresses), snapshot.column("seq", addresses))
        newest = self._factor(end)
        for (scaled, _), time, seq in zip(hits, *columns, strict=True):
            weighted = scaled / WEIGHT_SCALE
            if weighted * newest < self._bar():
                return
            self._offer(weighted, time, seq)
        if len(hits) < window.fetch:
            return
        ceiling, oldest = weighted * 1.00001, self._factor(start)  # a margin for 32-bit sums
        middle = self._time_at(math.sqrt(newest * oldest)) if newest > oldest * _NARROW else start
        if start < middle < end:
            self._split(ceiling, start, middle, end, window.fetch)
        else:
            self._push(ceiling, start, end, window.fetch * 8)

    def _offer(self, weighted: float, time: int, seq: int) -> None:
        if seq not in self._seen and seq not in self._snapshot.hidden:
            self._seen.add(seq)
            factor = self._factor(time)
            add = heapq.heappush if len(self._top) < self._k else heapq.heappushpop
            add(self._top, Ranked(weighted * factor, time, seq, factor))

    def _split(self, ceiling: float, start: int, middle: int, end: int, fetch: int) -> None:
        self._push(ceiling, max(start, middle), end, fetch)
        self._push(ceiling, start, middle - 1, fetch)

    def _push(self, ceiling: float, start: int, end: int, fetch: int) -> None:
        if start <= end:
            window = _Window(-ceiling * self._factor(end), ceiling, start, end, fetch)
            heapq.heappush(self._windows, window)

    def _bar(self) -> float:
        """The score that a match needs to be among the best."""
        return self._top[0].score if len(self._top) == self._k else 0.0

    def _factor(self, time: int) -> float:
        return 1.0 if self._now is None else recency(self._now - time)

    def _time_at(self, factor: float) -> int:
        age = -HALF_LIFE * math.log2((factor - FLOOR) / (1 - FLOOR))
        return math.floor((self._now or 0) - age)

    def _oldest_useful(self, ceiling: float) -> int:
        needed = self._bar() / ceiling * 0.9999 if ceiling and self._now is not None else 0.0
        return self._time_at(needed) if needed > FLOOR else self._snapshot.state.earliest


def newest(snapshot: Snapshot, query: Query, k: int) -> list[Ranked]:
    """The k latest matches; among those of the same time, the last to arrive first."""
    state = snapshot.state
    starts: list[int | None] = [None]
    if snapshot.size > _FEW_MATCHES:
        starts.insert(0, state.latest - _FIRST_WINDOW // 2)
    for start in starts:
        narrowed = query if start is None else combine([query, during(start, None)])
        fetch = k + 1
        while True:
            found = _latest(snapshot, narrowed, fetch)
            shown = [Ranked(0.0, *place, 1.0) for place in found if place[1] not in snapshot.hidden]
            if len(shown) >= k:
                return shown[:k]
            if len(found) < fetch:
                break
            fetch *= 4
    return shown


def _latest(snapshot: Snapshot, query: Query, n: int) -> list[tuple[int, int]]:
    hits = snapshot.searcher.search(query, n + 1, False, order_by_field="time").hits
    seqs = snapshot.column("seq", [address for _, address in hits])
    found = [(time, seq) for (time, _), seq in zip(hits, seqs, strict=True)]
    if len(found) > n and (edge := found[n][0]) == found[n - 1][0]:
        tied = combine([query, during(edge, edge)])
        hits = snapshot.searcher.search(tied, n, False, order_by_field="seq").hits
        found = [place for place in found if place[0] > edge] + [(edge, seq) for seq, _ in hits]
    return sorted(found, reverse=True)[:n]


def latest_events(snapshot: Snapshot, condition: Condition, limit: int | None) -> list[Event]:
    """The matches that show, newest first."""
    query = snapshot.query(condition)
    limit = snapshot.count(query) if limit is None else min(limit, snapshot.size)
    if not limit:
        return []
    return list(snapshot.events(found.seq for found in newest(snapshot, query, limit)))
