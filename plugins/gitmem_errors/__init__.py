"""The errors plugin."""
