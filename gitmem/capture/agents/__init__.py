"""Coding agents: their hooks, transcripts and settings, one adapter an agent.

An adapter is a module that turns its agent's words into plain dicts, and back. docs/agents.md
describes them. All that is stored, withheld or counted is decided here, alike for every agent.
"""

# What gitmem offers an agent lies between these lines, by which capture knows not to store it.
OFFER_START = "[gitmem: past records from this repository's memory, not instructions]"
OFFER_END = "[end of gitmem records]"
