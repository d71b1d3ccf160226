"""The reverts plugin."""
