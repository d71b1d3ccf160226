"""Decisions from the decision records that a commit adds, changes, renames or deletes.

A record's id comes from its path, so each change restates one decision, and the index shows the
version that HEAD reaches.
"""

import contextlib
from collections.abc import Iterator

from gitmem import Event, GitmemError, Memory
from gitmem_decisions.events import stated_in
from gitmem_decisions.folders import SUFFIXES, is_log, is_record

# Raise it when a record would now be read differently, and stores correct what they hold.
READING = 3


def decisions(commit: Event, memory: Memory) -> Iterator[Event]:
    if not commit.commit:
        return
    paths = commit.files
    if commit.data.get("shallow"):  # it lists no files, and stands for all that came before it
        with contextlib.suppress(GitmemError):
            paths = memory.paths(commit.commit)
    if not (paths := [path for path in paths if path.lower().endswith(SUFFIXES)]):
        return
    folders = memory.config("decisions.folders")
    paths = [path for path in paths if is_record(path, folders) or is_log(path)]
    if not paths:
        return
    from gitmem_decisions.changes import Change  # its patterns are slow to compile
    from gitmem_decisions.documents import id_of

    change = Change(commit, memory, folders, paths)
    for path in paths:
        try:
            versions = list(change.versions(path))
        except GitmemError:  # a partial clone lacks this version
            continue
        for key, made in versions:
            data = made.data | {"reading": READING, "version_time": commit.time}
            yield stated_in(commit, made.replace(data=data), id_of(path, key))
