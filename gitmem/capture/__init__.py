"""Capture: what happened, turned into events."""
