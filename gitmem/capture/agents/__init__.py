"""Coding agents: their hooks, transcripts and settings, one adapter an agent."""
