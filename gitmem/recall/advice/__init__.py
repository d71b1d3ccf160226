"""Offering memory back to an agent, at a moment of its work."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from gitmem import times
from gitmem.capture.agents.tally import Tally
from gitmem.capture.refresh import SEEN
from gitmem.event import Event
from gitmem.git import refs
from gitmem.index.parts import Parts
from gitmem.index.snapshot import Snapshot
from gitmem.offers import Advice, Moment
from gitmem.recall.advice import frame
from gitmem.recall.advice.told import Told

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.memory import Memory

_MOST_FROM_A_SOURCE = 100


class Offer:
    """What to tell the agent. With `deny`, it is the reason for refusing the edit."""

    def __init__(self, text: str, deny: bool, told: Told, ids: list[str]) -> None:
        self.text = text
        self.deny = deny
        self._told, self._ids = told, ids

    def delivered(self) -> None:
        """Call this once the agent has the text. An offer that was cut off is made again."""
        self._told.add(self._ids, denied=self.deny)


def offer(memory: Memory, moment: Moment) -> Offer | None:
    """What the agent should hear now and has not heard yet, within the budget."""
    parts = memory._parts
    if not parts.config[f"offer.{moment.name}"]:
        return None
    tally, moments = Tally(parts.repo.store, moment.session), [moment]
    if moment.name == "prompt" and (missed := tally.take_start()) is not None:
        moment = Moment("start", moment.session, text=missed)  # it had no index, or no time
        moments.append(moment)
    with memory._refresher.current() as snapshot:
        told = Told(parts, snapshot, moment)
        sources: list[list[Advice]] = []
        for now in moments:
            sources += [*_from_plugins(parts, now), *_from_core(parts, snapshot, now)]
        sources = _news(sources, told.ids()) if any(sources) else []
    deny = moment.name == "edit" and parts.config["guard.deny"]
    text, shown = frame.pack(moment, sources, parts.config["offer.max_tokens"], deny=deny)
    if moment.name == "start":
        tally.take_start()
    else:
        _ring_if_behind(parts)
    if not shown:
        return None
    if moment.name == "edit":  # or what did not fit would refuse the second try too
        shown = [advice for source in sources for advice in source]
    return Offer(text, deny, told, [advice.event.id for advice in shown])


def _ring_if_behind(parts: Parts) -> None:
    """A fetch or a commit with hooks skipped starts no worker, and the next offer needs one."""
    seen = parts.repo.store.read_derived(parts.folder, SEEN).get("stamp")
    if refs.stamp(parts.repo) not in ("", seen):
        from gitmem.capture.worker import ring

        ring(parts.repo)


def _from_plugins(parts: Parts, moment: Moment) -> list[list[Advice]]:
    return parts.plugins.each("gitmem_advise", _checked, moment=moment, memory=parts.memory)


def _checked(answer: Iterable[object]) -> list[Advice]:
    """Raises for a plugin's mistake, so that it is blamed and the others still speak."""
    from gitmem.log.intake import check

    items = []
    for item in islice(answer, _MOST_FROM_A_SOURCE):
        if not (isinstance(item, Advice) and isinstance(item.event, Event) and item.event.id):
            raise TypeError(f"it gave {item!r}, which is not an Advice on a recorded event")
        check(item.event)
        times.from_iso(item.event.time)
        items.append(Advice(item.event, str(item.note)))
    return items


def _from_core(parts: Parts, snapshot: Snapshot, moment: Moment) -> list[list[Advice]]:
    if moment.name == "start":
        from gitmem.recall.advice import start

        return [start.lessons(parts, snapshot), start.latest_work(parts, snapshot, moment)]
    if moment.name == "prompt":
        from gitmem.recall.advice import relevant

        return [relevant.to_prompt(parts, snapshot, moment)]
    return []


def _news(sources: list[list[Advice]], known: set[str]) -> list[list[Advice]]:
    """The sources without what the agent knows, and with each event in the first that has it."""
    fresh: list[list[Advice]] = []
    for source in sources:
        fresh.append([])
        for advice in source:
            if advice.event.id not in known:
                known.add(advice.event.id)
                fresh[-1].append(advice)
    return fresh
