"""What a server offers, as typed functions of a memory: the form that plugins' tools have."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from inspect import Parameter, Signature, signature
from typing import Annotated, Literal

from pydantic import Field

from gitmem.base.errors import warn
from gitmem.base.event import Event
from gitmem.contract.plugin_types import Filter
from gitmem.memory import Memory
from gitmem.operations import catalog
from gitmem.operations.declaration import Argument, Operation
from gitmem.plugins.manager import Plugins
from gitmem.search import filters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.operations.declaration import FrontEnd

Function = Callable[..., object]


def built_in(server: FrontEnd, plugins: Plugins) -> list[Function]:
    return [_function(operation, server, plugins) for operation in catalog.offered(server)]


def parameters_of(function: Function) -> list[Parameter]:
    """Those after the memory. A plugin may have imported `Memory` and `Event` only for types."""
    found = signature(function, locals={"Memory": Memory, "Event": Event}, eval_str=True)
    return list(found.parameters.values())[1:]


def only_reads(function: Function) -> bool:
    """A plugin says so by setting `read_only` on its function."""
    return getattr(function, "read_only", False) is True


def claim_names(server: FrontEnd, functions: Iterable[Function], taken: set[str]) -> list[Function]:
    """Those of a plugin's functions whose names are free. The names are added to `taken`."""
    kept = []
    for function in functions:
        if function.__name__ in taken or catalog.is_reserved(function.__name__, server):
            warn(f"a plugin's tool {function.__name__} was skipped, as the name is taken")
        else:
            taken.add(function.__name__)
            kept.append(function)
    return kept


def _function(operation: Operation, server: FrontEnd, plugins: Plugins) -> Function:
    arguments = operation.arguments_in(server)

    def call(memory: Memory, **values: object) -> object:
        for argument in arguments:
            value = values.get(argument.name)
            if value is None and argument.setting:
                value = memory.config(argument.setting)
            if argument.type is int and isinstance(value, int):
                values[argument.name] = argument.served[server].clamp(value)
        return operation.answer(server, memory, values)

    own_help = operation.mcp_help if server == "mcp" else ""
    call.__name__ = operation.name
    call.__doc__ = own_help or operation.help[:1].upper() + operation.help[1:] + "."
    if "{filters}" in own_help:
        call.__doc__ = own_help.replace("{filters}", _filters(plugins))
    parameters = [_parameter(argument, server, explained=not own_help) for argument in arguments]
    whole = Signature([Parameter("memory", Parameter.POSITIONAL_ONLY), *parameters])
    vars(call).update(__signature__=whole, read_only=operation.read_only)
    return call


def _parameter(argument: Argument, server: FrontEnd, *, explained: bool) -> Parameter:
    served = argument.served[server]
    default = argument.default if served.default is None else served.default
    annotation: object = argument.type
    if argument.choices:
        annotation = Literal[tuple(argument.choices)]
    elif argument.type is list:
        annotation, default = tuple[str, ...], ()
    elif argument.type is bool and not argument.switches:
        default = bool(default)
    if server == "http" and argument.type is int:
        annotation = Annotated[annotation, Field(ge=served.least, le=served.most)]
    if argument.required and default is None:
        default = Parameter.empty
    elif default is None:
        annotation = annotation | None  # type: ignore[operator]
    if explained:
        annotation = Annotated[annotation, Field(description=argument.help)]
    return Parameter(argument.name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _filters(plugins: Plugins) -> str:
    """The names of the built-in filters, and the plugins' with their help."""
    offered = list(plugins.collect("gitmem_filters", Filter))
    added = [f"{each.name}: ({each.help})" for each in offered]
    return " ".join([*(f"{name}:" for name in filters.built_in(offered)), *added])
