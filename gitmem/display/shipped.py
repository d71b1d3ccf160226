"""A commit's release and pull request, in a few words."""

from __future__ import annotations

from gitmem.display.terminal import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.labels import Labels


def shipped(labels: Labels) -> list[str]:
    """Those that are known, as in `in 3.1.0` and `PR 5632`."""
    words = []
    if release := labels.get("release"):
        words.append(one_line(f"in {release}"))
    if number := labels.get("pr"):
        words.append(one_line(f"PR {number}"))
    return words
