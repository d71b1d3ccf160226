"""Each hook's implementations in the order of their calls. It is cached, as pluggy loads slowly."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import FunctionType, ModuleType

from gitmem.base.cache import Cache
from gitmem.base.lean_typing import NamedTuple
from gitmem.base.store import Store
from gitmem.plugins import discovery


class Implementation(NamedTuple):
    plugin: str
    function: Callable[..., object]
    arguments: tuple[str, ...]
    wraps: bool = False


Table = dict[str, list[Implementation]]
_Saved = dict[str, list[tuple[str, tuple[str, ...]]]]  # by hook: each plugin and its arguments


class CachedTable:
    """Only for the usual plugins: modules of plain functions, marked with no options."""

    def __init__(self, store: Store, plugins: Mapping[str, object]) -> None:
        self._cache = Cache[_Saved](store, "hooks.json")
        self._plugins = plugins
        signatures = {name: _signatures(plugin) for name, plugin in plugins.items()}
        self._key = None if None in signatures.values() else [discovery.environment(), signatures]

    def load(self) -> Table | None:
        if self._key is None or (saved := self._cache.load(self._key)) is None:
            return None
        return {
            hook: [
                Implementation(name, getattr(self._plugins[name], hook), tuple(arguments))
                for name, arguments in calls
            ]
            for hook, calls in saved.items()
        }

    def save(self, table: Table) -> None:
        if self._key is not None:
            saved = {hook: [(i.plugin, i.arguments) for i in each] for hook, each in table.items()}
            self._cache.save(saved, self._key)


def _signatures(plugin: object) -> list[object] | None:
    """All that pluggy would look at in a usual plugin; None for any other."""
    if not isinstance(plugin, ModuleType):
        return None
    found: list[object] = []
    for name, value in vars(plugin).items():
        if (options := getattr(value, "__dict__", {}).get("gitmem_impl")) is None:
            continue
        is_plain = isinstance(value, FunctionType) and not hasattr(value, "__wrapped__")
        if not (is_plain and isinstance(options, dict)) or any(options.values()):
            return None
        code = value.__code__
        found.append([name, code.co_varnames[: code.co_argcount], len(value.__defaults__ or ())])
    return found
