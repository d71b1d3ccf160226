"""A question of when something came, or from whom, finds first the commit that brought it."""

import re

from gitmem.base.event import parents
from gitmem.contract import fields
from gitmem.index import analysis, queries, query_terms
from gitmem.index.documents import origin
from gitmem.index.ranking import Ranked
from gitmem.index.snapshot import Snapshot
from gitmem.search.modes.prose import FORM, STOP_WORDS
from gitmem.search.request import Answer
from gitmem.status import gone, outcome
from gitmem.vql.conditions import Match
from gitmem.workspace.workspace import Workspace

_VERB = r"(?:add|implement|land|appear)(?:ed)?|(?:introduce|create|arrive)d?|brought"
_FILLER = frozenset(("first", "originally", "support", "feature", "get", "got"))
_SORTS = ("command", "subcommand", "module", "package", "plugin", "script")  # a path omits them
_MOST_WORDS = 3  # of a topic; with more, the question is about a detail
_MOST_READ = 300  # commits
# Work on what was there already, or talk of what is not there yet.
_UPKEEP = (
    r"(?i)\W*(?:(?:bug|hot)?fix|doc(?:s|ument)?\b|test|typo|chore|refactor|remov|revert|updat|bump"
    r"|improv|renam|mention)"
)
_STEP = 1.01


def put_first(workspace: Workspace, snapshot: Snapshot, answer: Answer) -> None:
    if not (answer.ranked and (topic := _topic(answer.plan.words()))):
        return
    if not (found := _oldest(workspace, snapshot, answer, topic)):
        return
    time, seq = found
    if answer.ranked[0].seq != seq:
        score = _STEP * answer.ranked[0].score
        others = [each for each in answer.ranked if each.seq != seq]
        answer.ranked = [Ranked(score, time, seq, 1.0), *others]
        answer.factors[seq] = {"brought_it": score}
    answer.hints.append(f'first is the oldest commit with "{topic}" in its title or a new path')


def _topic(question: str) -> str | None:
    if not (asking := re.match(rf"(?:when|who|{FORM}) ", question := question.lower())):
        return None
    words = question[asking.end() :].rstrip("?. ").split()
    words = [word for word in words if word not in STOP_WORDS and word not in _FILLER]
    topic = [word for word in words if not re.fullmatch(_VERB, word)]
    return " ".join(topic) if len(topic) == len(words) - 1 <= _MOST_WORDS else None


def _oldest(
    workspace: Workspace, snapshot: Snapshot, answer: Answer, topic: str
) -> tuple[int, int] | None:
    """None if the oldest that names it only keeps it up, since it then came unnamed."""
    own = " ".join(word for word in topic.split() if word not in _SORTS)
    wanted, named = set(_stems(topic)), set(_stems(own))
    if not named:
        return None
    terms = [term for word in own.split() for term in query_terms.of_word(word)]
    having = [query_terms.scored(snapshot, term).query for term in terms]
    commits = queries.combine([snapshot.query(Match(fields.KIND, "commit")), *having])
    for time, seq in snapshot.places(answer.plan.narrow(commits))[:_MOST_READ]:
        event = snapshot.event(seq)
        if not (event and origin(event)) or len(parents(event)) > 1:
            continue
        is_titled = _has_together(event.title, wanted)
        is_new = any(_has_together(path, named) for path in gone.changed(event, "A"))
        if (is_titled or is_new) and not outcome.of_commit(workspace, snapshot, event):
            return None if re.match(_UPKEEP, event.title) else (time, seq)
    return None


def _has_together(text: str, wanted: set[str]) -> bool:
    """In any order, with at most one other word among them."""
    stems = _stems(text)
    return any(wanted.issubset(stems[at : at + len(wanted) + 1]) for at in range(len(stems)))


def _stems(text: str) -> list[str]:
    return [analysis.stem(word) for word in analysis.tokens(text).split() if word not in STOP_WORDS]
