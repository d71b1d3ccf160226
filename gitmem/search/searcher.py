"""From a request to its ranked, labelled hits. Recent rankings are cached."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

from gitmem.base import times
from gitmem.index.snapshot import Snapshot
from gitmem.search.changes import shown
from gitmem.search.hits import Hit, Results
from gitmem.search.keyword import keyword, keyword_factors
from gitmem.search.request import RERANK_TOKENS, Answer, Request
from gitmem.status.labels import Labeler
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.replies import CacheStats, EmbedReply
    from gitmem.search.modes.router import Router


_CACHE_SIZE = 50
_CACHE_LIFE_MS = 5 * 60_000  # scores depend on age, if only slightly


class Searcher:
    """All of one memory's searching."""

    def __init__(self, workspace: Workspace, search_in: Callable[[str, Request], Results]) -> None:
        """`search_in` asks the memory of the repository at another path."""
        self._workspace, self._search_in = workspace, search_in
        self._cache: dict[object, tuple[int, Answer]] = {}  # the last used comes last
        self._hits = self._misses = 0

    def search(self, request: Request) -> Results:
        budget = request.max_tokens or (RERANK_TOKENS if request.rerank else None)
        if budget:  # files get about half of it
            request = request._replace(max_bytes=min(request.max_bytes, budget * 2))
        if request.repos:
            from gitmem.search.modes import repos

            results = repos.search(self._workspace.base, request, self._search_in)
        else:
            results = self.search_here(request)
        if budget:
            from gitmem.search.modes.budget import fit

            fit(results, budget)
        return results

    def embed(self) -> EmbedReply:
        with self._workspace.current() as snapshot:
            self._workspace.repo.make_store()
            return self._router.embed(snapshot)

    def cache_stats(self) -> CacheStats:
        size = len(self._cache)
        return {"size": size, "capacity": _CACHE_SIZE, "hits": self._hits, "misses": self._misses}

    def clear_cache(self) -> None:
        self._cache.clear()

    def search_here(self, request: Request) -> Results:
        with self._workspace.current() as snapshot:
            answer = self._answer(snapshot, request)
            results = _results(self._workspace, snapshot, request.query, answer)
        if request.rehydrate:
            from gitmem.search.rehydrate import rehydrate

            events = [hit.event for hit in results]
            files = rehydrate(
                self._workspace.objects, events, request.max_bytes, request.query.split()
            )
            for hit, found in zip(results, files, strict=True):
                hit.rehydrated = found
        return results

    def _answer(self, snapshot: Snapshot, request: Request) -> Answer:
        self._cache = self._workspace.kept(Searcher, dict)
        plain = request.mode == "keyword" and not (request.rerank or request.hyde)
        key = request if plain else (request, self._router.state())
        now = times.now()
        made, answer = self._cache.pop(key, (now, None))
        if answer and 0 <= now - made < _CACHE_LIFE_MS:
            self._hits += 1
        else:
            self._misses += 1
            made = now
            if plain:
                answer = keyword(self._workspace, snapshot, request, now)
            else:
                answer = self._router.answer(snapshot, request, now)
        if answer.keeps:
            self._cache[key] = made, answer
            if len(self._cache) > _CACHE_SIZE:
                del self._cache[next(iter(self._cache))]
        return answer

    @cached_property
    def _router(self) -> Router:
        from gitmem.search.modes.router import Router

        return Router(self._workspace)


def _results(workspace: Workspace, snapshot: Snapshot, query: str, answer: Answer) -> Results:
    """Made afresh each time, so labels are current and no caller can spoil the cache."""
    hits, labeler = [], Labeler(workspace, snapshot)
    for found in answer.ranked:
        if event := snapshot.event(found.seq):
            if found.seq in answer.factors:
                factors = dict(answer.factors[found.seq])
            else:
                factors = keyword_factors(found, workspace.kinds[event.kind].weight)
            labels = labeler.labels(event)
            if found.seq in answer.labels:
                from copy import deepcopy

                labels.update(deepcopy(answer.labels[found.seq]))
            hits.append(Hit(event, found.score, factors, labels, answer.terms))
    shown.offer(workspace, answer, hits)
    return Results(hits, query, answer.mode, answer.hints, answer.about)
