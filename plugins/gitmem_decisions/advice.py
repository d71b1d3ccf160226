"""The decisions that an agent hears of."""

from collections.abc import Iterable

from gitmem import Advice, Labels, Match, Memory
from gitmem_decisions import scope
from gitmem_decisions.events import texts

_MOST = 20


def at_start(memory: Memory) -> list[Advice]:
    """The latest made or confirmed first, and those that have drifted last."""
    in_force = scope.in_force(memory)
    confirmations = memory.find(Match("kind", "confirmation"), limit=_MOST)
    renewed = Match("id", *(id for c in confirmations for id in texts(c.data.get("links"))))
    found = scope.labelled(memory, in_force & renewed, _MOST)
    found += scope.labelled(memory, in_force & ~renewed, _MOST)
    found = [one for one in found if memory.holds(one.event)]
    found.sort(key=lambda one: max(one.event.time, one.labels.get("confirmed", "")), reverse=True)
    found.sort(key=lambda one: bool(one.labels.get("drifted")))
    return [Advice(one.event, _note(one.labels)) for one in found[:_MOST]]


def at_edit(memory: Memory, files: Iterable[str]) -> list[Advice]:
    found = {one.event.id: one for path in files for one in scope.covering(memory, path)}
    return [Advice(one.event, _note(one.labels)) for one in found.values()][:_MOST]


def _note(labels: Labels) -> str:
    notes = [
        f"It is about {place['path']}:{place['start']}-{place['end']}."
        for place in labels.get("anchors", ())[:3]
        if place["state"] == "held"
    ]
    notes += [f"Its record has the {name}." for name in labels if name.startswith('status "')]
    if labels.get("drifted"):
        notes.append("The lines that it was about have changed since.")
    if older := labels.get("would_replace"):
        listed = ", ".join(id[:8] for id in older[:3])
        notes.append(f"It would replace {listed}, which holds until then.")
    if rivals := labels.get("conflicts_with"):
        notes.append(f"It is in conflict with {', '.join(id[:8] for id in rivals[:3])}.")
    return " ".join(notes)
