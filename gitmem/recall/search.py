"""Keyword search: from a query's text to its ranked, labelled hits."""

from collections.abc import Iterable
from typing import NamedTuple

from tantivy import Query

from gitmem import times
from gitmem.capture.refresh import Refresher
from gitmem.index import ranking
from gitmem.index.parts import Parts
from gitmem.index.ranking import Ranked
from gitmem.index.snapshot import Snapshot, combine
from gitmem.recall.hits import Hit, Results
from gitmem.recall.labels import labels
from gitmem.recall.plan import Plan


class Request(NamedTuple):
    """The arguments of `Memory.search`."""

    query: str
    limit: int
    mode: str
    any_word: bool
    recency: bool
    rehydrate: bool
    max_bytes: int
    rerank: bool | None
    max_tokens: int | None
    hyde: bool | str
    repos: tuple[str, ...]


class Searcher:
    """All of one memory's searching."""

    def __init__(self, parts: Parts, refresher: Refresher) -> None:
        self._parts, self._refresher = parts, refresher

    def search(self, request: Request) -> Results:
        with self._refresher.current() as snapshot:
            results = keyword(
                self._parts,
                snapshot,
                request.query,
                limit=request.limit,
                any_word=request.any_word,
                recency=request.recency,
            )
        if request.rehydrate:
            from gitmem.recall.rehydrate import rehydrate

            events = [hit.event for hit in results]
            files = rehydrate(self._parts.objects, events, request.max_bytes, request.query.split())
            for hit, found in zip(results, files, strict=True):
                hit.rehydrated = found
        return results


def keyword(
    parts: Parts, snapshot: Snapshot, query: str, *, limit: int, any_word: bool, recency: bool
) -> Results:
    now = times.now()
    plan = Plan(parts, snapshot, query, now, any_word=any_word)
    ranked = rank(snapshot, plan, plan.query(), limit, now if recency else None)
    hints = [*plan.hints, *left_out(snapshot, plan)]
    if not ranked and not hints:
        from gitmem.recall.hints import why_nothing

        hints = why_nothing(parts, snapshot, plan, any_word=any_word)
    return Results(hits(parts, snapshot, plan, ranked), query, "keyword", hints)


def rank(snapshot: Snapshot, plan: Plan, query: Query, limit: int, now: int | None) -> list[Ranked]:
    if plan.text is None:
        return ranking.newest(snapshot, query, limit)
    _, ceiling, matches = plan.text
    return ranking.best(snapshot, query, limit, ceiling=ceiling, matches=matches, now=now)


def hits(parts: Parts, snapshot: Snapshot, plan: Plan, ranked: Iterable[Ranked]) -> list[Hit]:
    found = []
    for score, _, seq, recency in ranked:
        if event := snapshot.event(seq):
            weight = parts.kinds[event.kind].weight
            factors = {"bm25": score / recency / weight, "kind_weight": weight, "recency": recency}
            found.append(Hit(event, score, factors, labels(parts, snapshot, event), plan.needles))
    return found


def left_out(snapshot: Snapshot, plan: Plan) -> list[str]:
    """Hints that a filter's default has kept matches from showing."""
    hints = []
    for name, excluded in plan.defaults.items():
        query = combine([plan.query(defaults=False), excluded])
        if count := len(set(snapshot.lines(query)) - snapshot.hidden):
            matches = "1 more match is" if count == 1 else f"{count} more matches are"
            hints.append(f"{matches} left out by default; add {name}:all to see everything")
    return hints
