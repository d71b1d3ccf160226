"""The program's entry. Hooks and the worker branch off here, before anything else is imported."""

import gc
import sys


def run() -> None:
    gc.disable()  # start-up makes no garbage worth looking for; `dispatch` turns it on again
    arguments = sys.argv[1:]
    if arguments[:1] in (["worker"], ["hook"]) and len(arguments) > 1:
        from gitmem.cli import background

        (background.worker if arguments[0] == "worker" else background.hook)(arguments[1:])
        sys.exit(0)
    from gitmem.cli.dispatch import main

    status = main(arguments)
    gc.freeze()  # and exiting need not look through every module
    sys.exit(status)
