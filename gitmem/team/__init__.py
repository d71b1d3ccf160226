"""Sharing a memory with the team over git refs."""
