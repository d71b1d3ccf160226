"""From lines and commits to the agents' edits that wrote them, and back, by content alone."""

from gitmem.recall.why.answer import why
from gitmem.recall.why.links import commits_holding, edits_in, edits_of, prompts_of

__all__ = ["commits_holding", "edits_in", "edits_of", "prompts_of", "why"]
