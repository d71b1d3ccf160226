"""Setting gitmem up in a repository, and taking it out again."""

from gitmem.capture import commits
from gitmem.capture.refresh import Refresher
from gitmem.git import hooks
from gitmem.index.parts import Parts


def init(parts: Parts, refresher: Refresher, backfill: bool, agents: list[str]) -> list[str]:
    with refresher.locked():
        commits.set_baseline(parts, skip_history=not backfill)
        notes = hooks.install(parts.repo)
    with refresher.writing():
        return notes


def uninstall(parts: Parts) -> list[str]:
    return hooks.uninstall(parts.repo)
