"""How well each commit's changes answer a question."""

import re

from gitmem.contract import fields
from gitmem.index import analysis, queries
from gitmem.index.changes.table import Table, Term, is_name
from gitmem.index.query_terms import Scored
from gitmem.index.snapshot import Snapshot
from gitmem.search.modes.prose import WeightedTerm
from gitmem.vql.conditions import Match

# Beside the message, which counts 1.
WEIGHTS = {"words": 0.7, "prose": 0.4, "added": 0.4, "removed": 0.4}

_DEPTH = 300  # commits


def looks_like_code(name: str) -> bool:
    """Whether a name could not be an ordinary word."""
    return not name.isalpha() or (name.isascii() and not name[1:].islower())


def names_in(text: str) -> list[str]:
    """The words that look like code, and any that is written as `word` or word()."""
    return [
        word
        for before, word, after in re.findall(r"(`?)(\w+)(`|\(\)|)", text)
        if is_name(word) and (looks_like_code(word) or after == "()" or before == after == "`")
    ]


def stems_of(terms: list[WeightedTerm]) -> dict[str, float]:
    return {
        analysis.stem(term.query_term.tokens[0]): term.weight
        for term in terms
        if len(term.stems) == 1
    }


def of_commits(table: Table, text: str, terms: list[WeightedTerm]) -> dict[str, float]:
    weights: dict[Term, float] = {}
    for stem, weight in stems_of(terms).items():
        weights |= {Term(field, stem): weight * WEIGHTS[field] for field in ("words", "prose")}
    for name in names_in(text):
        weights |= {Term(field, name): WEIGHTS[field] for field in ("added", "removed")}
    return table.best(weights, _DEPTH)


def as_query(snapshot: Snapshot, scores: dict[str, float]) -> Scored:
    """For the memory's own index, where it adds to the messages' scores under the filters."""
    # Counted from the last one, so that those who just missed the list lose little by it.
    floor = 0.999 * min(scores.values()) if len(scores) == _DEPTH else 0.0
    query = queries.either(
        queries.scoring(snapshot.query(Match(fields.ORIGIN, commit)), score - floor)
        for commit, score in scores.items()
    )
    return Scored(query, 1.001 * max(scores.values()), len(scores))
