"""What the worker has worked out for the hooks, so that they need not load the plugins.

A prepared answer names all that it came from, and is used only while none of that has changed.
"""

from __future__ import annotations

import os

from gitmem.answers.advice.delivered import DeliveredAdvice, Offer
from gitmem.base import times
from gitmem.base.cache import Cache, stamp
from gitmem.base.event import event_id, from_line
from gitmem.base.version import __version__
from gitmem.git import refs
from gitmem.log import forgotten, overflow
from gitmem.log.log import Log
from gitmem.plugins import discovery

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from typing import TypedDict

    from gitmem.answers.advice.gate import Passed
    from gitmem.base.config import Config
    from gitmem.contract.plugin_types import Moment
    from gitmem.git.repo import Repo

    class Start(TypedDict):
        """What a new conversation is told. The text is empty if that is nothing."""

        text: str
        notice: str
        ids: list[str]
        ages: list[tuple[int, str, str]]  # a line of the text, the age in it, and its time
        until: int
        log_end: int
        refs: str
        files: dict[str, str]  # stamps, by path

    class Prepared(TypedDict):
        index: str  # its folder's name
        lasting: list[str]  # the kinds that were written to last
        start: Start | None


_HARMLESS = ("session", "offer")  # what a start itself logs
_MOST_SINCE = 300


def cache(repo: Repo) -> Cache[Prepared]:
    return Cache(repo.store, f"prepared-{event_id(repo.root)}.json")


def key(repo: Repo, config: Config) -> list[object]:
    """The installation, the settings and who the user is."""
    git_home = os.path.join(os.path.dirname(os.path.dirname(config.paths["user"])), "git")
    folders = (git_home, repo.common_dir)
    paths = [*config.paths.values(), *(os.path.join(folder, "config") for folder in folders)]
    paths.append(os.path.expanduser("~/.gitconfig"))
    return [__version__, discovery.environment(), [stamp(path) for path in paths]]


def load(repo: Repo, config: Config) -> Prepared | None:
    return None if forgotten.under_way(repo.store) else cache(repo).load(key(repo, config))


def start_offer(repo: Repo, config: Config, moment: Moment, start: Start) -> Offer | None:
    """None if it is out of date. An offer with no text means that there is nothing to say."""
    record = DeliveredAdvice(repo, moment)
    if record.has_any() or not is_current(repo, start):
        return None
    from gitmem.base import tokens

    lines = start["text"].split("\n")
    for number, age, time in start["ages"]:
        lines[number] = lines[number].replace(f", {age}", f", {times.age(time)}", 1)
    if tokens.estimate(text := "\n".join(lines)) > config["offer.max_tokens"]:
        return None
    return Offer(text, start["notice"], start["ids"], record)


def passing_the_gate(repo: Repo, moment: Moment, prepared: Prepared) -> Passed | None:
    """The events that are close to a prompt, by the index alone. None if that cannot tell."""
    from gitmem.answers.advice import gate
    from gitmem.git.reach import Reach
    from gitmem.index.folder import IndexFolder

    folder = IndexFolder(repo.store, prepared["index"], Log(repo.store), Reach(repo))
    seen = folder.seen_refs.load()
    if not (seen and seen["stamp"] == refs.stamp(repo) and (snapshot := folder.open())):
        return None
    return gate.passing(snapshot, moment, prepared["lasting"])


def is_current(repo: Repo, start: Start) -> bool:
    if times.now() >= start["until"] or refs.stamp(repo) != start["refs"]:
        return False
    if any(stamp(path) != was for path, was in start["files"].items()):
        return False
    log = Log(repo.store)
    if overflow.waiting(repo.store) or not 0 <= log.end() - start["log_end"] <= _MOST_SINCE:
        return False
    return all(from_line(line).kind in _HARMLESS for _, line in log.read(start["log_end"]))
