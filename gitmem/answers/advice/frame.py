"""Advice as text: one quoted record a line, between two markers, within a budget."""

from collections import deque
from collections.abc import Sequence

from gitmem.answers import quoting
from gitmem.base import times, tokens
from gitmem.capture.agents import OFFER_END, OFFER_START
from gitmem.contract.authorship import person_name, recording_agent
from gitmem.contract.plugin_types import Advice, Moment

_LEADS = {
    "start": "On record here:",
    "prompt": "On record, and close to the words of this prompt:",
    "error": "On record about this error:",
    "edit": "On record about the file of this edit:",
}
_REFUSED = "This first edit was not made, as these records cover its file. A second try goes ahead."
_BRIEF, _FULL = 80, 250  # the most tokens that one record's words take, at a start and otherwise
_LEAST = 12


def pack(
    moment: Moment,
    sources: list[list[Advice]],
    budget: int,
    *,
    deny: bool,
    recap: Sequence[str] = (),
) -> tuple[str, list[Advice]]:
    """The text, and the advice in it. The source that has had the least room goes next."""
    if not (total := sum(map(len, sources))):
        return "\n".join([OFFER_START, *recap, OFFER_END]) if recap else "", []
    head = [OFFER_START, *recap, _REFUSED if deny else _LEADS[moment.name]]
    room = budget - tokens.estimate("\n".join([*head, _foot(total), OFFER_END]))
    share = room // min(total, 4) // 2
    most = max(_LEAST, min(_BRIEF if moment.name == "start" else _FULL, share))
    waiting = {index: deque(source) for index, source in enumerate(sources) if source}
    spent = dict.fromkeys(waiting, 0)
    taken: dict[int, list[tuple[Advice, str]]] = {index: [] for index in waiting}
    while waiting:
        index = min(waiting, key=spent.__getitem__)
        line = _line(advice := waiting[index].popleft(), most)
        if fits := (cost := tokens.estimate(line + "\n")) <= room:
            taken[index].append((advice, line))
            spent[index] += cost
            room -= cost
        if not (fits and waiting[index]):
            del waiting[index]
    shown = [item for items in taken.values() for item in items]
    lines = [*head, *(line for _, line in shown), _foot(total - len(shown)), OFFER_END]
    return "\n".join(lines), [advice for advice, _ in shown]


def _foot(left_out: int) -> str:
    more = f"{left_out} more did not fit. " if left_out else ""
    return f"{more}`git mem show ID` prints a record whole."


def _line(advice: Advice, most: int) -> str:
    event = advice.event
    id = event.commit[:12] if event.kind == "commit" and event.commit else event.id
    agent = event.data.get("agent") if event.kind == "reply" else recording_agent(event)
    author = agent if isinstance(agent, str) else person_name(event.author)
    by = quoting.plain(author, 10) or "an unknown author"
    words = " — ".join(part for part in (event.title, event.text) if part.strip())
    note = f" ({quoting.plain(advice.note, most)})" if advice.note else ""
    about = f"{event.kind} {quoting.plain(id, 16)}, {times.age(event.time)}, by {by}"
    return f"- {about}: “{quoting.plain(words, most)}”{note}"
