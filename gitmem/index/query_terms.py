"""A query's words and phrases as the tokens to look for, and as scored queries."""

from __future__ import annotations

import math

from tantivy import Occur, Query

from gitmem.base.errors import UsageError
from gitmem.base.lean_typing import NamedTuple
from gitmem.index import analysis
from gitmem.index.queries import SCHEMA
from gitmem.index.snapshot import Snapshot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

MAX_COMPLETIONS = 10_000

_K1 = 1.2  # tantivy's; no term can score more than idf × (k1 + 1)
_PARTS_WEIGHT = 0.5
_SCORED_EXPANSIONS = 64
_SHORT_PREFIX = 100  # characters; tantivy refuses a pattern of much more


class QueryTerm(NamedTuple):
    """Tokens in a row. Only a lone word goes by its stem; in a prefix, the last token is open.

    A `text` term is one plain substring, which is only ever highlighted.
    """

    tokens: tuple[str, ...]
    how: Literal["stem", "exact", "prefix", "text"]
    parts: tuple[str, ...] = ()  # another way to match: a camelCase word's parts, in a row


class Scored(NamedTuple):
    query: Query
    ceiling: float  # no match scores more
    matches: int  # no more than this many match


def of_phrase(text: str) -> list[QueryTerm]:
    tokens = tuple(analysis.words(text))
    return [QueryTerm(tokens, "exact")] if tokens else []


def of_word(text: str, *, prefix: bool = False, loose: bool = False) -> list[QueryTerm]:
    """One term for each stretch in one script. `loose` takes each bigram on its own."""
    stretches: list[tuple[bool, list[str]]] = []
    for start, end, unspaced in analysis.runs(text):
        if unspaced or not stretches or stretches[-1][0]:
            stretches.append((unspaced, []))
        stretches[-1][1].append(text[start:end])
    terms = []
    for index, (unspaced, pieces) in enumerate(stretches):
        tokens = tuple(analysis.words(" ".join(pieces)))
        if unspaced:
            rows = [(token,) for token in tokens] if loose else [tokens]
            terms += [QueryTerm(row, "exact") for row in rows]
        elif prefix and index == len(stretches) - 1:
            terms.append(QueryTerm(tokens, "prefix"))
        else:
            split = " ".join(part for p in pieces for part in analysis.camel_parts(p) or [p])
            parts = tuple(analysis.words(split))
            how: Literal["stem", "exact"] = "stem" if len(tokens) == 1 else "exact"
            terms.append(QueryTerm(tokens, how, parts if parts != tokens else ()))
    return [term for term in terms if term.tokens]


def scored(snapshot: Snapshot, term: QueryTerm) -> Scored:
    if term.how == "prefix":
        return _prefix(snapshot, term.tokens)
    if term.how == "stem":
        whole = _row(snapshot, "stem", (analysis.stem(term.tokens[0]),))
    else:
        whole = _row(snapshot, "word", term.tokens)
    if not term.parts:
        return whole
    parts = _row(snapshot, "word", term.parts)
    # Never above the whole word, so that `SQLite` and `sqlite` rank the same events alike.
    weight = _PARTS_WEIGHT * min(1.0, whole.ceiling / parts.ceiling)
    lighter = Scored(Query.boost_query(parts.query, weight), parts.ceiling * weight, parts.matches)
    return best_of([whole, lighter])


def best_of(options: list[Scored]) -> Scored:
    query = Query.disjunction_max_query([option.query for option in options])
    ceiling = max((option.ceiling for option in options), default=0.0)
    return Scored(query, ceiling, sum(option.matches for option in options))


def any_of(options: list[Scored]) -> Scored:
    query = Query.boolean_query([(Occur.Should, option.query) for option in options])
    return Scored(query, sum(o.ceiling for o in options), sum(o.matches for o in options))


def _row(snapshot: Snapshot, field: str, tokens: tuple[str, ...]) -> Scored:
    counts = [snapshot.searcher.doc_freq(field, token) for token in tokens]
    total = snapshot.size
    idf = sum(math.log(1 + (total - count + 0.5) / (count + 0.5)) for count in counts)
    if not min(counts):
        query = Query.empty_query()
    elif len(tokens) == 1:
        query = Query.term_query(SCHEMA, field, tokens[0], "freq")
    else:
        query = Query.phrase_query(SCHEMA, field, list(tokens))
    return Scored(query, (idf * 1.001 + 1e-6) * (_K1 + 1), min(counts))


def _prefix(snapshot: Snapshot, tokens: tuple[str, ...]) -> Scored:
    """Scores as its best completion; past `_SCORED_EXPANSIONS` of them, every match scores 1."""
    *before, last = tokens
    endings = snapshot.searcher.terms_with_prefix("word", last, limit=_SCORED_EXPANSIONS + 1)
    if len(endings) <= _SCORED_EXPANSIONS:
        return best_of([_row(snapshot, "word", (*before, end)) for end, _ in sorted(endings)])
    if before or len(last) > _SHORT_PREFIX:
        query = _each_completion(snapshot, before, last)
    else:  # a list of the completions could be as large as the vocabulary
        start = "".join(f"\\x{{{ord(character):x}}}" for character in last)
        query = Query.regex_query(SCHEMA, "word", start + ".*")
    return Scored(Query.const_score_query(query, 1.0), 1.0, snapshot.size)


def _each_completion(snapshot: Snapshot, before: list[str], last: str) -> Query:
    """Only those that share an event with the words before them are tried."""
    near = _row(snapshot, "word", tuple(before)).query if before else None
    endings = snapshot.searcher.terms_with_prefix("word", last, near, MAX_COMPLETIONS + 1)
    if len(endings) > MAX_COMPLETIONS:
        raise UsageError(
            f"{last[:40]}* has more than the limit of {MAX_COMPLETIONS:,} endings here; "
            "add a letter"
        )
    return any_of([_row(snapshot, "word", (*before, end)) for end, _ in endings]).query
