"""Running one command, and turning every way that it can fail into a message and a status."""

from __future__ import annotations

import gc
import os
import sys
import warnings
from functools import lru_cache

from gitmem import __version__
from gitmem.base.errors import GitmemError, UsageError, show_traceback
from gitmem.cli import catalog, plain_query
from gitmem.contract.plugin_types import Command, Reply
from gitmem.display import terminal
from gitmem.git.repo import Repo
from gitmem.memory import Memory
from gitmem.operations.opening import opened

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from typing import TextIO


def main(arguments: list[str]) -> int:
    warnings.showwarning = _show_warning
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except GitmemError as error:
        terminal.say("error", str(error))
        if isinstance(error, UsageError):
            return 2
        _report_damaged_index()
        return 1
    except OSError as error:
        path = error.filename
        where = f": {os.fsdecode(path)}" if isinstance(path, str | bytes) else ""
        terminal.say("error", f"{error.strerror or error}{where}")
        return 1
    except SystemExit:
        raise
    except BaseException as error:  # a panic in tantivy is no Exception
        if os.environ.get("GITMEM_DEBUG"):
            raise
        terminal.say("error", f"unexpected {type(error).__name__}: {error}")
        if not _report_damaged_index():
            hint = "`git mem doctor --fix` may mend it; GITMEM_DEBUG=1 shows the details"
            terminal.say("hint", hint)
        return 1


def _report_damaged_index() -> bool:
    """Say so if it is damaged, since that can show as any failure at all."""
    from gitmem.index import checksums

    try:
        damaged = bool(checksums.damaged(Repo.find(None).store))
    except (GitmemError, OSError):
        return False
    if damaged:
        terminal.say("hint", "the index is damaged; `git mem index` builds it again from the log")
    return damaged


def _dispatch(arguments: list[str]) -> int:
    name, *rest = arguments or ["help"]
    if name in ("--version", "version"):
        terminal.write(f"git-mem {__version__}\n")
        return 0
    name = "help" if name in ("-h", "--help") else name
    command = catalog.find(name)
    if (args := plain_query.parse(command, rest)) is None:
        from gitmem.cli import parsing

        args = parsing.parse(command, rest)
    gc.freeze()
    gc.enable()
    if isinstance(command, Command):
        with opened() as (memory, _):
            reply = _run_plugin_command(command, memory, args)
    elif command.standalone:
        reply = command.standalone(args)
    else:
        with opened() as (memory, _):
            reply = command.run(memory, args)
    if getattr(args, "json", False) and reply.data is not None:
        terminal.write_json(reply.data)
    elif reply.text:
        terminal.page(reply.text)
    for hint in reply.hints:
        terminal.say("hint", hint)
    return reply.status


def _run_plugin_command(command: Command, memory: Memory, args: Namespace) -> Reply:
    """A failure names the plugin, so that it is not taken for a fault of gitmem's."""
    try:
        reply = command.run(memory, args)
        return Reply(reply.data, str(reply.text), status=reply.status, hints=reply.hints)
    except (GitmemError, OSError):
        raise
    except Exception as error:
        show_traceback(error)
        source = f"the command {command.name} from {command.run.__module__}"
        raise GitmemError(f"{source} failed: {type(error).__name__}: {error}") from error


def _show_warning(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    file: TextIO | None = None,
    line: str | None = None,
) -> None:
    _warn_once(str(message))


@lru_cache(256)
def _warn_once(message: str) -> None:
    terminal.say("warning", message)
