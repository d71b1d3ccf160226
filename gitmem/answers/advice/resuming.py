"""When an agent is told, unasked, where the user's own work stopped."""

from __future__ import annotations

from gitmem.answers.conversations import prompts
from gitmem.answers.conversations.reader import TURNS, Reader
from gitmem.base.lean_typing import NamedTuple
from gitmem.contract.plugin_types import Moment

_FRAME = 25  # tokens of an offer's first and last line


class Recap(NamedTuple):
    """Lines about one conversation, and the events that they quote."""

    lines: list[str]
    session: str
    ids: list[str]
    is_brief: bool
    time: str  # of the conversation's last turn


def recap(reader: Reader, moment: Moment, budget: int) -> Recap | None:
    """The brief after a compaction or an opening "continue"; at a start, unfinished work."""
    compacted = moment.name == "start" and moment.text == "compact"
    continuing = moment.name == "prompt" and _opens_with_continue(reader, moment)
    if not (moment.name == "start" or continuing) or not reader.has_any(TURNS):
        return None
    from gitmem.answers.conversations import brief
    from gitmem.answers.conversations.progress import Progress, last_work

    progress: Progress | None
    if compacted:
        progress = Progress(reader, moment.session)
        if not (progress.prompts and reader.is_own(progress.prompts[-1])):
            return None
    elif not continuing and reader.events(moment.session, "reply", 1):
        return None  # the client has reopened a conversation, which the agent can read itself
    else:
        progress = last_work(reader, reader.workspace.repo.head()[1], [moment.session])
    if not progress:
        return None
    if compacted or continuing:
        lines = brief.brief(reader.snapshot, progress, min(budget, brief.MAX_TOKENS - _FRAME))
    elif progress.is_unfinished():
        lines = brief.unfinished(progress, budget)
    else:
        return None
    last = progress.last_turn
    ids = [event.id for event in (progress.tasks or progress.prompts or progress.edits)[-1:]]
    return Recap(lines, progress.session, ids, compacted or continuing, last.time if last else "")


def _opens_with_continue(reader: Reader, moment: Moment) -> bool:
    if not prompts.says_continue(moment.text):
        return False
    said = reader.events(moment.session, "prompt", 5)
    return sum(not prompts.is_manners(prompt.text) for prompt in said) <= 1
