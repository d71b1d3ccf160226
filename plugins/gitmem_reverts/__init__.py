"""Reverts: what was tried and taken back becomes a learning, and its commit says so."""

from collections.abc import Iterable, Mapping

from gitmem import Event, Kind, Memory, hookimpl

__all__: list[str] = []


@hookimpl
def gitmem_kinds() -> Iterable[Kind]:
    return [Kind("*", 1, retired_statuses=["reverted"])]


@hookimpl
def gitmem_derive(event: Event) -> Iterable[Event] | None:
    if not _may_revert(event):
        return None
    from gitmem_reverts import messages

    return messages.learnings(event)


@hookimpl
def gitmem_fields(event: Event) -> Mapping[str, Iterable[str]] | None:
    parents = event.data.get("parents") if event.kind == "commit" else None
    if isinstance(parents, list) and len(parents) > 1:
        from gitmem_reverts import merges, reverted

        return {merges.FIELD: reverted.keys(event)}
    if not _may_revert(event):
        return None
    from gitmem_reverts import messages

    return {"revert": messages.index_values(event)}


@hookimpl
def gitmem_annotate(event: Event, memory: Memory) -> Mapping[str, object] | None:
    if not (event.commit and (event.kind == "commit" or "derived_from" in event.data)):
        return None
    from gitmem_reverts import reverted

    return reverted.labels(event, memory)


def _may_revert(event: Event) -> bool:
    if event.kind != "commit" or not event.commit:
        return False
    title = event.title.lower()
    return "reapply" in title or "reland" in title or "revert" in f"{title} {event.text.lower()}"
