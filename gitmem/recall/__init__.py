"""Recall: finding events, and bringing back the files that they name."""
