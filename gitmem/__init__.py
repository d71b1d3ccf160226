"""gitmem: a repository's memory.

`__all__`, the hook specifications and each shipped plugin's `__all__` are the whole public API.
Names load when they are first used, because every hook imports this package.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.errors import GitmemError, GitmemWarning, UsageError
    from gitmem.event import Event, event_id
    from gitmem.hookspecs import hookimpl
    from gitmem.memory import Memory
    from gitmem.offers import Advice, Command, Filter, Kind, Moment, Reply, Section, Work
    from gitmem.recall.hits import Hit, Results
    from gitmem.settings import Setting
    from gitmem.vql.conditions import Condition, Match

__version__ = "0.1.0"

__all__ = [
    "Advice",
    "Command",
    "Condition",
    "Event",
    "Filter",
    "GitmemError",
    "GitmemWarning",
    "Hit",
    "Kind",
    "Match",
    "Memory",
    "Moment",
    "Reply",
    "Results",
    "Section",
    "Setting",
    "UsageError",
    "Work",
    "event_id",
    "hookimpl",
]

_HOMES = {
    "settings": ("Setting",),
    "errors": ("GitmemError", "GitmemWarning", "UsageError"),
    "event": ("Event", "event_id"),
    "hookspecs": ("hookimpl",),
    "offers": ("Advice", "Command", "Filter", "Kind", "Moment", "Reply", "Section", "Work"),
    "memory": ("Memory",),
    "recall.hits": ("Hit", "Results"),
    "vql.conditions": ("Condition", "Match"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(__import__(f"gitmem.{home}", fromlist=names), name)
                return globals()[name]
        raise AttributeError(f"module 'gitmem' has no attribute {name!r}")
