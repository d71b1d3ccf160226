"""Finding operations by their modules' names, so that no list of them is kept."""

from __future__ import annotations

import importlib
import os
from keyword import iskeyword

from gitmem.operations import builtin
from gitmem.operations.declaration import Operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.operations.declaration import FrontEnd

# The names of the first release. Any later one goes to a plugin that has it too, since the plugin
# may have had it first. So nothing is ever added here.
_RESERVED = {
    "cli": "completion config confirm context core distill doctor embed export forget help history "
    "import index init mcp note plugins search serve show stats summary sync uninstall verify why",
    "mcp": "confirm context core history note search show summary why",
    "http": "activity context core history search show stats summary why",
}


def is_reserved(name: str, front_end: FrontEnd) -> bool:
    return name in _RESERVED[front_end].split()


def find(name: str, front_end: FrontEnd, package: str = builtin.__name__) -> Operation | None:
    """Imports only the module of that name."""
    if name not in _names(package):
        return None
    module = name + "_" if iskeyword(name) else name
    operation: Operation = importlib.import_module(f"{package}.{module}").OPERATION
    return operation if front_end in operation.front_ends else None


def offered(front_end: FrontEnd, package: str = builtin.__name__) -> list[Operation]:
    found = (find(name, front_end, package) for name in sorted(_names(package)))
    return [operation for operation in found if operation]


def _names(package: str) -> set[str]:
    files = (
        file for folder in importlib.import_module(package).__path__ for file in os.listdir(folder)
    )
    modules = (file for file in files if file.endswith(".py") and file[0].isalpha())
    return {module.removesuffix(".py").removesuffix("_") for module in modules}
