"""The decisions in `why` and in a summary."""

import re
from datetime import UTC, datetime

from gitmem import Condition, Event, Match, Memory, Period, Section, Work
from gitmem_decisions import scope
from gitmem_decisions.events import texts
from gitmem_decisions.scope import Labelled
from gitmem_decisions.status import Statuses

_MAX_IN_SUMMARY = 500
_MAX_REJECTED = 5
_NO_REASON = re.compile(r"#{1,6} |[=~-]{3,}$|\W{0,4}(?:status|date)\W{0,3}:", re.IGNORECASE)
_FLAGS = ("inferred", "drifted", "conflict", "reverted", "deleted")


def why(work: Work, memory: Memory) -> list[Section]:
    found = [one for path in work.files for one in scope.covering(memory, path, work.lines)]
    found += scope.labelled(memory, _stated_by(work, memory))
    return [_section("decisions", "Decisions", list({one.event.id: one for one in found}.values()))]


def summary(work: Work, memory: Memory) -> list[Section]:
    firm, statuses = scope.firm(memory), memory.cached(Statuses)
    within = _stated_by(work, memory) | _during(work, memory) | Match("decision", *work.landed)
    made = scope.labelled(memory, firm & within, _MAX_IN_SUMMARY)
    older = {id for one in made for id in statuses.predecessors.get(one.event.id, ())}
    older |= {one.event.id for one in made if one.labels.get("status") == "superseded"}
    commits = {commit.commit for commit in work.commits}
    anchored = scope.in_force(memory) & scope.anchored_near(memory, work.files)
    drifted = [
        one
        for one in scope.labelled(memory, anchored, _MAX_IN_SUMMARY)
        if any(place.get("by", "") in commits for place in one.labels.get("anchors", ()))
    ]
    superseded = scope.labelled(memory, Match("decision", *older), _MAX_IN_SUMMARY)
    return [
        _section("decisions", "Decisions", [one for one in made if one.event.id not in older]),
        _section("superseded", "Superseded", superseded),
        _section("drifted", "Drifted", drifted),
    ]


def _stated_by(work: Work, memory: Memory) -> Condition:
    """By id, since the version that shows may be a later commit's."""
    commits = (commit.commit for commit in work.commits if commit.commit)
    stated = (value for commit in commits for value in memory.values("decision.commit", commit))
    return Match("decision", *(value.split()[1] for value in stated))


def _during(work: Work, memory: Memory) -> Condition:
    """What `decide` recorded on the work's branch, from the commit before it to its end."""
    if not work.commits:
        return Match("decision")
    inside = {commit.commit for commit in work.commits}
    parents = {p for commit in work.commits for p in texts(commit.data.get("parents"))} - inside
    times = [_millis(commit) for commit in work.commits]
    bases = memory.find(Match("origin", *parents), limit=1)
    start = min(_millis(bases[0]), *times) if bases else None
    end = None if memory.head()[0] in inside else max(times)
    found = Match("branch", *(commit.branch for commit in work.commits if commit.branch))
    return found & Match("decision.is", "recorded") & Period(start, end)


def _millis(event: Event) -> int:
    moment = datetime.fromisoformat(event.time)
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def _section(key: str, title: str, found: list[Labelled]) -> Section:
    items = [{**one.event.to_dict(), **one.labels} for one in found]
    if key == "decisions":
        for item, one in zip(items, found, strict=True):
            item["reasons"] = _reasons(one.event)
    return Section(key, title, items, [_line(one, key) for one in found])


def _reasons(decision: Event) -> list[str]:
    """The first paragraph of why, and what was rejected, each on one line."""
    rejected = [f"Rejected: {option}" for option in texts(decision.data.get("rejected"))]
    lines = decision.text.split("\n") if decision.title else []
    why = "\n".join(line for line in lines if line not in rejected and not _NO_REASON.match(line))
    first = " ".join(why.strip().partition("\n\n")[0].split())
    return [line for line in (first, *rejected[:_MAX_REJECTED]) if line]


def _line(one: Labelled, key: str) -> str:
    event, labels = one.event, one.labels
    flags = [labels.get("status", "active"), *(flag for flag in _FLAGS if labels.get(flag))]
    flags += [name for name in labels if name.startswith('status "')]
    line = f"{event.id[:8]} {' '.join((event.title or event.text[:100]).split())}"
    line += "".join(f" [{flag}]" for flag in flags if flag not in ("active", key))
    if key == "superseded" and (newer := texts(labels.get("superseded_by"))):
        line += f" (by {', '.join(id[:8] for id in newer)})"
    if key == "drifted" and labels.get("drifted_by"):
        line += f" (in {labels['drifted_by'][:8]})"
    return line
