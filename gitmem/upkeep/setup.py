"""Setting gitmem up in a repository, and taking it out again."""

import os
import shutil

from gitmem.capture import commits
from gitmem.capture.agents import adapters
from gitmem.capture.agents.wiring import setup as wiring
from gitmem.capture.refresh import Refresher
from gitmem.errors import GitmemError
from gitmem.git import hooks
from gitmem.index.parts import Parts
from gitmem.recall import outcome
from gitmem.team import auto


def init(parts: Parts, refresher: Refresher, backfill: bool, agents: list[str]) -> list[str]:
    repo = parts.repo
    agents = list(dict.fromkeys(agent.strip().lower() for agent in agents))
    for agent in agents:  # a wrong name changes nothing
        adapters.load(repo.store, agent)
    failures = []
    with refresher.locked():
        commits.set_baseline(parts, skip_history=not backfill)
        notes = hooks.install(repo)
        for agent in agents:
            try:
                notes += wiring.install(repo, agent)
            except GitmemError as error:
                failures.append(str(error))
    with refresher.current() as snapshot:
        outcome.warm(parts, snapshot)
    if failures:
        raise GitmemError("\n".join([*failures, *notes]))
    if not agents and (seen := wiring.unwired_signs(repo)):
        titles = ", ".join(wiring.manifest(repo, agent)["title"] for agent in seen)
        options = " ".join(f"--agent {agent}" for agent in seen)
        notes.append(
            f"There are signs of {titles}. To remember that work: `git mem init {options}`."
        )
    return notes + auto.look(parts)


def uninstall(parts: Parts) -> list[str]:
    repo = parts.repo
    had_store = os.path.isdir(repo.store.root)
    repo.make_store()  # for its locks: the hooks outlive a store that was deleted
    try:
        return [*hooks.uninstall(repo), *wiring.uninstall(repo)]
    finally:
        if not had_store:
            shutil.rmtree(repo.store.root)
