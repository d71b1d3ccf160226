"""The values that plugins and gitmem hand each other through the hooks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from typing import TypeVar

    from gitmem.base.event import Event
    from gitmem.contract.memory import MemoryView
    from gitmem.vql.conditions import Condition

    # So that a function of a `Memory`, which lies in a higher layer, is accepted.
    AnyMemory = TypeVar("AnyMemory", bound=MemoryView)


class Filter:
    """A `name:value` term of VQL.

    `compile(value, memory)` gives its condition, and raises `UsageError` for a bad value.
    `default` is the value that applies when a query does not name the filter.
    """

    def __init__(
        self,
        name: str,
        help: str,
        compile: Callable[[str, AnyMemory], Condition],
        *,
        default: str | None = None,
    ) -> None:
        self.name = name.lower()
        self.help = help
        self.compile: Callable[..., Condition] = compile
        self.default = default


class Kind:
    """A kind of event, and its weight in the ranking. `guard.*` covers a family of kinds.

    A `bookkeeping` kind shows only when `kind:` asks for it. A `shared` one goes to the team at a
    sync, and a `core` one belongs in the long-term core. An event no longer holds once its label
    `status` is one of `retired_statuses`, or a label of that name is True. The kind `*` only adds
    its `retired_statuses` to every other kind. What is recorded of a kind that `follows_branch` is
    labelled `not_in_current_branch` wherever the work of its branch has not landed.
    """

    def __init__(
        self,
        name: str,
        weight: float,
        *,
        bookkeeping: bool = False,
        shared: bool = False,
        core: bool = False,
        retired_statuses: Iterable[str] = (),
        follows_branch: bool = False,
    ) -> None:
        if not 0.1 <= weight <= 10:
            raise ValueError(f"the weight of {name} must be from 0.1 to 10")
        self.name = name.lower()
        self.weight = weight
        self.bookkeeping = bookkeeping
        self.shared = shared
        self.core = core
        self.follows_branch = follows_branch
        if isinstance(retired_statuses, str):
            retired_statuses = [retired_statuses]
        self.retired_statuses = tuple(retired_statuses)


class Reply:
    """What a command gives back: `data` for `--json`, `text` for people, hints and a status."""

    def __init__(
        self, data: object, text: str, *, hints: Iterable[str] = (), status: int = 0
    ) -> None:
        self.data = data
        self.text = text
        self.hints = list(hints)
        self.status = status


class Command:
    """`git mem NAME`. `configure` adds its arguments; gitmem adds `--json`, and prints.

    `group` is its place in `git mem help`: `find`, `work`, `record`, `correct`, `share`, `connect`,
    `setup` or `upkeep`. With any other, it is listed at the end.
    """

    def __init__(
        self,
        name: str,
        help: str,
        configure: Callable[[ArgumentParser], None],
        run: Callable[[AnyMemory, Namespace], Reply],
        *,
        group: str = "",
    ) -> None:
        self.name = name
        self.help = help
        self.group = group
        self.configure = configure
        self.run: Callable[..., Reply] = run


class Moment:
    """A point in an agent's work at which it can be told something.

    `name` is `start`, `prompt` (with its `text`), `edit` (just before one of `files`) or `error`
    (just after a command that may have failed, which is `event`).
    """

    def __init__(
        self,
        name: str,
        session: str,
        *,
        text: str = "",
        files: Iterable[str] = (),
        event: Event | None = None,
    ) -> None:
        self.name = name
        self.session = session
        self.text = text
        self.files = list(files)
        self.event = event


class Advice:
    """An event that an agent should hear of. `note` says more, as a record, never an order."""

    def __init__(self, event: Event, note: str = "") -> None:
        self.event = event
        self.note = note


class Work:
    """What `why` or a summary is about: commits, their files, and the agents' events behind them.

    For `why`, `lines` is the first and last line asked about, in the one file, as it is now.
    For a summary, `landed` has the ids of the records made on branches that the commits bring in.
    """

    def __init__(
        self,
        commits: Iterable[Event],
        files: Iterable[str],
        *,
        edits: Iterable[Event] = (),
        lines: tuple[int, int] | None = None,
        landed: Iterable[str] = (),
    ) -> None:
        self.commits = list(commits)
        self.files = list(files)
        self.edits = list(edits)
        self.lines = lines
        self.landed = list(landed)


class Section:
    """A part of `why` or a summary: `items` go under `key` in the JSON, `lines` under `title`."""

    def __init__(self, key: str, title: str, items: Sequence[object], lines: Iterable[str]) -> None:
        self.key = key
        self.title = title
        self.items = list(items)
        self.lines = list(lines)
