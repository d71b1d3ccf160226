"""Telling a question from keywords, and the terms of a question that are worth looking for."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator

from gitmem.base.lean_typing import NamedTuple
from gitmem.index import analysis, queries, query_terms
from gitmem.index.query_terms import QueryTerm, Scored
from gitmem.index.snapshot import Snapshot

_STOP = """a about after all also am an and any are as at be because been before being both but by
can could d did didn do does doesn doing don during each for from had has have having he her here
hers him his how i if in into is isn it its just ll m me might my no nor not now of on or our ours
re s shall she should so some such t than that the their theirs them then there these they this
those to too us ve very was wasn we were what when where which while who whom whose why will with
would you your yours"""
STOP_WORDS = frozenset(_STOP.split())

_NOT_WORDS = r'(?<!\S)-?\w+:(?:"[^"]*"|[^\s/:]\S*)|"[^"]*"|[“„][^”“]*[”“]'
_OPERATOR = r'(?<!\S)(?:-\w|OR\s)|\w\*(?!\S)|["“]'
_GROUP = r"\([^()]*?\sOR\s"
_REQUEST = r"pr|mr|(?:pull|merge) request"
FORM = rf"(?:in )?(?:which|what) (?:{_REQUEST}|release|version|commit)"
_ASKING = (
    rf"^{FORM}(?= (?:\w+ed|was|were|did|first|brought|broke|made)\b)"
    rf"|\b(?:{_REQUEST})(?= [0-9]+\b)"
)
_PART_WEIGHT = 0.8
_ROW_WEIGHT = 0.4  # tokens in a row score as their sum, and count as parts too


class WeightedTerm(NamedTuple):
    """`stems` is how it looks in a stemmed text, and `weight` how much it counts."""

    query_term: QueryTerm
    stems: tuple[str, ...]
    weight: float
    scored: Scored

    @property
    def importance(self) -> float:
        return self.weight * self.scored.ceiling if self.scored.matches else 0.0


def is_prose(query: str) -> bool:
    """Whether this reads as a sentence, rather than as names, phrases and filters."""
    if query.isascii() and " " not in query and query.isprintable():
        return False
    if re.search(_GROUP, query):
        return False
    rest = re.sub(_NOT_WORDS, " ", query).strip()
    words = [word for word in rest.split() if word != "OR"]
    if len(words) > 1 and rest.endswith(("?", "？", ".", "。")):
        return True
    if len(words) > 2 and any(word.lower() in STOP_WORDS for word in words):
        return True
    unspaced = sum(end - start for start, end, run in analysis.runs(rest) if run)
    return (len(words) > 4 or unspaced > 7) and not has_operators(query)


def may_name_history(query: str) -> bool:
    """A quick look for a version, number, commit or path among other words, or a word for them."""
    words = [word for word in query.lower().split() if ":" not in word or "://" in word]
    text = " ".join(words)
    if len(words) < 2 and not any(mark in text for mark in ("..", "#", "://", "unreleased")):
        return False
    if text.startswith("wh") and ("/" in text or "." in text):  # it may ask about a path
        return True
    stems = ("releas", "shipped", " tag", "revert", " back")
    return any(map(str.isdigit, text)) or any(stem in text for stem in stems)


def may_ask_for_arrival(words: str) -> bool:
    """A quick look for a question of when something came, or from whom."""
    return words.lower().startswith(("when ", "who ", "which ", "what ", "in wh"))


def has_operators(query: str) -> bool:
    return bool(re.search(_OPERATOR, query))


def terms(
    snapshot: Snapshot, wanted: Iterable[QueryTerm], weight: float = 1.0
) -> list[WeightedTerm]:
    """Each term once, without stop words, and the parts of compound names. Repeats add weight."""
    wanted = _without_asking(list(wanted))
    found: dict[tuple[str, ...], tuple[QueryTerm, list[float]]] = {}
    for whole in [query_term for query_term in wanted if not _is_filler(query_term)] or wanted:
        for query_term, share in _with_parts(whole):
            stems = tuple(map(analysis.stem, query_term.tokens))
            found.setdefault(stems, (query_term, []))[1].append(share * weight)
    return [
        WeightedTerm(
            query_term,
            stems,
            math.sqrt(max(shares) * sum(shares)),
            query_terms.scored(snapshot, query_term),
        )
        for stems, (query_term, shares) in found.items()
    ]


def _without_asking(wanted: list[QueryTerm]) -> list[QueryTerm]:
    """Without the words that only say what form the answer has, as in "which PR added"."""
    text = " ".join("_".join(query_term.tokens) for query_term in wanted)
    if {"which", "what", "pr", "mr", "request"}.isdisjoint(text.split()):  # spares the pattern
        return wanted
    asking = set[int]()
    for found in re.finditer(_ASKING, text):
        start = text.count(" ", 0, found.start())
        asking.update(range(start, start + len(found[0].split())))
    return [query_term for at, query_term in enumerate(wanted) if at not in asking]


def _with_parts(query_term: QueryTerm) -> Iterator[tuple[QueryTerm, float]]:
    yield query_term, _ROW_WEIGHT if len(query_term.tokens) > 1 else 1.0
    pieces = query_term.parts or query_term.tokens
    if len(pieces) > 1 and query_term.how != "prefix":
        yield from ((QueryTerm((p,), "stem"), _PART_WEIGHT) for p in pieces if p not in STOP_WORDS)


def any_term(wanted: Iterable[WeightedTerm]) -> Scored:
    return query_terms.any_of(
        [
            Scored(queries.boosted(scored.query, weight), scored.ceiling * weight, scored.matches)
            for _, _, weight, scored in wanted
        ]
    )


def _is_filler(query_term: QueryTerm) -> bool:
    return query_term.how != "prefix" and STOP_WORDS.issuperset(query_term.tokens)
