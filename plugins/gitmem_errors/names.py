"""An error's fingerprint as a name for `show`, `retire` and `forget`."""

from gitmem import Event, Match, Memory
from gitmem_errors.history import ErrorHistory, is_outdated, normalized

_MIN_PREFIX = 4


def events_named(memory: Memory, name: str) -> list[Event]:
    """Each time that the error was seen, newest first, and then its shared fixes."""
    prefix = normalized(name)
    known = memory.values("error", prefix)
    if prefix in known:
        known = [prefix]
    elif len(prefix) < _MIN_PREFIX or len(known) > 1:
        return []
    history = memory.cached(ErrorHistory)
    shared = Match("id", *(mark.id for key in known for mark in history.shared(key)))
    found = memory.find(Match("error", *known) | shared)
    return sorted(found, key=lambda event: (event.kind != "error", is_outdated(event)))
