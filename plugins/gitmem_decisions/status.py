"""Which decisions hold, seen from HEAD.

Every search asks, so the answer comes from indexed values and not from the events. Only a decision
that might not be active, or might retire another, has a `decision.statement`.
"""

import json
from collections.abc import Iterator
from typing import Any

from gitmem import Condition, Event, Match, Memory, UsageError
from gitmem_decisions.record import title_key

STATES = ("active", "superseded", "proposed", "rejected")

_MAX_TARGETS = 20


class Standing:
    """`states` has the decisions that are not active, and `successors` what superseded each."""

    def __init__(self, memory: Memory) -> None:
        self.states: dict[str, str] = {}
        self.successors: dict[str, list[str]] = {}
        statements = json.loads(f"[{','.join(memory.values('decision.statement'))}]")
        here = memory.reaches({commit for _, commit, *_ in statements if commit})
        counting = [
            statement for statement in statements if statement[1] in here or not statement[1]
        ]
        marks: dict[str, set[str]] = {}
        for id, _, _, mark, _ in counting:
            marks.setdefault(id, set()).add(mark)
        for id in {statement[0] for statement in statements}:
            said = marks.get(id, {"proposed"})
            state = said.pop() if len(said) == 1 else _mark(memory.get(id))
            if state != "active":
                self.states[id] = state
        for id, _, _, _, targets in sorted(counting, key=lambda statement: statement[2]):
            if self.states.get(id) not in ("proposed", "rejected"):
                for old in {found for target in targets for found in named(memory, target)} - {id}:
                    self._supersede(old, id)
        self.states |= {id: "superseded" for id, newer in self.successors.items() if newer}

    def after(self, id: str) -> set[str]:
        """All that superseded this decision, directly or not."""
        found, queue = set[str](), [id]
        while queue:
            newer = set(self.successors.get(queue.pop(), ())) - found
            found |= newer
            queue += newer
        return found

    def _supersede(self, old: str, new: str) -> None:
        if old in self.after(new):  # a return to an earlier choice: the latest word stands
            self.successors[new] = []
        if new not in self.successors.setdefault(old, []):
            self.successors[old].append(new)


def fields(event: Event) -> dict[str, list[str]]:
    found = {"decision": [event.id], "decision.title": [f"{title_key(event.title)} {event.id}"]}
    source = event.commit if "derived_from" in event.data else None
    if source:
        found["decision.commit"] = [f"{source} {event.id}"]
    targets = [target[:300] for target in _targets(event)][:_MAX_TARGETS]
    if source or targets or _mark(event) != "active":
        statement = [event.id, source and source[:64], event.time, _mark(event), targets]
        found["decision.statement"] = [json.dumps(statement, ensure_ascii=False)]
    return found


def condition(value: str, memory: Memory) -> Condition:
    """`active` and `all` leave other kinds alone; any other state asks for decisions only."""
    wanted = set(value.lower().replace("|", ",").split(","))
    if not wanted <= {*STATES, "all"}:
        raise UsageError(f"status: takes {', '.join(STATES)} or all, not {value!r}")
    if "all" in wanted:
        return ~Match("decision")
    states = memory.cached(Standing).states
    if "active" in wanted:
        return ~Match("decision", *(id for id, state in states.items() if state not in wanted))
    return Match("decision", *(id for id, state in states.items() if state in wanted))


def labels(event: Event, memory: Memory) -> dict[str, Any]:
    standing = memory.cached(Standing)
    found: dict[str, Any] = {"status": standing.states.get(event.id, "active")}
    if newer := standing.successors.get(event.id):
        found["superseded_by"] = newer
    return found


def named(memory: Memory, target: str) -> Iterator[str]:
    """The decisions that a `Supersedes:` line means: by title, by id, or by their commit."""
    titled = memory.values("decision.title", title_key(target))
    yield from (value.split()[1] for value in titled)
    for word in () if titled else target.lower().replace(",", " ").split():
        if len(word) < 4 or word.strip("0123456789abcdef"):
            return
        if len(ids := memory.values("decision", word)) == 1:
            yield ids[0]
        elif len(word) >= 7 and not ids:
            yield from (value.split()[1] for value in memory.values("decision.commit", word))


def _targets(event: Event) -> list[str]:
    given = event.data.get("supersedes")
    return [
        item for item in (given if isinstance(given, list) else [given]) if isinstance(item, str)
    ]


def _mark(event: Event) -> str:
    mark = str(event.data.get("status")).lower()
    return mark if mark in STATES else "active"
