"""`stack:`: an event's stacks are its files' languages, the frameworks they import, and its tags.

Nothing is indexed for it, so only a query that uses the filter pays for it.
"""

from collections.abc import Iterable

from gitmem import Condition, Filter, Memory, hookimpl

__all__: list[str] = []


@hookimpl
def gitmem_filters() -> Iterable[Filter]:
    return [Filter("stack", "a language, a framework that the files import, or a tag", _condition)]


def _condition(value: str, memory: Memory) -> Condition:
    from gitmem_stacks.matching import condition

    return condition(value, memory)
