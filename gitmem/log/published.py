"""An exact copy of the events that this clone has shared, from which its ref can be restored.

Each file of `team/published/` is a batch. A line is an event's local id, a space, and the event
as the team gets it. `team/withdrawn` lists the team's ids of shared events that were forgotten.
Whoever changes these holds the sync lock, or is finishing an erasure.
"""

import os
from collections.abc import Collection, Iterable

from gitmem.base.event import id_of_line
from gitmem.base.files import sync_folder
from gitmem.base.store import Store
from gitmem.log.forgotten import read_list, write_list
from gitmem.log.segment import names_in

Entry = tuple[str, bytes]  # an event's local id, and its line as shared

_FOLDER = "team/published"
_WITHDRAWN = "team/withdrawn"


def names(store: Store) -> list[str]:
    return [name for name in names_in(store, _FOLDER) if name.isdecimal()]


def batch(store: Store, name: str) -> list[Entry]:
    with open(store.path(_FOLDER, name), "rb") as file:
        lines = file.read().split(b"\n")[:-1]
    return [(line[:16].decode(errors="replace"), line[17:]) for line in lines]


def ids(store: Store, among: Iterable[str] | None = None) -> dict[str, str]:
    """The team's id for each published event, by its local id."""
    batches = names(store) if among is None else among
    return {id: id_of_line(line) for name in batches for id, line in batch(store, name)}


def add(store: Store, entries: list[Entry]) -> None:
    store.folder(*_FOLDER.split("/"))
    _write(store, f"{len(names(store)):08d}", entries)


def keep_first(store: Store, count: int) -> None:
    for name in reversed(names(store)[count:]):
        os.unlink(store.path(_FOLDER, name))


def withdrawn(store: Store) -> list[str]:
    return read_list(store.path(_WITHDRAWN))


def add_withdrawn(store: Store, team_ids: Iterable[str]) -> None:
    write_list(store, store.path(_WITHDRAWN), {*team_ids, *withdrawn(store)})


def withdraw(store: Store, unwanted: Collection[str]) -> None:
    """Remove events, by their local ids. An emptied batch stays, so the numbering holds."""
    for name in set(names_in(store, _FOLDER)).difference(names(store)):
        os.unlink(store.path(_FOLDER, name))  # a killed writer's temporary file
        sync_folder(store.path(_FOLDER))
    gone = {theirs for ours, theirs in ids(store).items() if ours in unwanted}
    if not gone:
        return
    add_withdrawn(store, gone)
    for name in names(store):
        entries = batch(store, name)
        kept = [(id, line) for id, line in entries if id_of_line(line) not in gone]
        if kept != entries:
            _write(store, name, kept)


def _write(store: Store, name: str, entries: list[Entry]) -> None:
    content = b"".join(b"%s %s\n" % (id.encode(), line) for id, line in entries)
    store.write(store.path(_FOLDER, name), content, durable=True)
