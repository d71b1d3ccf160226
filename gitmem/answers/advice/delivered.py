"""What a conversation has been told.

The log has it, as `offer` events. A hook cannot wait for the index to take those in, so the ids are
also appended to a small file for each conversation.
"""

from __future__ import annotations

import os
import time

from gitmem.base.event import Event, event_id, strings
from gitmem.base.text import decode_utf8
from gitmem.log.intake import prepare
from gitmem.log.log import Log

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from gitmem.contract.plugin_types import Moment
    from gitmem.git.repo import Repo
    from gitmem.index.snapshot import Snapshot
    from gitmem.privacy.redact import Redactor

_FOLDER = ("derived", "offered")
_KEPT_SECONDS = 7 * 86_400


class Offer:
    """What to tell the agent. With `deny`, it is the reason for refusing the edit.

    `notice` is a line for the person, with no stored text in it. `resumes` is the conversation
    whose brief the text holds.
    """

    def __init__(
        self,
        text: str,
        notice: str,
        ids: list[str],
        record: DeliveredAdvice,
        deny: bool = False,
        resumes: str | None = None,
    ) -> None:
        self.text, self.notice, self.ids, self.deny = text, notice, ids, deny
        self._record, self._resumes = record, resumes

    def delivered(self, redactor: Redactor) -> None:
        """Call this once the agent has the text. An offer that was cut off is made again."""
        self._record.add(self.ids, redactor, denied=self.deny, resumes=self._resumes)


class DeliveredAdvice:
    """A conversation that has only just begun needs no `snapshot`."""

    def __init__(self, repo: Repo, moment: Moment, snapshot: Snapshot | None = None) -> None:
        self._repo, self._snapshot, self._moment = repo, snapshot, moment
        self._path = repo.store.path(*_FOLDER, event_id("session", moment.session))

    def has_any(self) -> bool:
        return os.path.exists(self._path)

    def ids(self) -> set[str]:
        """The events that it would be a repetition to offer now."""
        name = self._moment.name
        if name == "start" and self._moment.text == "compact":
            return set()
        # That a record covers this file, or what fixed this error, is news even of a known event.
        pointed = name in ("edit", "error")
        return {id for when, id in self._entries() if when == name or not pointed}

    def add(self, ids: list[str], redactor: Redactor, *, denied: bool, resumes: str | None) -> None:
        store, name = self._repo.store, self._moment.name
        entries = [(name, id) for id in ids]
        try:
            if not os.path.exists(self._path):
                _prune(store.folder(*_FOLDER))
                entries += self._logged()
            with open(store.open(self._path, os.O_WRONLY | os.O_APPEND), "wb") as file:
                file.write("".join(f"{when} {id}\n" for when, id in entries).encode())
        except OSError:
            pass  # only a cache
        events = self._events(ids, denied)
        if resumes:
            events[0].data["resumes"] = resumes
        lines = [prepare(event, redactor)[1] for event in events]
        Log(store).append(lines, timeout=0.05)  # the agent is waiting for its hook to end

    def _events(self, ids: list[str], denied: bool) -> list[Event]:
        """Ids only: a copy of the text would be found by searches, and outlive `forget`."""
        moment = self._moment
        base = Event("offer", session=moment.session, branch=self._repo.head()[1])
        events = [base.replace(title="Offered memory", data={"moment": moment.name, "ids": ids})]
        if moment.name == "edit":
            kind, did = ("guard.deny", "Refused") if denied else ("guard.warn", "Warned before")
            title = f"{did} a first edit of {', '.join(moment.files[:3])}"
            data = {"links": ids}
            events.append(base.replace(kind=kind, title=title, files=moment.files, data=data))
        return events

    def _entries(self) -> list[tuple[str, str]]:
        try:
            with open(self._path, "rb") as file:
                return [
                    (line.partition(" ")[0], line[-16:])
                    for line in decode_utf8(file.read()).splitlines()
                ]
        except OSError:
            return self._logged()

    def _logged(self) -> list[tuple[str, str]]:
        if self._snapshot is None:
            return []
        from gitmem.contract import fields
        from gitmem.vql.conditions import Match

        mine = Match(fields.SESSION, self._moment.session.lower()) & Match(fields.KIND, "offer")
        return [
            (when, id)
            for event in self._snapshot.all(mine)
            for when in strings([event.data.get("moment")])
            for id in strings(event.data.get("ids"))
            if (when + id).isascii() and (when + id).isalnum()
        ]


def _prune(folder: str) -> None:
    """A conversation that resumes after its file has gone gets it back from the log."""
    oldest = time.time() - _KEPT_SECONDS
    with os.scandir(folder) as entries:
        for entry in entries:
            try:
                if entry.stat().st_mtime < oldest:
                    os.unlink(entry.path)
            except FileNotFoundError:
                continue
