"""Choosing how a query is answered, in every mode but plain keywords."""

from __future__ import annotations

from functools import cached_property

from gitmem.base.errors import GitmemError, UsageError, warn
from gitmem.base.event import Event
from gitmem.index.kinds import Kinds
from gitmem.index.ranking import Ranked, newest
from gitmem.index.snapshot import Snapshot
from gitmem.index.vectors import switch
from gitmem.search.keyword import keyword, left_out
from gitmem.search.modes import present, prose
from gitmem.search.modes.changes.smart import ChangesInSearch
from gitmem.search.modes.rerank import POOL, Reranker, break_ties
from gitmem.search.plan import Plan
from gitmem.search.request import Answer, Request
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.replies import EmbedReply
    from gitmem.search.modes.dense import Dense
    from gitmem.search.modes.question import Question

_SETTINGS = (
    "semantic.embedder", "semantic.model", "semantic.reranker", "hyde.command", "hyde.url",
    "hyde.model",
)  # fmt: skip


class Router:
    """Keeps the models from query to query. What only a question needs is loaded for one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._reranker = Reranker(workspace)

    def embed(self, snapshot: Snapshot) -> EmbedReply:
        return self._dense.embed(snapshot)

    def state(self) -> tuple[object, ...]:
        """What an answer depends on, beside its request and the memory."""
        settings = (self._workspace.config[key] for key in _SETTINGS)
        return switch.turned_on(self._workspace.repo.store), *settings

    def answer(self, snapshot: Snapshot, request: Request, now: int) -> Answer:
        if request.mode != "smart" or not prose.may_name_history(request.query):
            return self._answer(snapshot, request, now)
        from gitmem.search.modes import spans

        if not (reading := spans.read(self._workspace, request.query)):
            return self._answer(snapshot, request, now)
        phrase, meant, narrowed = reading
        if narrowed is None:
            answer = self._answer(snapshot, request, now)
            answer.hints.append(f'"{phrase}" was read as words; the filter for it is {meant}')
        elif (answer := self._answer(snapshot, request._replace(query=narrowed), now)).ranked:
            answer.hints.insert(0, f'read "{phrase}" as {meant}')
        else:
            answer = self._answer(snapshot, request, now)
            answer.hints.insert(0, f"found nothing with {meant}, so searched all of the history")
        return answer

    def _answer(self, snapshot: Snapshot, request: Request, now: int) -> Answer:
        if request.rerank is None:
            request = request._replace(rerank=request.mode in ("hybrid", "smart"))
        wide = request._replace(limit=max(request.limit, POOL)) if request.rerank else request
        changes = ChangesInSearch(self._workspace, snapshot)
        answer = self._ranked(snapshot, wide, now, changes)
        if request.mode == "smart":
            was_full = len(answer.ranked) == wide.limit
            self._as_head_has_it(snapshot, answer)
            if was_full and len(answer.ranked) < request.limit:  # too many were copies
                answer = self._ranked(snapshot, wide._replace(limit=5 * wide.limit), now, changes)
                self._as_head_has_it(snapshot, answer)
            is_asked = answer.scores and prose.may_ask_for_arrival(answer.plan.words())
            if is_asked and not changes.knows_the_end(answer):
                from gitmem.search.modes import arrival

                arrival.put_first(self._workspace, snapshot, answer)
            changes.finish(answer)
            if prose.may_name_history(request.query):
                from gitmem.search.modes import references

                if references.put_first(self._workspace, snapshot, answer, now):
                    events = _events(snapshot, answer)
                    present.fold_squashed(self._workspace, snapshot, answer, events)
            if _is_cut_list(snapshot, answer, request.limit):
                answer.hints.append(f"only the newest {request.limit:,}; a higher limit lists more")
        del answer.ranked[request.limit :]
        if any(found.seq in answer.squashed for found in answer.ranked):
            answer.hints.append("squash-merged work shows once; `--mode keyword` has its commits")
        return answer

    @cached_property
    def _dense(self) -> Dense:
        from gitmem.search.modes.dense import Dense

        return Dense(self._workspace)

    def _ranked(
        self, snapshot: Snapshot, request: Request, now: int, changes: ChangesInSearch
    ) -> Answer:
        answer = self._first_pass(snapshot, request, now, changes)
        if request.rerank:
            self._reranker.rerank(snapshot, answer, now)
        if answer.scores and request.recency and request.mode != "hybrid":
            break_ties(snapshot, answer, now)
        return answer

    def _as_head_has_it(self, snapshot: Snapshot, answer: Answer) -> None:
        events = _events(snapshot, answer)
        present.fold_squashed(self._workspace, snapshot, answer, events)
        present.lower_gone(self._workspace, snapshot, answer, events)

    def _first_pass(
        self, snapshot: Snapshot, request: Request, now: int, changes: ChangesInSearch
    ) -> Answer:
        workspace, mode = self._workspace, request.mode
        if mode == "text":
            from gitmem.search.modes import text

            if request.hyde:
                raise UsageError("a made-up answer is of no use to the mode text; choose another")
            return text.search(workspace, snapshot, request, now)
        is_prose = mode != "keyword" and prose.is_prose(request.query)
        plan = Plan(workspace, snapshot, request.query, now, any_word=True, prose=is_prose)
        if not plan.terms:  # filters alone
            return keyword(workspace, snapshot, request, now)
        as_question = bool(is_prose or request.hyde or mode in ("semantic", "hybrid"))
        exact = None if as_question else keyword(workspace, snapshot, request, now)
        if exact and mode == "smart":
            changes.add_name(plan, exact, request.limit)
        if exact and (exact.ranked or mode == "keyword"):
            return exact
        from gitmem.search.modes import spelling

        if mode == "smart" and (fixes := spelling.corrections(snapshot, plan, changes.has_word)):
            mended = request._replace(query=spelling.corrected(request.query, fixes))
            answer = self._respelled(
                snapshot, mended, plan.words(), now, changes, is_prose=is_prose
            )
            if answer.ranked:
                answer.about["corrected"] = mended.query
                answer.hints[:0] = [f"no event has {a}; searched for {b}" for a, b in fixes.items()]
                return answer
        if exact is None:
            return self._answer_question(snapshot, request, plan, changes)
        loose = self._answer_question(snapshot, request, plan, changes)
        if loose.mode == "keyword" and (not loose.ranked or prose.has_operators(request.query)):
            return exact
        instead = "have some of them" if loose.mode == "keyword" else "are near in meaning"
        loose.hints.insert(0, f"no event has exactly those words; these {instead}")
        return loose if loose.ranked else exact

    def _respelled(
        self,
        snapshot: Snapshot,
        request: Request,
        typed: str,
        now: int,
        changes: ChangesInSearch,
        *,
        is_prose: bool,
    ) -> Answer:
        """What looked like a typo may be a real word, so a model is asked what was typed too."""
        workspace = self._workspace
        if not (is_prose or request.hyde or switch.turned_on(workspace.repo.store)):
            exact = keyword(workspace, snapshot, request, now)
            if exact.ranked or prose.has_operators(request.query):
                return exact
        plan = Plan(workspace, snapshot, request.query, now, any_word=True, prose=is_prose)
        return self._answer_question(snapshot, request, plan, changes, typed)

    def _answer_question(
        self,
        snapshot: Snapshot,
        request: Request,
        plan: Plan,
        changes: ChangesInSearch,
        typed: str = "",
    ) -> Answer:
        from gitmem.search.modes.question import Question

        question = Question(snapshot, plan)
        answer = Answer("keyword", plan, [])
        if request.mode == "smart":
            changes.help_with(question, answer)
        self._add_vector(snapshot, question, request, answer, typed)
        if request.hyde:
            from gitmem.search.modes import hyde

            made_up = hyde.expand(
                self._workspace.config, self._workspace.redactor, question, request.hyde, answer
            )
            if question.probe:
                question.probe = self._dense.probe(snapshot, [question.text, made_up])
        if request.mode == "semantic":
            _by_meaning(question, request.limit, answer)
        else:
            question.fuse(request.limit, answer, by_rank=request.mode == "hybrid")
        if question.probe and (waiting := question.probe.waiting):
            answer.keeps = False
            answer.about["waiting"] = waiting
            answer.hints.append(f"{waiting:,} events have no vector yet; run `git mem embed`")
        if plan.defaults and request.mode != "semantic":
            plan.text = prose.any_term(question.terms)
            answer.hints += left_out(snapshot, plan)
        if not answer.ranked:
            answer.hints += _why_nothing(self._workspace.kinds, snapshot, plan)
        return answer

    def _add_vector(
        self, snapshot: Snapshot, question: Question, request: Request, answer: Answer, typed: str
    ) -> None:
        """Give the question its vector. If that fails, smart search goes on by words alone."""
        from importlib.util import find_spec

        if request.mode in ("semantic", "hybrid"):
            question.probe = self._dense.probe(snapshot, [question.text])
        elif switch.turned_on(self._workspace.repo.store):
            try:
                texts = [question.text, typed] if typed else [question.text]
                question.probe = self._dense.probe(snapshot, texts)
            except (GitmemError, OSError) as error:
                warn(f"searched by words alone: {error}")
                answer.keeps = False
        elif find_spec("onnxruntime"):
            answer.hints.append("searched by words alone; `git mem embed` adds search by meaning")


def _by_meaning(question: Question, limit: int, answer: Answer) -> None:
    assert question.probe
    answer.mode, answer.terms = "semantic", []
    for seq, cosine in question.probe.nearest(question.plan, limit).items():
        score = min(1.0, max(0.0, (1 + cosine) / 2))
        answer.ranked.append(Ranked(score, 0, seq, 1.0))
        answer.factors[seq] = {"similarity": score}


def _is_cut_list(snapshot: Snapshot, answer: Answer, limit: int) -> bool:
    """A list by filters alone would pass for the whole, as its end matches as well as its start."""
    if answer.plan.text is not None or len(answer.ranked) < limit:
        return False
    if len(answer.ranked) > limit:
        return True
    return limit >= POOL and len(newest(snapshot, answer.plan.query(), limit + 1)) > limit


def _events(snapshot: Snapshot, answer: Answer) -> dict[int, Event]:
    seqs = sorted(found.seq for found in answer.ranked)
    return {seq: event for seq in seqs if (event := snapshot.event(seq))}


def _why_nothing(kinds: Kinds, snapshot: Snapshot, plan: Plan) -> list[str]:
    from gitmem.search.hints import why_nothing

    hints = why_nothing(kinds, snapshot, plan, any_word=True)
    if any(field.name == "kind" and field.value.lower() == "tool" for field in plan.fields()):
        hints.append("tool calls have no vectors; they are found by their words alone")
    return hints
