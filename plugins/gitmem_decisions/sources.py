"""All the decisions that one commit holds."""

from gitmem import Event, Memory
from gitmem_decisions import messages


def decisions(commit: Event, memory: Memory) -> list[Event]:
    return list(messages.decisions(commit))
