"""Putting plugins' sections into the reply of `why` or `summary`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from gitmem.contract.plugin_types import Section

if TYPE_CHECKING:
    from gitmem.contract.replies import CommitsSummary, WhyReply


def add_sections(reply: WhyReply | CommitsSummary, sections: Iterable[Section]) -> None:
    """The lines go under "sections", and the items under each section's key, if that is free."""
    items: dict[str, list[object]] = {}
    for section in sections:
        if section.key not in reply:
            items.setdefault(section.key, []).extend(section.items)
        if section.lines:
            lines = _lines(section)
            reply["sections"].append({"key": section.key, "title": section.title, "lines": lines})
    reply.update(items)  # type: ignore[typeddict-item]  # a plugin's keys are in no type


def _lines(section: Section) -> list[str]:
    """A line that starts with an unconfirmed item's id says so, whichever plugin wrote it."""
    items = (item for item in section.items if isinstance(item, Mapping))
    unconfirmed = tuple(str(item.get("id"))[:8] for item in items if item.get("unconfirmed"))
    return [
        f"{line} [unconfirmed]"
        if line.startswith(unconfirmed) and "[unconfirmed]" not in line
        else line
        for line in map(str, section.lines)
    ]
