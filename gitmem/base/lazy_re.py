"""`re`, loaded when it is first used. Most hooks never use it."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name.startswith("__"):  # the import system asks for `__path__`
            raise AttributeError(name)
        import re

        globals()[name] = getattr(re, name)
        return globals()[name]
