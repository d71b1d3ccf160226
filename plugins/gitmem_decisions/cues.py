"""Which turns of a conversation are worth reading closely.

A prompt's hook indexes the last turn, and should not pay for compiling the rules each time.
"""

from gitmem import Event

PLAN_ACCEPTED = "Implement the following plan:"  # how Claude Code hands a plan to a new context
RULE_CUES = ("always", "never", "from now on", "going forward", "let's ", "lets ")

_PICK_CUES = ("chose", "decided", "opted", "went with", "not taken", "declined")


def may_decide(said: Event) -> bool:
    if said.kind == "contract" or "answers" in said.data or said.text.startswith(PLAN_ACCEPTED):
        return True
    lower = said.text.lower()
    cues = _PICK_CUES + RULE_CUES if said.kind == "prompt" else _PICK_CUES
    return any(map(lower.__contains__, cues))
