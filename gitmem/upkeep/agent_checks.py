"""What `doctor` says about the agents that `init` wired up."""

import contextlib
from collections.abc import Iterator

from gitmem.base import times
from gitmem.base.errors import GitmemError
from gitmem.capture.agents import adapters, heard, probe, unheard, wiring
from gitmem.capture.agents.wiring import setup
from gitmem.capture.agents.wiring.files import File
from gitmem.contract.agents import Manifest
from gitmem.git.repo import Repo
from gitmem.upkeep.finding import Finding
from gitmem.upkeep.hook_checks import interpreter_causes

_CHECK = "agents"


def check_agents(repo: Repo) -> Iterator[Finding]:
    root = repo.root or ""
    for agent, record in setup.installations(repo).get(root, {}).items():
        python = str(record.get("python"))
        try:
            about = setup.manifest(repo, agent)
            title, files = about["title"], setup.files(repo, agent, root, python)
        except GitmemError as error:
            yield Finding(_CHECK, "problem", str(error), "Mend or reinstall the agent's plugin.")
            continue
        if plugin := setup.disabled_by(repo, agent):
            yield Finding(_CHECK, "note", f"{title} is off, since plugins.disabled lists {plugin}")
            continue
        obstacles = [obstacle for file in files for obstacle in _obstacles(file)]
        causes = [*interpreter_causes(python), *_causes(files)]
        if old := record.get("moved_from"):
            causes = [f"its wiring is stale: it was made for {old}, before a move or a copy"]
        for cause, remedy in obstacles:
            yield Finding(_CHECK, "problem", f"{title}: {cause}", remedy)
        if not (causes or obstacles):
            failure = probe.cause(repo, agent, about, files, python)
            causes = [failure] if failure else []
        for cause in causes:
            yield Finding(
                _CHECK, "problem", f"{title}: {cause}", f"Run `git mem init --agent {agent}`."
            )
        if not (causes or obstacles):
            yield from _whether_heard(repo, agent, about)


def _whether_heard(repo: Repo, agent: str, about: Manifest) -> Iterator[Finding]:
    """Hooks that work may still never be run, as in a folder that the agent does not trust."""
    title, last = about["title"], heard.last(repo.store, agent)
    when = f"it was last heard {_age(last)}" if last else "it has not been heard yet"
    missed = unheard.after(repo, adapters.load(repo.store, agent), last or 0)
    if not missed:
        yield Finding(_CHECK, "ok", f"{title} is set up, and its hooks answer; {when}")
        return
    since_init = missed > wiring.changed(repo.store)
    yield Finding(
        _CHECK,
        "problem" if since_init else "note",
        f"{title} is set up, and its hooks answer; {when}, "
        f"but its transcripts have newer work, from {_age(missed)}",
        f"{about['approve']} `git mem import --agent {agent}` takes in what was missed.",
    )


def _age(millis: int) -> str:
    return times.age(times.to_iso(millis))


def _obstacles(file: File) -> list[tuple[str, str]]:
    """What is the user's to mend, since `init` leaves it as it is; each with what to do."""
    try:
        text = file.read()
        file.is_wired(text)
        keys = [] if text is None else file.switched_off(text)
    except (OSError, ValueError) as error:
        return [(f"{file.path} cannot be read, since {error}", "Mend that file by hand.")]
    return [(f"{key} in {file.path} turns its hooks off", "Remove that setting.") for key in keys]


def _causes(files: list[File]) -> list[str]:
    """What `init` mends."""
    gone, causes = [], []
    for file in files:
        with contextlib.suppress(OSError, ValueError):  # an obstacle
            if (text := file.read()) is None:
                gone.append(file.path)
            elif not file.is_wired(text):
                state = "out of date, or was changed" if file.holds_ours(text) else "missing"
                causes.append(f"gitmem's part of {file.path} is {state}")
    if gone:
        causes.insert(0, f"{', '.join(gone)} {'are' if gone[1:] else 'is'} gone")
    return causes
