"""Which decisions hold, seen from HEAD.

Every search asks, so the answer comes from the values that `fields.py` indexes, not from events.
"""

from __future__ import annotations

from collections.abc import Iterable

from gitmem import Match, UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem import Condition, Event, Memory

RETIRED = ("superseded", "proposed", "rejected")
STATES = ("active", *RETIRED)
# The sorts of statement:
STATED = 0  # not from a decision record
CHANGED = 1  # from a version of a record that changes its status or links
REWORDED = 2  # from any other version

_MAX_CHAIN = 100
_MAX_QUOTED = 40
# A record may use these words, but in a query they would be taken for a commit's or an error's.
_AMBIGUOUS = ("abandoned", "reverted", "open")

Links = dict[str, list[str]]


class Statement:
    """What one event says of a decision. `mark` is the status that it gives."""

    def __init__(self, time: str, id: str, commit: str, mark: str, sort: int, links: Links) -> None:
        self.time, self.id, self.commit = time, id, commit
        self.mark, self.sort, self.links = mark, sort, links


class Statuses:
    """`states` has the decisions that are not active; the rest say what superseded what."""

    def __init__(self, memory: Memory) -> None:
        self.successors: Links = {}
        self.predecessors: Links = {}
        self.refused: set[str] = set()  # those whose supersession would have closed a cycle
        self.unmatched: set[str] = set()  # those that claim to supersede what nobody knows
        self.awaiting: Links = {}  # what an agent's decision supersedes once it is confirmed
        self._memory = memory
        self._unconfirmed = memory.ids_with("unconfirmed")
        elsewhere = memory.ids_with("not_in_current_branch")
        # The commonest statement, a commit's plain `Decision:` line, is kept in a shorter form.
        plain = [value.split(" ") for value in memory.values("decision.stated")]
        others = _as_last_read(_parsed(memory.values("decision.statement")))
        commits = {commit for commit, _ in plain} | {s.commit for s in others}
        here = memory.reaches(commits - {""}) | {""}
        self._stated = {id for commit, id in plain if commit in here}
        self._known = {id for _, id in plain} | {s.id for s in others}
        counting = self._in_force([s for s in others if s.commit in here and s.id not in elsewhere])
        marks = {statement.id: statement.mark for statement in counting}
        self.states = dict.fromkeys(self._known - self._stated - marks.keys(), "proposed")
        self.states |= {id: mark for id, mark in marks.items() if mark != "active"}
        self.states |= dict.fromkeys(elsewhere, "proposed")
        self._link(counting)
        self.states |= {id: "superseded" for id, newer in self.successors.items() if newer}
        self.states |= dict.fromkeys(memory.ids_with("retired"), "retired")

    def after(self, id: str) -> set[str]:
        """All that superseded this decision, directly or not."""
        return _closure(self.successors, id)

    def before(self, id: str) -> set[str]:
        return _closure(self.predecessors, id)

    def rivals(self, id: str) -> list[str]:
        """The other decisions that supersede one which this decision also supersedes."""
        if id in self.states:
            return []
        forks = [old for old in self.before(id) if len(self.successors[old]) > 1]
        return sorted(_closure(self.successors, *forks) - self.states.keys() - {id})

    def _in_force(self, reached: list[Statement]) -> list[Statement]:
        """Oldest first. All that commits say of a decision adds up; a record has one version.

        That is the last to change its status, so a merged typo fix cannot undo a supersession.
        """
        latest: dict[str, Statement] = {}
        tied = set()
        for new in reached:
            old = latest.get(new.id)
            if new.sort == CHANGED or (new.sort == REWORDED and not old):
                if old and old.time == new.time and _differ(old, new):
                    tied.add(new.id)
                latest[new.id] = new
        if tied:  # versions from one second: the index knows which came last
            shown = {(e.id, e.commit) for e in self._memory.find(Match("id", *tied))}
            latest |= {s.id: s for s in reached if (s.id, s.commit) in shown}
        return [
            s
            for s in reached
            if s.sort == STATED or (latest[s.id] is s and self._is_listed(s.links))
        ]

    def _is_listed(self, links: Links) -> bool:
        """A record outside the usual folders counts only while the settings name its folder."""
        if "listed" not in links:
            return True
        from gitmem_decisions.folders import is_listed

        return is_listed(links["listed"][0], self._memory.cached(_folders))

    def _link(self, counting: list[Statement]) -> None:
        moves = {s.id: [s.links["moved_to"][0][1:]] for s in counting if "moved_to" in s.links}

        def meant(references: Iterable[str]) -> list[str]:
            ids = [id for reference in references for id in self._named(reference)]
            if moves:
                ids = [*{*ids, *_closure(moves, *ids)} - moves.keys()]
            return ids

        said = set(self._stated)
        for statement in counting:
            id, links = statement.id, statement.links
            if "supersedes" in links and statement.mark not in ("proposed", "rejected"):
                if not (older := meant(links["supersedes"])):
                    self.unmatched.add(id)
                for old in older:
                    if id in self._unconfirmed and old not in self._unconfirmed:
                        self.awaiting.setdefault(id, []).append(old)
                    else:
                        self._supersede(old, id, returning=id in said)
            if "superseded_by" in links:
                for new in meant(links["superseded_by"]):
                    self._supersede(id, new, returning=False)
            said.add(id)

    def _supersede(self, old: str, new: str, *, returning: bool) -> None:
        if old == new or new in self.successors.get(old, ()):
            return
        if new in self.successors and old in self.after(new):
            if not returning:
                self.refused.add(new)
                return
            for later in self.successors.pop(new):  # a choice taken up again holds again
                self.predecessors[later].remove(new)
        self.successors.setdefault(old, []).append(new)
        self.predecessors.setdefault(new, []).append(old)

    def _named(self, reference: str) -> list[str]:
        """The decisions meant by a whole id, a title, a record's number, or the start of an id."""
        sort, key, values = reference[0], reference[1:], self._memory.values
        if sort == "=":
            return [key]
        if sort == "t":
            if key in self._known:
                return [key]
            return [value.split()[1] for value in values("decision.title", key)]
        if sort == "n":
            number, _, folder = key.partition(" ")
            records = [value.split(" ", 2) for value in values("decision.number", number + " ")]
            if len({home for _, _, home in records}) == 1:
                return [id for _, id, _ in records]
            return [id for _, id, home in records if home == folder]
        if ids := values("decision", key):
            return ids if len(ids) == 1 else []
        return [value.split()[1] for value in values("decision.commit", key) if len(key) >= 7]


def _parsed(values: list[str]) -> list[Statement]:
    if not values:
        return []
    import json  # most searches and hooks have no other use for it

    return [Statement(*row) for row in json.loads(f"[{','.join(values)}]")]


def _differ(one: Statement, other: Statement) -> bool:
    return (one.mark, one.sort, one.links) != (other.mark, other.sort, other.links)


def _as_last_read(statements: list[Statement]) -> list[Statement]:
    """Without what older rules read in a version of a record that newer ones have read too."""

    def reading(statement: Statement) -> str:
        return statement.links.get("reading", [""])[0].zfill(4)

    last = {
        (s.id, s.commit): reading(s) for s in sorted(statements, key=reading) if s.sort != STATED
    }
    return [s for s in statements if not s.commit or reading(s) >= last.get((s.id, s.commit), "")]


def _folders(memory: Memory) -> list[str]:
    return list(memory.config("decisions.folders"))


def _closure(edges: Links, *ids: str) -> set[str]:
    found, queue = set[str](), list(ids)
    while queue:
        more = set(edges.get(queue.pop(), ())) - found
        found |= more
        queue += more
    return found


def condition(value: str, memory: Memory) -> Condition:
    """`active` and `all` leave other kinds alone; `retired` is of any kind; the rest, decisions."""
    wanted = {_state_named(word) for word in value.lower().replace("|", ",").split(",")}
    if not wanted <= {*STATES, "retired", "all"}:
        raise UsageError(f"status: takes {', '.join(STATES)}, retired or all, not {value!r}")
    if "all" in wanted:
        return ~Match("decision")
    states = memory.cached(Statuses).states
    if "active" in wanted:
        return ~_with_state(states, {*STATES, "retired"} - wanted)
    return _with_state(states, wanted)


def _state_named(word: str) -> str:
    if word in (*STATES, "retired", "all", *_AMBIGUOUS):
        return word
    from gitmem_decisions.vocabulary import state_of

    return state_of(word) or word


def _with_state(states: dict[str, str], wanted: set[str]) -> Condition:
    decisions = Match("decision", *(id for id, state in states.items() if state in wanted))
    retired = [id for id, state in states.items() if state == "retired" and state in wanted]
    return decisions | Match("id", *retired) if retired else decisions


def labels(event: Event, memory: Memory, whole: bool) -> dict[str, object]:
    statuses, id = memory.cached(Statuses), event.id
    found: dict[str, object] = {"status": statuses.states.get(id, "active")}
    found |= {flag: True for flag in ("inferred", "deleted") if event.data.get(flag)}
    if "inferred" in found and id in memory.values("confirms", id):
        del found["inferred"]
    if older := statuses.awaiting.get(id):
        found["would_replace"] = older
    if event.data.get("unknown_status"):  # a flag, since every front end shows those
        words = "".join(c if c.isalnum() else " " for c in str(event.data.get("stated_status")))
        found[f'status "{" ".join(words.split())[:_MAX_QUOTED].strip()}"'] = True
    if newer := statuses.successors.get(id):
        found["superseded_by"] = sorted(newer)
    if id in statuses.unmatched and id not in statuses.predecessors:
        found["supersedes_nothing"] = True
    if id in statuses.refused:
        found["cycle_refused"] = True
    if rivals := statuses.rivals(id):
        options = " ".join(f"--supersedes {each[:8]}" for each in (id, *rivals[:10]))
        settle = f"git mem decide TITLE {options}"
        found |= {"conflict": True, "conflicts_with": rivals, "to_settle": settle}
    if whole and len(chain := _chain(id, statuses, memory)) > 1:
        found["chain"] = chain
    return found


def _chain(id: str, statuses: Statuses, memory: Memory) -> list[dict[str, str]]:
    """What led to the decision and what followed it, each after those that it superseded."""
    ids = {id, *statuses.before(id), *statuses.after(id), *statuses.rivals(id)}
    events = memory.find(Match("decision", *ids), limit=_MAX_CHAIN)[::-1] if len(ids) > 1 else []
    events.sort(key=lambda event: len(statuses.before(event.id)))
    return [
        {
            "id": e.id,
            "title": e.title,
            "status": statuses.states.get(e.id, "active"),
            "time": e.time,
        }
        for e in events
    ]
