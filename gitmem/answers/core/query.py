"""Showing the core, and searching it as a map to the files in git."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitmem.answers import quoting
from gitmem.answers.core import digest
from gitmem.base.errors import UsageError
from gitmem.base.event import Event, dump_json
from gitmem.contract.event_json import labelled
from gitmem.contract.replies import (
    CompactCoreEntry,
    CoreEntry,
    CoreEntryDetails,
    CoreReply,
    CoreResults,
    CoreSettings,
    FullCoreEntry,
)
from gitmem.index.kinds import Kinds
from gitmem.index.snapshot import Snapshot
from gitmem.search.request import Request
from gitmem.search.searcher import Searcher
from gitmem.status.labels import Labeler
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gitmem.git.objects import Objects

_RESULTS = 5  # of a query, unless a limit is given
_SUMMARY = 200  # characters
_MAX_LOOKED_AT = 20_000


def core(
    workspace: Workspace,
    snapshot: Snapshot,
    searcher: Searcher,
    query: str | None,
    limit: int | None,
    compact: bool,
    max_bytes: int,
) -> CoreReply:
    if limit is not None and not (isinstance(limit, int) and limit >= 1):
        raise UsageError(f"the limit must be 1 or more, not {limit!r}")
    labeler = Labeler(workspace, snapshot)
    whole = digest.current(workspace, snapshot)
    most, threshold = workspace.config["core.max_results"], workspace.config["core.compress_bytes"]
    settings: CoreSettings = {
        "max_bytes": max_bytes,
        "compress_bytes": threshold,
        "max_results": most,
    }
    if query and query.strip():
        mode, groups = _search(
            searcher, workspace.kinds, whole, query, min(limit or _RESULTS, most)
        )
        if compact:
            found = _without_files(snapshot, groups)
        else:
            found = _with_files(labeler, workspace.objects, groups, query, settings)
        found["mode"] = mode
    else:
        found = _listing(labeler, whole.groups[:limit], compact, max_bytes)
    return {"query": query, **whole.totals(), "settings": settings, **found}


def _without_files(snapshot: Snapshot, groups: list[list[str]]) -> CoreResults:
    events = (snapshot.by_id(group[0]) for group in groups)
    results: list[CoreEntry] = [_compact_entry(event) for event in events if event]
    return {"compressed": False, "truncated": False, "results": results}


def _with_files(
    labeler: Labeler, objects: Objects, groups: list[list[str]], query: str, settings: CoreSettings
) -> CoreResults:
    from gitmem.answers.core import hunks

    pairs = [(event, group) for group in groups if (event := labeler.snapshot.by_id(group[0]))]
    events = [event for event, _ in pairs]
    files, compressed = hunks.cited(
        objects, events, query, settings["max_bytes"], settings["compress_bytes"]
    )
    results: list[CoreEntry] = []
    for (event, group), cited in zip(pairs, files, strict=True):
        entry = _full_entry(labeler, event, group)
        entry["rehydrated"] = cited
        results.append(entry)
    truncated = any(file["truncated"] for cited in files for file in cited)
    return {"compressed": compressed, "truncated": truncated, "results": results}


def _listing(labeler: Labeler, groups: list[list[str]], compact: bool, room: int) -> CoreResults:
    """The entries, best first, as far as the byte budget goes."""
    results: list[CoreEntry] = []
    for group in groups:
        if event := labeler.snapshot.by_id(group[0]):
            entry = _compact_entry(event) if compact else _full_entry(labeler, event, group)
            if (room := room - len(dump_json(entry))) < 0 and results:
                return {"results": results, "truncated": True}
            results.append(entry)
    return {"results": results, "truncated": False}


def _search(
    searcher: Searcher, kinds: Kinds, whole: digest.Digest, query: str, limit: int
) -> tuple[str, list[list[str]]]:
    """The mode that ran, and the best groups. A match on a duplicate counts for its entry."""
    groups = {id: group for group in whole.groups for id in group}
    names = ",".join(name for name, kind in kinds.declared.items() if kind.core)
    fetch = 2 * limit
    while True:
        hits = searcher.search(Request(f"kind:{names} {query}", fetch, "smart", recency=False))
        found = {group[0]: group for hit in hits if (group := groups.get(hit.event.id))}
        if len(found) >= limit or len(hits) < fetch or fetch > _MAX_LOOKED_AT:
            return hits.mode, list(found.values())[:limit]
        fetch *= 8


def _compact_entry(event: Event) -> CompactCoreEntry:
    return {"id": event.id, "kind": event.kind, "time": event.time, "summary": _summary(event)}


def _full_entry(labeler: Labeler, event: Event, group: list[str]) -> FullCoreEntry:
    details: CoreEntryDetails = {"summary": _summary(event), "merged": group[1:]}
    return {**labelled(event, labeler.labels(event)), **details}


def _summary(event: Event) -> str:
    return quoting.shortened(" ".join((event.title or event.text).split()), _SUMMARY)
