"""The versions of decision records that one commit makes."""

from collections.abc import Iterator

from gitmem import Event, GitmemError, Memory
from gitmem_decisions import documents
from gitmem_decisions.documents import WHOLE, id_of
from gitmem_decisions.events import texts
from gitmem_decisions.folders import is_log, is_record

_STATUS_KEYS = ("status", "stated_status", "supersedes", "superseded_by")


class Change:
    """What one commit does to the records."""

    def __init__(self, commit: Event, memory: Memory, folders: list[str], paths: list[str]) -> None:
        self._commit, self._memory, self._folders = commit, memory, folders
        self._moved_to = _renames(commit, set(paths))
        self._moved_from = {new: old for old, new in self._moved_to.items() if old in paths}

    def versions(self, path: str) -> Iterator[tuple[str, Event]]:
        content = self._memory.read(str(self._commit.commit), path)
        if content is None:
            yield from self._gone(path, self._before(path), self._moved_to.get(path))
            return
        if not (now := self._read(path, content)):
            if is_log(path):
                yield from self._gone(path, _entries_of(self._before(path)), None)
            return
        origin = self._moved_from.get(path, path)
        before = self._before(origin)
        for key, made in now.items():
            if key == WHOLE or origin != path or made != before.get(key):
                yield key, self._version(made, before.get(key), id_of(origin, key))
        removed = {key: last for key, last in _entries_of(before).items() if key not in now}
        yield from self._gone(path, removed if origin == path else {}, None)
        if WHOLE not in now and is_record(path, self._folders):  # it may have been read as one
            title = f"Split into the records of {path}"
            yield WHOLE, Event("decision.moved", title, files=[path], data={"record": path})

    def _version(self, made: Event, last: Event | None, last_id: str) -> Event:
        """It goes by its own date until its status changes. Other edits leave its time alone."""
        data, date = dict(made.data), made.data.get("date")
        if last and last.files == made.files and _status(last) == _status(made):
            data["same_status"] = True
        last_data = last.data if last else {}
        if last_data.get("status", made.data["status"]) != made.data["status"]:
            return made.replace(data=data)
        if last and last_data.get("date") == date:
            data["time_of"] = last_id
        # On the day of the commit, the commit's time is the more exact.
        is_earlier = date and date < self._commit.time[:10]
        return made.replace(time=f"{date}T12:00:00Z" if is_earlier else "", data=data)

    def _gone(
        self, path: str, records: dict[str, Event], moved_to: str | None
    ) -> Iterator[tuple[str, Event]]:
        for key, last in records.items():
            if not moved_to:
                yield key, last.replace(data=last.data | {"status": "superseded", "deleted": True})
                continue
            new = id_of(moved_to, key)  # the old id goes on resolving, and leads to the new one
            data = {"record": path, "moved_to": new if key else moved_to, "links": [new]}
            data["time_of"] = id_of(path, key)
            yield key, Event("decision.moved", f"Moved to {moved_to}", files=[path], data=data)

    def _before(self, path: str) -> dict[str, Event]:
        """The records as the commit found them; if this clone lacks that version, a name alone."""
        if not (parents := texts(self._commit.data.get("parents"))):
            return {}
        try:
            return self._read(path, self._memory.read(parents[0], path) or b"")
        except GitmemError:
            named = Event("decision", documents.name_of(path), files=[path], data={"record": path})
            return {WHOLE: named} if is_record(path, self._folders) else {}

    def _read(self, path: str, content: bytes) -> dict[str, Event]:
        return documents.read(path, content, may_be_whole=is_record(path, self._folders))


def _status(record: Event) -> list[object]:
    return [record.data.get(key) for key in _STATUS_KEYS]


def _entries_of(records: dict[str, Event]) -> dict[str, Event]:
    return {key: record for key, record in records.items() if key != WHOLE}


def _renames(commit: Event, records: set[str]) -> dict[str, str]:
    given = commit.data.get("renames")
    pairs = map(texts, given) if records and isinstance(given, list) else ()
    return {pair[0]: pair[1] for pair in pairs if len(pair) == 2 and pair[1] in records}
