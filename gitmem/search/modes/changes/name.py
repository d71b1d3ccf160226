"""A query of one name, which finds first the commits that brought it and took it away."""

import re

from gitmem.contract import fields
from gitmem.index.changes.table import NAME_FIELDS, Table, is_name
from gitmem.index.kinds import Kinds
from gitmem.index.ranking import Ranked
from gitmem.index.snapshot import Snapshot
from gitmem.search.modes.changes.scores import looks_like_code, names_in
from gitmem.search.modes.prose import FORM, STOP_WORDS
from gitmem.search.plan import Plan
from gitmem.search.request import Answer
from gitmem.vql.conditions import Match
from gitmem.vql.tree import AnyOf, Phrase, Word

_RARE = 10  # commits; an ordinary word that more of them add or remove is a topic, and no name
_OLDEST = 5  # the first to add it may turn out to be a copy on a branch
_STEP = 1.01
_SHORT_QUESTION = 2  # words beside the name and the verb; with more, it is about one of its uses
_PLACE = r"\b(from|in|into|to) `(\w+)`"  # as in "why was old_name removed from `app`"
_VERBS = {
    "added": r"add(?:ed)?|introduced?|created?|c[ao]me",
    "removed": r"removed?|removal|deleted?|drop(?:ped)?|gone|happened",
}


def asked_for(plan: Plan, table: Table) -> str | None:
    """The query's only word, if it is a name that some commit changed."""
    words = [node for node in plan.nodes if isinstance(node, Word | Phrase | AnyOf)]
    if len(words) != 1 or not isinstance(words[0], Word) or words[0].prefix:
        return None
    name = words[0].text.strip("`").removesuffix("()")
    if not is_name(name):
        return None
    count = table.count("added", name) + table.count("removed", name)
    return name if count and (names_in(words[0].text) or count <= _RARE) else None


def end_asked_for(question: str) -> tuple[str, str] | None:
    """The name, and `added` or `removed`, in a question such as "why was old_name removed"."""
    question = re.sub(rf"(?i)^{FORM} ", "", question)
    if len(set(names_in(question))) > 1:
        question = re.sub(_PLACE, r"\1 \2", question)
    if len(names := set(names_in(question))) != 1:
        return None
    (name,) = names
    # In "the JSON provider", the capitals are part of a topic, and older than it.
    others = 0 if name.isalpha() and name.isupper() else _SHORT_QUESTION
    words = {word.lower() for word in re.findall(r"\w+", question) if word != name} - STOP_WORDS
    ends = [end for end, verb in _VERBS.items() if any(re.fullmatch(verb, w) for w in words)]
    return (name, ends[0]) if len(ends) == 1 and len(words) <= 1 + others else None


def is_end_certain(table: Table, name: str, end: str) -> bool:
    """A common word also comes and goes in prose, where its first or last use means little."""
    count = table.count(end, name)
    return count > 0 and (looks_like_code(name) or count <= _RARE)


class NameHistory:
    def __init__(self, snapshot: Snapshot, plan: Plan, table: Table, name: str) -> None:
        self.name, self._snapshot = name, snapshot

        def places(field: str) -> list[tuple[int, int]]:
            commits = Match(fields.ORIGIN, *table.holding(name, [field]))
            return snapshot.places(plan.narrow(snapshot.query(commits)))

        self._added, self._removed, self._kept = map(places, NAME_FIELDS)

    def __bool__(self) -> bool:
        return bool(self._added or self._removed or self._kept)

    def add_to(self, answer: Answer, limit: int) -> None:
        """Let the commits join the results, as yet in the last place."""
        found = {each.seq for each in answer.ranked}
        score = answer.ranked[-1].score / _STEP if answer.ranked else 1.0
        newest = (*self._added[-limit:], *self._removed[-limit:], *self._kept[-limit:])
        for time, seq in sorted({*self._added[:_OLDEST], *newest}, reverse=True):
            if seq not in found:
                answer.ranked.append(Ranked(score, time, seq, 1.0))
                answer.factors[seq] = {"changes": score}

    def raise_end(self, answer: Answer, end: str, *, is_certain: bool) -> None:
        """Put the commit that first added it, or last removed it, first; if uncertain, second."""
        ends = self._added[:1] if end == "added" else self._removed[-1:]
        if not (ends and answer.ranked):
            return
        (time, seq), place = ends[0], 0 if is_certain else 1
        best = answer.ranked[: place + 1]
        if all(found.seq != seq for found in best):
            score = _STEP * best[0].score if is_certain else (best[0].score + best[-1].score) / 2
            answer.ranked = [found for found in answer.ranked if found.seq != seq]
            answer.ranked.insert(place, Ranked(score, time, seq, 1.0))
            answer.factors[seq] = {f"{end}_the_name": score}

    def put_first(self, answer: Answer, kinds: Kinds) -> None:
        """First its two ends, then the others that added or removed it and the lasting records.

        Records that lead the results for an ordinary word stay in front.
        """
        shown = {found.seq for found in answer.ranked}
        added = [seq for _, seq in self._added if seq in shown]
        removed = [seq for _, seq in self._removed if seq in shown]
        ends, changed = [*added[:1], *removed[-1:]], {*added, *removed}
        places, leading = {}, not looks_like_code(self.name)
        for found in answer.ranked:
            event = self._snapshot.event(found.seq)
            kind = event.kind if event else "commit"
            leading = leading and kind != "commit"
            if leading:
                places[found.seq] = 0
            elif found.seq in ends:
                places[found.seq] = 1 + ends.index(found.seq)
            else:
                places[found.seq] = 3 if found.seq in changed or kinds[kind].core else 4
        _reorder(answer, sorted(answer.ranked, key=lambda found: places[found.seq]))


def _reorder(answer: Answer, order: list[Ranked]) -> None:
    """Raise each score as far as its new place needs."""
    answer.ranked, below = [], 0.0
    for found in reversed(order):
        if 0 < found.score < below:
            factors = answer.factors.setdefault(found.seq, {"relevance": found.score})
            factors["name"] = _STEP * below / found.score
            found = found._replace(score=_STEP * below)
        answer.ranked.append(found)
        below = found.score
    answer.ranked.reverse()
