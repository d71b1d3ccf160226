"""What gitmem tells its user when something is wrong."""

import os
import warnings


class GitmemError(Exception):
    """An expected failure. Its message names the cause; the command line exits 1."""


class UsageError(GitmemError):
    """A wrong call or query. The command line exits 2."""


class GitmemWarning(UserWarning):
    """A problem that did not stop the work."""


def check_range(name: str, value: int | None, least: int, most: int) -> None:
    """Refuse an argument that is given, and is no whole number in this range."""
    if value is not None and not (isinstance(value, int) and least <= value <= most):
        raise UsageError(f"{name} must be from {least} to {most:,}, not {value!r}")


def warn(message: str) -> None:
    warnings.warn(message, GitmemWarning, stacklevel=2)


def show_traceback(error: BaseException) -> None:
    """Of a plugin's or an adapter's failure, for its author: only if GITMEM_DEBUG is set."""
    if os.environ.get("GITMEM_DEBUG"):
        import traceback

        traceback.print_exception(error)
