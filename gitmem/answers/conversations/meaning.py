"""The events on either side of a prompt: what it answered, and what answered it."""

from __future__ import annotations

from collections.abc import Iterable

from gitmem.answers.conversations import prompts
from gitmem.answers.conversations.reader import is_request, of_session
from gitmem.base.event import Event
from gitmem.base.lean_typing import NamedTuple
from gitmem.contract import fields
from gitmem.index.snapshot import Snapshot
from gitmem.vql.conditions import Match

_SUBSTANTIAL = 80  # characters of a reply
_TURNS_BACK = 5
_LAST_REPLIES = 4


class _Turn(NamedTuple):
    """A prompt, and the lines of the log that hold what the agent said before the next."""

    prompt: int | None
    said: list[int]


def context_of(snapshot: Snapshot, prompt: Event) -> list[Event]:
    """For a prompt that agrees or picks: the proposal and plan behind it, oldest first."""
    if prompt.kind != "prompt":
        return []
    if not ("answers" in prompt.data or prompts.refers_back(prompt.text)):
        return []
    earlier, own = _turns_to(snapshot, prompt)
    found: list[Event] = []
    for turn in earlier[::-1][:_TURNS_BACK]:
        said = list(snapshot.events(turn.said))
        asked = None if turn.prompt is None else snapshot.event(turn.prompt)
        if not found:
            found = [event for event in said if event.kind == "contract"][-1:]
            found += _closing(said)
        if found and not prompts.says_continue(prompt.text):
            break
        if asked and is_request(asked):  # which is what was to be continued
            found.insert(0, asked)
            break
    # Some agents report an accepted plan just after the prompt that accepts it.
    following = snapshot.events(own.said[:1] if own else [])
    return found + [event for event in following if event.kind == "contract"]


def with_context(snapshot: Snapshot, events: Iterable[Event]) -> list[Event]:
    """The events, with what gives each prompt its meaning just before it."""
    listed = (each for event in events for each in (*context_of(snapshot, event), event))
    return list(dict.fromkeys(listed))


def answer_to(snapshot: Snapshot, prompt: Event) -> Event | None:
    """The reply that ended the prompt's turn."""
    _, own = _turns_to(snapshot, prompt)
    return last_substantial(list(snapshot.events(own.said[-_LAST_REPLIES:]))) if own else None


def is_substantial(reply: Event) -> bool:
    return len(reply.text) >= _SUBSTANTIAL


def last_substantial(events: list[Event]) -> Event | None:
    replies = [event for event in events if event.kind == "reply"]
    long = [reply for reply in replies[-_LAST_REPLIES:] if is_substantial(reply)]
    return (long or replies)[-1] if replies else None


def _closing(said: list[Event]) -> list[Event]:
    """The last reply, and the one before if the last is only a short question about it."""
    replies = [event for event in said if event.kind == "reply"]
    return list(dict.fromkeys(filter(None, [last_substantial(replies), *replies[-1:]])))


def _turns_to(snapshot: Snapshot, prompt: Event) -> tuple[list[_Turn], _Turn | None]:
    """The turns before a prompt, and its own."""
    if not prompt.session:
        return [], None
    session = of_session(prompt.session)
    asked = set(snapshot.lines(snapshot.query(session & Match(fields.KIND, "prompt"))))
    own = snapshot.lines(snapshot.query(Match(fields.ID, prompt.id)))
    spoken = snapshot.query(session & Match(fields.KIND, "prompt", "reply", "contract"))
    turns = [_Turn(None, [])]  # a transcript may begin with a reply
    for _, seq in snapshot.places(spoken):
        if seq not in asked:
            turns[-1].said.append(seq)
        elif turns[-1].prompt in own:
            break
        else:
            turns.append(_Turn(seq, []))
    return (turns[:-1], turns[-1]) if turns[-1].prompt in own else ([], None)
