"""Reading an event's labels: which of them show as flags, and what caused them."""

from __future__ import annotations

from gitmem.base.event import strings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.labels import Labels

ACTIVE = "active"  # the status of an event to which nothing has happened; it is never shown


def flags(labels: Labels) -> list[str]:
    """What a reader must know before relying on the event: its status, and the true labels."""
    words = [labels.get("status"), *(name for name, value in labels.items() if value is True)]
    return list(dict.fromkeys(word for word in words if isinstance(word, str) and word != ACTIVE))


def causes(labels: Labels) -> list[str]:
    """The ids of the events and commits that the labels ending in `_by` name."""
    values = (value for name, value in labels.items() if name.endswith("_by"))
    return [id for value in values for id in strings(value) or strings([value])]
