"""The part of an import that has no effects, so that a second process can do it.

It turns steps into lines for the log. A line's id is still the step's key, since what the memory
holds decides which steps count.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from gitmem.base import times
from gitmem.base.event import Event
from gitmem.base.runs import ahead
from gitmem.base.store import Store
from gitmem.capture.agents import adapters
from gitmem.capture.agents.event_builder import EventBuilder
from gitmem.capture.agents.places import Places
from gitmem.capture.agents.tool_names import ToolNames
from gitmem.capture.agents.values import string
from gitmem.contract.agents import Adapter, Step
from gitmem.log.intake import prepare
from gitmem.privacy.redact import Redactor

Prepared = list[tuple[Event, bytes]]  # a step's events, each with its line
Built = tuple[Step, str, int, Prepared]  # with the step, the root of its work tree, and its time

_STILL_RUNNING_MS = 10 * 60_000  # a call this recent may yet get its result
_GROUP = 256 << 10  # bytes
_HELD_WHOLE = 16 << 20  # bytes; a larger transcript is read step by step


class Source(NamedTuple):
    """Whose conversation it is. `tool` kept it in git, if it is not from this machine."""

    agent: str
    author: str | None
    tool: str | None = None


class LineBuilder:
    def __init__(self, redactor: Redactor, excluded: Sequence[str]) -> None:
        self._redactor, self._excluded = redactor, excluded
        self._builders: dict[tuple[str, str], EventBuilder] = {}

    def build(
        self, steps: Iterable[tuple[Step, str]], source: Source, time: int
    ) -> Iterator[Built]:
        """`time` is for the steps before the first that has one."""
        timed = ahead(_timed(ahead(steps), time))
        for step, root, time, events in ahead(self._with_events(timed, source.agent)):
            yield step, root, time, self.prepare(events, step, source, time) if events else []

    def _with_events(
        self, steps: Iterable[tuple[Step, str, int]], agent: str
    ) -> Iterator[tuple[Step, str, int, list[Event]]]:
        now = times.now()
        for step, root, time in steps:
            is_running = step.get("unfinished") and abs(now - time) < _STILL_RUNNING_MS
            is_taken = step["kind"] != "unknown" and not is_running
            yield step, root, time, self.for_tree(agent, root).events(step) if is_taken else []

    def prepare(self, events: list[Event], step: Step, source: Source, millis: int) -> Prepared:
        millis = min(millis, times.now()) if source.tool else millis
        time = times.to_iso(millis // 1000 * 1000)  # whole seconds, as hooks record
        branch, prepared = string(step, "branch")[:500] or None, []
        for event in events:
            event.time, event.author, event.branch = time, source.author or None, branch
            if source.tool:
                event.data["imported_from"] = source.tool
            prepared.append(prepare(event, self._redactor))
        return prepared

    def for_tree(self, agent: str, root: str) -> EventBuilder:
        if not (builder := self._builders.get((agent, root))):
            builder = EventBuilder(agent, root, self._redactor, self._excluded, live=False)
            self._builders[agent, root] = builder
        return builder


class TranscriptReader:
    """Reads one agent's transcripts on this machine."""

    def __init__(
        self,
        store: Store,
        disabled: list[str],
        source: Source,
        places: Places,
        builder: LineBuilder,
    ) -> None:
        self._store, self._disabled = store, disabled
        self._source, self._places, self._builder = source, places, builder

    def read(self, path: str) -> Iterator[Built]:
        adapter, names = self._adapter
        steps = self._places.of(map(names.translate_step, adapter.read(path)))
        return self._builder.build(steps, self._source, modified(path))

    def read_ahead(self, paths: list[str]) -> list[tuple[list[Built] | None, list[str]]]:
        return list(map(self._read_whole, paths))

    def _read_whole(self, path: str) -> tuple[list[Built] | None, list[str]]:
        """All of a transcript, and the work trees known by now.

        One that is large or has a fault gives None. `read` then reports the fault.
        """
        try:
            built = list(self.read(path)) if os.path.getsize(path) <= _HELD_WHOLE else None
        except Exception:
            built = None
        return built, list(self._places.roots)

    @cached_property
    def _adapter(self) -> tuple[Adapter, ToolNames]:
        adapter = adapters.load(self._store, self._source.agent, self._disabled)
        return adapter, ToolNames(self._store, adapter, self._source.agent)


def _timed(steps: Iterable[tuple[Step, str]], time: int) -> Iterator[tuple[Step, str, int]]:
    for step, root in steps:
        if step["kind"] != "unknown":
            time = millis_of(step) or time
        yield step, root, time


def in_groups(paths: list[str]) -> list[list[str]]:
    """Small transcripts go together, so that each group is a fair share of work for a process."""
    groups: list[list[str]] = []
    size = _GROUP
    for path in paths:
        if size >= _GROUP:
            groups.append([])
            size = 0
        groups[-1].append(path)
        with suppress(OSError, ValueError):  # reported when it is read
            size += os.path.getsize(path)
    return groups


def modified(path: str) -> int:
    try:
        return os.stat(path).st_mtime_ns // 1_000_000
    except OSError:
        return 0


def millis_of(step: Step) -> int | None:
    value = step.get("time")
    try:
        return times.parse(value) if isinstance(value, (str, int, float)) else None
    except ValueError:
        return None
