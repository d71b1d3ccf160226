"""Upkeep: checking the store and its installation."""
