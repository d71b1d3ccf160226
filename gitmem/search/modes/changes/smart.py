"""The part that the changes play in one smart search."""

from __future__ import annotations

from functools import cached_property

from gitmem.index.snapshot import Snapshot
from gitmem.search.modes.changes import name, scores
from gitmem.search.plan import Plan
from gitmem.search.request import Answer, Sought
from gitmem.workspace import changes
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.search.modes.question import Question


class ChangesInSearch:
    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace, self._snapshot = workspace, snapshot
        self._history: name.NameHistory | None = None
        self._is_used = False

    def has_word(self, stem: str) -> bool:
        table = self._opened.table
        return bool(table and (table.count("words", stem) or table.count("prose", stem)))

    def add_name(self, plan: Plan, exact: Answer, limit: int) -> None:
        """If the query is a name that commits changed, add them to the keywords' answer."""
        if len(plan.words().split()) != 1:
            return
        self._is_used = True
        table = self._opened.table
        if not (table and (asked := name.asked_for(plan, table))):
            return
        if not (history := name.NameHistory(self._snapshot, plan, table, asked)):
            return
        if not exact.ranked:
            exact.hints = list(plan.hints)  # the others say why nothing was found
        history.add_to(exact, limit)
        exact.sought = Sought({asked: "+-"}, {}, None)
        self._history = history

    def help_with(self, question: Question, answer: Answer) -> None:
        self._is_used = True
        table = self._opened.table
        if table and (found := scores.of_commits(table, question.text, question.terms)):
            question.changes = scores.as_query(self._snapshot, found)
            names = dict.fromkeys(scores.names_in(question.text), "+-")
            answer.sought = Sought(names, scores.stems_of(question.terms), set(found))

    def knows_the_end(self, answer: Answer) -> bool:
        """Whether the question is when a name came or went, and the changes can say."""
        asked = answer.sought and name.end_asked_for(answer.plan.words())
        return bool(asked and (table := self._opened.table) and name.is_end_certain(table, *asked))

    def finish(self, answer: Answer) -> None:
        if self._history:
            self._history.put_first(answer, self._workspace.kinds)
        elif answer.sought and (asked := name.end_asked_for(answer.plan.words())):
            (word, end), table = asked, self._opened.table
            assert table
            history = name.NameHistory(self._snapshot, answer.plan, table, word)
            history.raise_end(answer, end, is_certain=name.is_end_certain(table, word, end))
            answer.sought = answer.sought._replace(commits=None)
        if self._is_used and (hints := self._opened.hints()):
            answer.hints += [hint for hint in hints if hint not in answer.hints]
            answer.keeps = False

    @cached_property
    def _opened(self) -> changes.Opened:
        return changes.for_query(self._workspace, self._snapshot)
