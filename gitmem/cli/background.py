"""What git's hooks start: the worker, and the hook that runs before a push. Neither may fail."""

import gc
import warnings

from gitmem import trouble
from gitmem.capture.worker import work
from gitmem.git.repo import Repo
from gitmem.store import Store


def worker(arguments: list[str]) -> None:
    git_dir = arguments[0]
    repo = Repo.of_git_dir(git_dir)
    quieten(repo.store, "worker")

    def catch_up() -> None:
        from gitmem.memory import Memory

        gc.enable()
        with Memory(repo, repo.root or git_dir, None) as memory:
            memory.search("", limit=1)  # which also warms the caches that the next search reads

    work(repo.store, catch_up)


def hook(arguments: list[str]) -> None:
    from gitmem.capture.worker import ring

    ring(Repo.find())


def quieten(store: Store, where: str) -> None:
    """Keep warnings for `doctor`, since there is nobody to show them to."""
    warnings.showwarning = lambda message, *_: trouble.record(store, where, str(message))
