"""Keyword search: from a query's text to its ranked, labelled hits."""

from collections.abc import Iterable

from tantivy import Query

from gitmem import times
from gitmem.index import ranking
from gitmem.index.parts import Parts
from gitmem.index.ranking import Ranked
from gitmem.index.snapshot import Snapshot, combine
from gitmem.recall.hits import Hit, Results, labels
from gitmem.recall.plan import Plan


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
