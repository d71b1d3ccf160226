"""Which files and lines a decision governs."""

from collections.abc import Sequence

from gitmem import Condition, Event, Labels, Match, Memory
from gitmem_decisions import status

_MAX_FOLLOWED = 50  # files whose earlier names are looked up
_MAX_NEIGHBOURS = 2000
_MAX_FOUND = 50
_ANCHORED = Match("is", "anchored") & Match("decision.is", "firm")


class Labelled:
    """Not a `NamedTuple`, since `typing` would slow the hook before an edit."""

    def __init__(self, event: Event, labels: Labels) -> None:
        self.event, self.labels = event, labels


def firm(memory: Memory) -> Condition:
    """The decisions that someone stated, and the inferred ones that a person has accepted."""
    return Match("decision.is", "firm") | Match("decision", *memory.values("confirms"))


def in_force(memory: Memory) -> Condition:
    """The active decisions that are firm."""
    return firm(memory) & status.condition("active", memory)


def labelled(memory: Memory, condition: Condition, limit: int = _MAX_FOUND) -> list[Labelled]:
    return [Labelled(event, memory.labels(event)) for event in memory.find(condition, limit=limit)]


def covering(memory: Memory, path: str, lines: tuple[int, int] | None = None) -> list[Labelled]:
    """The decisions in force over a file, or over some of its lines, the narrowest first."""
    active, governing = in_force(memory), Match("decision.is", "governing")
    folders = [".", *(path[:at] for at, character in enumerate(path) if character == "/")]
    touching = governing & _any_name(memory, [path]) & ~Match("decision.spares", path)
    by_name = touching | Match("decision.names", path)
    by_folder = (governing & Match("file", *folders)) | Match("decision.names", *folders)
    at_lines = labelled(memory, active & anchored_near(memory, [path]))
    at_file = labelled(memory, active & by_name)
    found = [
        *(one for one in at_lines if _is_anchored_at(one, path, lines)),
        *(one for one in at_file if not _is_only_for_lines(one, path)),
        *labelled(memory, active & by_folder),
    ]
    return list({one.event.id: one for one in found if memory.holds(one.event)}.values())


def anchored_near(memory: Memory, paths: Sequence[str]) -> Condition:
    """The decisions whose anchors may lie in these files, as lines move within one commit."""
    if not paths or not memory.find(_ANCHORED, limit=1):
        return Match("decision")
    named = _any_name(memory, paths)
    commits = memory.find(named & Match("kind", "commit"), limit=_MAX_FOUND)
    neighbours = {file for commit in commits for file in commit.files[:_MAX_NEIGHBOURS]}
    return _ANCHORED & (named | Match("file", *neighbours))


def _any_name(memory: Memory, paths: Sequence[str]) -> Condition:
    quotable = [path for path in paths[:_MAX_FOLLOWED] if not set(path) & set('"“”*?\n')]
    given = Match("file", *paths)
    filters = " OR ".join(f'file:"{path}"' for path in quotable if path)
    return given | memory.where(filters) if filters else given


def _is_anchored_at(one: Labelled, path: str, lines: tuple[int, int] | None) -> bool:
    return any(
        place["path"] == path
        and (not lines or (place["start"] <= lines[1] and lines[0] <= place["end"]))
        for place in one.labels.get("anchors", ())
    )


def _is_only_for_lines(one: Labelled, path: str) -> bool:
    """Whether its anchors say all about this file. Once they drift, it covers the whole file."""
    event, labels = one.event, one.labels
    if labels.get("drifted") or not labels.get("anchors"):
        return False
    anchored = [a.get("path") for a in event.data["anchors"] if isinstance(a, dict)]
    return path in anchored or all(file in anchored for file in event.files)
