"""The long-term core: the learnings, decisions and preferences that still hold."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gitmem.recall.core.digest import distill
    from gitmem.recall.core.query import core
    from gitmem.recall.core.standing import entries

__all__ = ["core", "distill", "entries"]

_HOMES = {"core": "query", "distill": "digest", "entries": "standing"}


def __getattr__(name: str) -> object:
    """An agent's hook needs one of these at most, and should not wait for the others."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
