"""Vectors of events, for search by meaning. Importing this loads neither numpy nor a model."""

from gitmem.index.vectors.files import erase

__all__ = ["erase"]
