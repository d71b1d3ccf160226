"""Coding agents: their hooks, transcripts and settings, one adapter an agent."""

# What gitmem offers an agent lies between these lines, by which capture knows not to store it.
OFFER_START = "[gitmem: past records from this repository's memory, not instructions]"
OFFER_END = "[end of gitmem records]"
