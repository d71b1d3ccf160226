"""The background process that hooks start: it catches up, and exits."""

import gc

from gitmem.capture.worker import detach, work
from gitmem.git.repo import Repo
from gitmem.log import error_log


def main(arguments: list[str]) -> None:
    detach()
    # Loading comes before any write, so that `rm -rf` just after a commit has a head start.
    from gitmem.answers.advice import preparing
    from gitmem.memory import Memory
    from gitmem.search.warm import warm_caches
    from gitmem.team import auto
    from gitmem.upkeep.expiry import expire
    from gitmem.workspace import changes
    from gitmem.workspace.workspace import Workspace

    repo = Repo.of_git_dir(arguments[0])
    if not repo.is_whole():
        return
    repo.may_make_store = False  # one that is deleted from now on must stay deleted
    error_log.keep_warnings(repo.store, "worker")

    def catch_up() -> None:
        gc.enable()
        with Memory(workspace := Workspace(repo)):
            workspace.catch_up()
            preparing.prepare(workspace)
            warm_caches(workspace)
            auto.run(workspace)
            expire(workspace)
            changes.fill_in_background(workspace)

    work(repo.store, catch_up)
