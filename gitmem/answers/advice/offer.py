"""Offering memory back to an agent, at a moment of its work."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from gitmem.answers.advice import frame, resuming
from gitmem.answers.advice.delivered import DeliveredAdvice, Offer
from gitmem.answers.advice.resuming import Recap
from gitmem.answers.advice.vetting import vetted
from gitmem.answers.conversations.reader import Reader
from gitmem.base import times, tokens
from gitmem.base.event import Event
from gitmem.base.lean_typing import NamedTuple
from gitmem.capture.agents.session_state import SessionState
from gitmem.contract.plugin_types import Advice, Moment
from gitmem.plugins.manager import Plugins
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.answers.advice.gate import Passed

_MOST_FROM_A_SOURCE = 100


class Draft(NamedTuple):
    """An offer, and the times of the ages in its text, by the number of their line."""

    offer: Offer
    times: dict[int, str]


def offer(workspace: Workspace, moment: Moment, passed: Passed | None = None) -> Offer | None:
    """What the agent should hear now and has not heard yet, within the budget."""
    found = draft(workspace, moment, passed)
    return found.offer if found else None


def draft(workspace: Workspace, moment: Moment, passed: Passed | None = None) -> Draft | None:
    if not workspace.config[f"offer.{moment.name}"]:
        return None
    state, moments = SessionState(workspace.repo.store, moment.session), [moment]
    if moment.name == "prompt" and (missed := state.retry_start()) is not None:
        moment = Moment("start", moment.session, text=missed)  # it had no index, or no time
        moments.append(moment)
    with workspace.current() as snapshot:
        delivered = DeliveredAdvice(workspace.repo, moment, snapshot)
        reader, budget = Reader(workspace, snapshot), workspace.config["offer.max_tokens"]
        recap = _recap(reader, moments, delivered, budget)
        sources: list[list[Advice]] = []
        for now in moments:
            from_plugins = _from_plugins(workspace.plugins, now)
            advised = {advice.event.kind for source in from_plugins for advice in source}
            sources += [*from_plugins, *_built_in(reader, now, advised, passed)]
        sources = [vetted(workspace, snapshot, source) for source in sources]
        sources = _news(sources, delivered.ids()) if any(sources) else []
    deny = moment.name == "edit" and moment.text != "written" and workspace.config["guard.deny"]
    text, shown = frame.pack(moment, sources, budget, deny=deny, recap=recap.lines if recap else ())
    if moment.name == "start":
        state.clear_start()
    elif workspace.refs_have_moved():  # a fetch, or a commit with hooks skipped, starts no worker
        from gitmem.capture.worker import wake_worker

        wake_worker(workspace.repo)
    if not (shown or recap):
        return None
    first = 2 + (len(recap.lines) if recap else 0)  # after the marker, the recap and the lead
    ages = {line: advice.event.time for line, advice in enumerate(shown, first)}
    if recap:
        ages[1] = recap.time
    if moment.name == "edit":  # or what did not fit would refuse the second try too
        shown = [advice for source in sources for advice in source]
    ids = [advice.event.id for advice in shown] + (recap.ids if recap else [])
    resumes = recap.session if recap and recap.is_brief else None
    return Draft(Offer(text, _notice(shown, recap), ids, delivered, deny, resumes), ages)


def has_advice_on(workspace: Workspace, path: str) -> bool:
    """Whether any conversation could be told something before it edits this file."""
    with workspace.current():
        said = _from_plugins(workspace.plugins, Moment("edit", "", files=[path]))
    return any(said) or bool(workspace.plugins.failures)


def _recap(
    reader: Reader, moments: list[Moment], delivered: DeliveredAdvice, budget: int
) -> Recap | None:
    """It takes at most two thirds of the budget, which leaves room for the records."""
    room = budget * 2 // 3
    for moment in moments:  # the prompt first, as its brief says all that a start's lines would
        if found := resuming.recap(reader, moment, room):
            is_news = found.is_brief or not delivered.ids().intersection(found.ids)
            return found if is_news and tokens.estimate("\n".join(found.lines)) <= room else None
    return None


def _notice(shown: list[Advice], recap: Recap | None) -> str:
    told = []
    if recap:
        told.append("where the work stopped" if recap.is_brief else "unfinished work")
    if shown:
        kinds = ", ".join(list(dict.fromkeys(advice.event.kind for advice in shown))[:4])
        told.append(f"{len(shown)} {'record' if len(shown) == 1 else 'records'} ({kinds})")
    more = "git mem resume" if recap else "git mem search kind:offer"
    return f"gitmem told the agent of {' and '.join(told)}; see `{more}`"


def _from_plugins(plugins: Plugins, moment: Moment) -> list[list[Advice]]:
    return plugins.each("gitmem_advise", _checked, moment=moment)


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


def _built_in(
    reader: Reader, moment: Moment, advised: set[str], passed: Passed | None
) -> list[list[Advice]]:
    workspace, snapshot = reader.workspace, reader.snapshot
    if moment.name == "start":
        from gitmem.answers.advice import start

        return [
            start.from_core(workspace, snapshot, advised),
            start.latest_work(workspace.repo, snapshot),
        ]
    if moment.name == "prompt":
        from gitmem.answers.advice import relevant

        return [relevant.to_prompt(reader, moment, passed)]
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
