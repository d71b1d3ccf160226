"""The long-term core: the learnings, decisions and preferences that still hold."""

from gitmem.recall.core.digest import distill
from gitmem.recall.core.query import core
from gitmem.recall.core.standing import entries

__all__ = ["core", "distill", "entries"]
