"""The arguments of a query that has no flags. Loading argparse would take a tenth of a search."""

from __future__ import annotations

from types import SimpleNamespace

from gitmem.base.lean_typing import cast
from gitmem.contract.plugin_types import Command
from gitmem.operations.declaration import Argument, Operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace


def parse(command: Operation | Command, words: list[str]) -> Namespace | None:
    """What `parsing.parse` would give, or None if this is for it to parse."""
    if not (isinstance(command, Operation) and command.takes_query and command.takes_json):
        return None
    arguments = command.arguments_in("cli")
    query, *others = (each for each in arguments if each.cli[:1] not in "-")
    if others or not query.cli.endswith("...") or not words or any(w[:1] == "-" for w in words):
        return None
    values = {each.name: _default(each) for each in arguments}
    values[query.name] = words if query.type is list else " ".join(words)
    return cast("Namespace", SimpleNamespace(**values, json=False))


def _default(argument: Argument) -> object:
    if argument.type is bool and argument.cli:
        return bool(argument.default)
    return [] if argument.type is list else argument.default
