"""The ids that other refs have withdrawn, in a file for each ref.

Anyone who may push can write such a list, so it erases nothing of this clone's own. It only keeps
an old copy of an event from being imported, or from being shared anew.
"""

from collections.abc import Set

from gitmem.base.store import Store
from gitmem.log.forgotten import read_list, write_list
from gitmem.log.segment import names_in

OWN = "_own"  # listed by this clone's ref when the store had no key to check it. No ref's name
_FOLDER = "team/taken-back"


def ids(store: Store) -> set[str]:
    return {id for name in names_in(store, _FOLDER) for id in by_ref(store, name)}


def by_ref(store: Store, name: str) -> set[str]:
    return set(read_list(store.path(_FOLDER, name)))


def add(store: Store, name: str, more: Set[str]) -> bool:
    """Returns whether any was new. The caller holds the sync lock."""
    known = by_ref(store, name)
    if more <= known:
        return False
    store.folder(*_FOLDER.split("/"))
    write_list(store, store.path(_FOLDER, name), known.union(more))
    return True
