"""A parsed query, compiled for the index: what scores, what only filters, and what to highlight."""

from collections.abc import Iterator
from functools import cache, partial

from gitmem.contract import fields
from gitmem.index import queries, query_terms
from gitmem.index.queries import Query, combine
from gitmem.index.query_terms import QueryTerm, Scored
from gitmem.index.snapshot import Snapshot
from gitmem.search import filters
from gitmem.status import trust
from gitmem.vql.conditions import Every, Match, Without
from gitmem.vql.tree import AllOf, AnyOf, Field, Node, Not, Phrase, Word, leaves
from gitmem.workspace.workspace import Workspace

_COMMIT_ID_SCORE = 20.0  # about what BM25 gives a word that one event has


class Plan:
    """`text` is the scored part, if there are words. `required` and `excluded` are the filters."""

    def __init__(
        self,
        workspace: Workspace,
        snapshot: Snapshot,
        query: str,
        now: int,
        *,
        any_word: bool = False,
        prose: bool = False,
    ) -> None:
        self._snapshot, self._any_word = snapshot, any_word
        self._filters = filters.Filters(workspace, snapshot, now)
        self._retired = trust.retired(workspace, snapshot)
        parsed = self._filters.parse(query, prose=prose)
        self.nodes = parsed.nodes
        self.hints = [*parsed.hints, *dict.fromkeys(self._filters.context.hints)]
        self.terms: list[QueryTerm] = []
        self._scored = cache(partial(query_terms.scored, snapshot))
        self.required: list[Query] = []
        self.excluded: list[Query] = []
        self.defaults: dict[str, Query] = {}  # what each filter's default leaves out
        words = [scored for node in self.nodes for scored in self._take(node)]
        wordy = any(isinstance(node, Word | Phrase) for node in self.nodes)
        self.text = (query_terms.any_of if any_word else _all_of)(words) if words else None
        if wordy and not (words or self.required):  # nothing but punctuation
            self.required.append(queries.nothing())
        self._add_defaults()
        self.cacheable = self._filters.context.cacheable  # known once every filter is compiled

    def query(self, *, defaults: bool = True) -> Query:
        return self.narrow(self.text.query if self.text else None, defaults=defaults)

    def narrow(self, scored: Query | None, *, defaults: bool = True) -> Query:
        """Any query, or all events, under this plan's filters."""
        excluded = [*self.excluded, *(self.defaults.values() if defaults else ())]
        return combine([scored, *self.required] if scored else self.required, excluded)

    def words(self) -> str:
        """The query without its filters and exclusions."""
        parts = (part for node in self.nodes for part in leaves(node, negated=False))
        return " ".join(part.text for part in parts if isinstance(part, Word | Phrase))

    def fields(self) -> Iterator[Field]:
        """The filters that the query asks for, leaving out the negated ones."""
        for node in self.nodes:
            for part in leaves(node, negated=False):
                if isinstance(part, Field):
                    yield part

    def _take(self, node: Node) -> list[Scored]:
        """The node's scored queries. A node with none becomes a filter."""
        if isinstance(node, Word | Phrase):
            return self._words(node, shown=True, loose=self._any_word)
        if any(isinstance(leaf, Word | Phrase) for leaf in leaves(node, negated=False)):
            return [self._whole(node, shown=True)]
        if isinstance(node, Not):
            self.excluded.append(self._whole(node.node, shown=False).query)
        else:
            self.required.append(self._whole(node, shown=False).query)
        return []

    def _whole(self, node: Node, *, shown: bool) -> Scored:
        total = self._snapshot.size
        if isinstance(node, Field):
            condition = self._filters.compile(node.name, node.value)
            return Scored(self._snapshot.query(condition), 0.0, total)
        if isinstance(node, Not):
            return Scored(combine([], [self._whole(node.node, shown=False).query]), 0.0, total)
        if isinstance(node, AnyOf):
            return query_terms.any_of([self._whole(part, shown=shown) for part in node.nodes])
        if isinstance(node, AllOf):
            return _all_of([self._whole(part, shown=shown) for part in node.nodes])
        words = self._words(node, shown=shown, loose=False)
        return _all_of(words) if words else Scored(queries.nothing(), 0.0, 0)

    def _words(self, node: Word | Phrase, *, shown: bool, loose: bool) -> list[Scored]:
        if isinstance(node, Phrase):
            found = query_terms.of_phrase(node.text)
        else:
            found = query_terms.of_word(node.text, prefix=node.prefix, loose=loose)
        if shown:
            self.terms += found
        scored = list(map(self._scored, found))
        if isinstance(node, Word) and self._is_commit(node.text.lower()):
            commit = self._snapshot.query(self._filters.commit(node.text))
            by_id = Scored(queries.scoring(commit, _COMMIT_ID_SCORE), _COMMIT_ID_SCORE, 1)
            return [query_terms.best_of([*scored, by_id])]
        return scored

    def _is_commit(self, word: str) -> bool:
        return filters.is_commit_prefix(word) and bool(filters.commits_like(self._snapshot, word))

    def _add_defaults(self) -> None:
        named = {field.name for node in self.nodes for field in _fields_in(node)}
        for name, offered in self._filters.from_plugins.items():
            if offered.default is not None and name not in named:
                kept = self._filters.compile(name, offered.default)
                left_out = kept.part if isinstance(kept, Without) else Without(kept)
                if not isinstance(left_out, Match) or left_out.values:
                    self.defaults[name] = self._snapshot.query(left_out)
        if self._retired and "status" not in named:
            retired = self._snapshot.query(Match(fields.ID, *self._retired))
            self.defaults["status"] = queries.either(
                [retired, self.defaults.get("status", retired)]
            )
        if self._snapshot.has(fields.IS, fields.BOOKKEEPING):
            asked = [f.value for f in self.fields() if f.name == "kind" and f.value != "*"]
            unasked = Every(
                Match(fields.IS, fields.BOOKKEEPING), *(~self._filters.kind(v) for v in asked)
            )
            self.excluded.append(self._snapshot.query(unasked))


def _all_of(parts: list[Scored]) -> Scored:
    query = combine([part.query for part in parts])
    return Scored(query, sum(part.ceiling for part in parts), min(part.matches for part in parts))


def _fields_in(node: Node) -> Iterator[Field]:
    return (leaf for leaf in leaves(node, negated=True) if isinstance(leaf, Field))
