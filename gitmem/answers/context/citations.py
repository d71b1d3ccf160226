"""Where an item can be checked: a commit, a file and lines, each of which may be unknown."""

from collections.abc import Sequence

from gitmem.contract.labels import Place
from gitmem.contract.replies import Citation
from gitmem.git.objects import Objects
from gitmem.git.passages import on_disk
from gitmem.search.hits import Hit
from gitmem.search.rehydrate import paths_of
from gitmem.status import drift

_FILES_CITED = 3


def citations(objects: Objects, hit: Hit) -> list[Citation]:
    """Anchored lines first, then a few other files; with no file, the commit alone."""
    event, anchors = hit.event, drift.anchors_of(hit.event)
    places: Sequence[Place | None] = hit.labels.get("anchors", ())
    if len(places) != len(anchors):  # a confirmation has dropped some
        places = [None] * len(anchors)
    found = [_lines(objects, anchor, place) for anchor, place in zip(anchors, places, strict=True)]
    for path in paths_of(event):
        if len(found) >= _FILES_CITED:
            break
        if all(path != anchor.path for anchor in anchors):
            found.append(_citation(event.commit, path))
    if not found and event.commit:
        found.append(_citation(event.commit))
    return found


def _lines(objects: Objects, anchor: drift.Anchor, place: Place | None) -> Citation:
    """Lines that have moved are cited where they are now; any others, where they were."""
    commit = None if anchor.stored.get("uncommitted") else anchor.commit
    if place and place["state"] == "held":
        path, span = place["path"], (place["start"], place["end"])
        if not commit or (path, span) != (anchor.path, anchor.span):
            return _citation(_head_if_unchanged(objects, path, span), path, list(span))
    return _citation(commit, anchor.path, list(anchor.span))


def _head_if_unchanged(objects: Objects, path: str, span: tuple[int, int]) -> str | None:
    """HEAD, unless the work tree has other lines in that place."""
    from gitmem.git.anchors import read

    head, lines = objects.repo.head()[0], slice(span[0] - 1, span[1])
    committed = (read(objects, head, path) if head else None) or []
    return head if on_disk(objects.repo, path)[lines] in ([], committed[lines]) else None


def _citation(
    commit: str | None, path: str | None = None, lines: list[int] | None = None
) -> Citation:
    return {"commit": commit, "path": path, "lines": lines}
