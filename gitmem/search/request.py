"""What a search is asked, and the ranking that answers it."""

from __future__ import annotations

from gitmem.base.lean_typing import NamedTuple
from gitmem.index.ranking import Ranked
from gitmem.search.plan import Plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.labels import Labels

RERANK_TOKENS = 2000


class Request(NamedTuple):
    """The arguments of `Memory.search`."""

    query: str
    limit: int
    mode: str
    any_word: bool = False
    recency: bool = True
    rehydrate: bool = False
    max_bytes: int = 0
    rerank: bool | None = None
    max_tokens: int | None = None
    hyde: bool | str = False
    repos: tuple[str, ...] = ()


class Sought(NamedTuple):
    """What to look for in a hit's changed lines."""

    names: dict[str, str]  # each with its signs: + for added lines, - for removed
    stems: dict[str, float]  # with their weights
    commits: set[str] | None  # the only ones that are worth reading, if that is known


class Answer:
    """The ranked lines, before their events are read and labelled. This is what the cache keeps.

    `factors` explains the scores by line, where they are not those of a keyword search. `scores`
    has a question's every candidate, also those that did not make the ranking.
    """

    def __init__(self, mode: str, plan: Plan, ranked: list[Ranked]) -> None:
        self.mode, self.plan, self.ranked = mode, plan, ranked
        self.terms = plan.terms
        self.hints = list(plan.hints)
        self.factors: dict[int, dict[str, float]] = {}
        self.scores: dict[int, float] = {}
        self.labels: dict[int, Labels] = {}  # by line: those that the ranking worked out
        self.squashed: set[int] = set()  # the lines that took the place of a branch's commit
        self.about: dict[str, str | int] = {}
        self.sought: Sought | None = None
        self.keeps = plan.cacheable
