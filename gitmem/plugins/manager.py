"""Loading plugins and calling them, so that one that fails is named and skipped."""

from __future__ import annotations

import importlib
import os
import sys
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property

from gitmem.base.errors import GitmemError, show_traceback, warn
from gitmem.base.store import Store
from gitmem.plugins import discovery
from gitmem.plugins.table import CachedTable, Implementation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from gitmem.contract.memory import MemoryView
    from gitmem.contract.replies import PluginInfo
    from gitmem.plugins.registry import Registry

    T = TypeVar("T")
    Take = Callable[[Any], T]  # checks a plugin's answer, and raises if it is wrong

_SHAPE_THE_INDEX = ("gitmem_kinds", "gitmem_fields", "gitmem_derive")


class Plugins:
    """Hooks run in pluggy's order, which among equals is that of the plugins' names.

    Pluggy's own call would stop at the first plugin that raises, and not say which it was. So each
    is called from here, and pluggy only runs the wrappers around them.
    """

    def __init__(
        self, store: Store | None, disabled: Collection[str] = (), memory: MemoryView | None = None
    ) -> None:
        self._memory = memory
        self._entries = discovery.installed(store)
        self.failures: dict[str, str] = {}
        self._plugins: dict[str, object] = {}
        for name, target, _ in self._entries:
            if name not in disabled:
                self._import(name, target)
        cache = CachedTable(store, self._plugins) if store and os.path.isdir(store.root) else None
        if cache and (table := cache.load()):
            self._table = table
            return
        self._table = self._registry.table()
        if cache and not self.failures:
            cache.save(self._table)

    def each(self, hook: str, take: Take[T], **arguments: object) -> list[T]:
        """Every plugin's answer to a hook. None is no answer."""
        arguments["memory"] = self._memory
        plain, wrappers = self._implementing(hook)
        answers: list[tuple[str, object]] = []

        def ask(implementation: Implementation) -> object:
            try:
                answer = _call(implementation, arguments)
            except (Exception, SystemExit) as error:
                self.blame(implementation.plugin, hook, error)
                return None
            if answer is not None:
                answers.append((implementation.plugin, answer))
            return answer

        if wrappers:
            names = ", ".join(wrapper.plugin for wrapper in wrappers)
            try:
                changed = self._registry.call(hook, ask, arguments)
                sources = {id(answer): name for name, answer in answers}
                answers = [(sources.get(id(answer), names), answer) for answer in changed]
            except (Exception, SystemExit) as error:
                self.blame(names, hook, error)
                wrappers, answers = [], []
        if not wrappers:
            for implementation in plain:
                ask(implementation)
        taken = []
        for name, answer in answers:
            try:
                taken.append(take(answer))
            except (Exception, SystemExit) as error:
                self.blame(name, hook, error)
        return taken

    def for_events(self, hook: str, take: Take[list[T]]) -> Callable[[object], list[T]]:
        """`each` for a hook that sees every event, with the arguments matched up only once."""
        plain, wrappers = self._implementing(hook)
        if wrappers:
            return lambda event: [x for some in self.each(hook, take, event=event) for x in some]
        calls = [(each.plugin, _taking_event(each, self._memory)) for each in plain]

        def call(event: object) -> list[T]:
            found: list[T] = []
            for name, function in calls:
                try:
                    if (answer := function(event)) is not None:
                        found += take(answer)
                except (Exception, SystemExit) as error:
                    self.blame(name, hook, error)
            return found

        return call

    def collect(self, hook: str, kind: type[T], **arguments: object) -> Iterator[T]:
        """All that the plugins list in answer to a hook."""

        def take(answer: Iterable[T]) -> list[T]:
            items = list(answer)
            if wrong := [item for item in items if not isinstance(item, kind)]:
                raise TypeError(f"it gave {wrong[0]!r}, which is not a {kind.__name__}")
            return items

        for items in self.each(hook, take, **arguments):
            yield from items

    def first(self, hook: str, **arguments: object) -> Any:
        """The first answer that is not None. No other can stand in, so a failure ends the call."""
        name = ""

        def ask(implementation: Implementation) -> object:
            nonlocal name
            name = implementation.plugin
            return _call(implementation, arguments)

        try:
            return self._registry.call(hook, ask, arguments)
        except GitmemError:
            raise
        except (Exception, SystemExit) as error:
            show_traceback(error)
            cause = f"{type(error).__name__}: {error}"
            raise GitmemError(f"plugin {name} failed in {hook}: {cause}") from error

    def with_memory(self, function: Callable[..., T], *arguments: object) -> T:
        """Call a plugin's function that takes the memory as its last argument."""
        return function(*arguments, self._memory)

    def add(self, name: str, module: str) -> None:
        """Load one of gitmem's own plugins that most commands have no use for."""
        if name not in self._plugins:
            self._import(name, module)
            vars(self).pop("_registry", None)
            self._table = self._registry.table()

    def blame(self, name: str, doing: str, error: BaseException) -> None:
        if name not in self.failures:
            self.failures[name] = f"{doing}: {type(error).__name__}: {error}"
            show_traceback(error)
            warn(f"plugin {name} was skipped, as it failed in {self.failures[name]}")

    def signature(self) -> str:
        """Changes when the plugins that shape the index do, also by an edit to their module."""
        shaping = {each.plugin for hook in _SHAPE_THE_INDEX for each in self._table[hook]}
        checksum = 0
        for name, target, version in self._entries:
            if name in shaping:
                checksum = zlib.crc32(f"{name} {version}".encode() + _source(target), checksum)
        return f"{checksum:08x}"

    def describe(self) -> list[PluginInfo]:
        described: list[PluginInfo] = []
        for name, target, version in self._entries:
            state = "loaded" if name in self._plugins else "disabled"
            hooks = [hook for hook, some in self._table.items() if name in (i.plugin for i in some)]
            described.append({
                "name": name, "version": version, "module": target,
                "state": "failed" if name in self.failures else state, "hooks": sorted(hooks),
                "error": self.failures.get(name),
            })  # fmt: skip
        return described

    def _import(self, name: str, target: str) -> None:
        module, _, attribute = target.partition(":")
        try:
            plugin = importlib.import_module(module)
            self._plugins[name] = getattr(plugin, attribute) if attribute else plugin
        except (Exception, SystemExit) as error:
            self.blame(name, "loading", error)

    @cached_property
    def _registry(self) -> Registry:
        from gitmem.plugins.registry import Registry

        registry = Registry()
        for name in reversed(list(self._plugins)):  # so that the first is called first
            try:
                registry.register(name, self._plugins[name])
            except (Exception, SystemExit) as error:
                del self._plugins[name]
                self.blame(name, "loading", error)
        return registry

    def _implementing(self, hook: str) -> tuple[list[Implementation], list[Implementation]]:
        """The plain implementations, and the wrappers."""
        found = self._table[hook]
        return [each for each in found if not each.wraps], [each for each in found if each.wraps]


def _call(implementation: Implementation, arguments: Mapping[str, object]) -> object:
    return implementation.function(*[arguments[name] for name in implementation.arguments])


def _taking_event(implementation: Implementation, memory: object) -> Callable[[object], object]:
    function = implementation.function
    if implementation.arguments == ("event",):
        return function
    if implementation.arguments == ("event", "memory"):
        return lambda event: function(event, memory)
    return lambda event: _call(implementation, {"event": event, "memory": memory})


def _source(target: str) -> bytes:
    try:
        with open(sys.modules[target.partition(":")[0]].__file__ or "", "rb") as file:
            return file.read()
    except (OSError, AttributeError):
        return b""
