"""A closer look at the best results: built in, and then by a plugin's model if one is set."""

import math
from collections.abc import Callable, Sequence

from gitmem import times
from gitmem.errors import GitmemError
from gitmem.event import Event
from gitmem.index import ranking
from gitmem.index.parts import Parts
from gitmem.index.ranking import Ranked
from gitmem.index.snapshot import Snapshot
from gitmem.recall.modes import prose, turns
from gitmem.recall.modes.signals import Signals
from gitmem.recall.search import Answer, keyword_factors

POOL = 50  # results that get a second look, at the least

_AGE = 0.02  # of a question's score goes by recency: enough to break a near-tie
_JUDGED = 30  # results that a plugin's model reads
_JUDGE_SHARE = 0.5
_JUDGED_CHARACTERS = 2000


class Reranker:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._judges: dict[str, Callable[[str, Sequence[str]], Sequence[float]]] = {}

    def rerank(self, snapshot: Snapshot, answer: Answer) -> None:
        if not (answer.ranked and answer.plan.needles):
            return
        events = _events(snapshot, [found.seq for found in answer.ranked], {})
        first = answer.scores or {found.seq: found.score for found in answer.ranked}
        scores = turns.credited(snapshot, answer.plan, first, events)
        if answer.scores:  # any word will do, so a neighbour may join the results
            best = sorted(scores, key=lambda seq: (scores[seq], seq), reverse=True)
            events = _events(snapshot, best[: max(POOL, len(events))], events)
        signals = Signals(prose.terms(snapshot, answer.plan.needles))
        earlier = {found.seq: found for found in answer.ranked}
        answer.ranked = []
        for seq, event in events.items():
            if answer.scores:
                factors = {"relevance": scores[seq]}
            else:
                weight = self._parts.kinds[event.kind].weight
                factors = answer.factors.get(seq) or keyword_factors(earlier[seq], weight)
                factors["turns"] = scores[seq] / first[seq] if first[seq] else 1.0
            answer.factors[seq] = factors | {"rerank": signals.factor(event)}
            answer.ranked.append(_ranked(answer, seq, event))
        answer.ranked.sort(reverse=True)
        answer.about["reranker"] = name = self._parts.config["semantic.reranker"].strip()
        if name.lower() != "builtin":
            self._judge(name, answer, events)

    def _judge(self, name: str, answer: Answer, events: dict[int, Event]) -> None:
        """The model's scores can be on any scale, so they count by their place in their range."""
        judged = [events[found.seq] for found in answer.ranked[:_JUDGED]]
        texts = [f"{event.title}\n{event.text}".strip()[:_JUDGED_CHARACTERS] for event in judged]
        scores = self._scores(name, answer.plan.words(), texts)
        low, span = min(scores), max(scores) - min(scores) or 1.0
        top = answer.ranked[0].score
        for at, found in enumerate(answer.ranked):
            verdict = (scores[at] - low) / span if at < len(scores) else 0.0
            blended = (1 - _JUDGE_SHARE) * found.score + _JUDGE_SHARE * verdict * top
            answer.factors[found.seq]["model"] = blended / found.score if found.score else 1.0
            answer.ranked[at] = _ranked(answer, found.seq, events[found.seq])
        answer.ranked.sort(reverse=True)

    def _scores(self, name: str, query: str, texts: list[str]) -> list[float]:
        if name not in self._judges:
            if not (judge := self._parts.plugins.first("gitmem_reranker", name=name)):
                raise GitmemError(f"no plugin has the reranker {name!r}; see semantic.reranker")
            self._judges[name] = judge
        try:
            query, *texts = (text.encode(errors="replace").decode() for text in (query, *texts))
            scores = [float(score) for score in self._judges[name](query, texts)]
            if len(scores) != len(texts) or not all(map(math.isfinite, scores)):
                raise ValueError("it did not give one finite score for each text")
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise GitmemError(f"the reranker {name} failed: {cause}") from error
        return scores


def break_ties(snapshot: Snapshot, answer: Answer, now: int) -> None:
    """Let the newer of two nearly equal answers to a question come first."""
    ranked = []
    for score, time, seq, _ in answer.ranked:
        if not time and (event := snapshot.event(seq)):
            time = times.from_iso(event.time)
        answer.factors[seq]["recency"] = factor = 1 - _AGE + _AGE * ranking.recency(now - time)
        ranked.append(Ranked(score * factor, time, seq, factor))
    answer.ranked = sorted(ranked, reverse=True)


def _events(snapshot: Snapshot, seqs: list[int], known: dict[int, Event]) -> dict[int, Event]:
    return {seq: event for seq in seqs if (event := known.get(seq) or snapshot.event(seq))}


def _ranked(answer: Answer, seq: int, event: Event) -> Ranked:
    return Ranked(math.prod(answer.factors[seq].values()), times.from_iso(event.time), seq, 1.0)
