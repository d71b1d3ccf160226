"""All the decisions that one commit holds."""

from gitmem import Event, Memory
from gitmem_decisions import inferred, messages, records


def decisions(commit: Event, memory: Memory) -> list[Event]:
    stated = [*messages.decisions(commit), *records.decisions(commit, memory)]
    return stated or inferred.decisions(commit)
