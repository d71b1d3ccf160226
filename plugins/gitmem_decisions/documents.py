"""The decisions that one version of one file holds."""

import posixpath
from urllib.parse import unquote

from gitmem import Event
from gitmem_decisions import entries, markup
from gitmem_decisions.dates import date_in
from gitmem_decisions.events import path_key, title_key
from gitmem_decisions.folders import SUFFIXES, is_log, named_path, number_of
from gitmem_decisions.text import decoded

WHOLE = ""  # the key of a record that is its whole file

_MAX_CHARACTERS = 1 << 20
_MAX_TEXT = 50_000


def read(path: str, content: bytes, *, may_be_whole: bool) -> dict[str, Event]:
    """By a key that tells each from the others in the file, and outlasts edits."""
    text = decoded(content, path)[:_MAX_CHARACTERS].replace("\0", "")
    if listed := entries.split(text, is_log=is_log(path)):
        return _entries(path, listed)
    record = markup.parse(text, named_path(path)) if may_be_whole else None
    # With neither a heading nor a second line it is an empty file, a link or a pointer.
    if not record or not (record.title or "\n" in record.text):
        return {}
    if named_path(path) != path and not record.stated and number_of(path) is None:
        return {}  # the front page of a folder of records
    date = record.date or date_in(posixpath.basename(named_path(path))[:10])
    return {WHOLE: _decision(path, record._replace(date=date), {})}


def id_of(path: str, key: str) -> str:
    return path_key(f"{path}#{key}" if key else path)


def name_of(path: str) -> str:
    stem = posixpath.splitext(posixpath.basename(named_path(path)))[0]
    return " ".join(stem.lstrip("0123456789").replace("-", " ").replace("_", " ").split()) or stem


def _entries(path: str, listed: list[entries.Entry]) -> dict[str, Event]:
    keyed: dict[str, entries.Entry] = {}
    for entry in listed:
        key = f"ADR-{entry.number}"
        if entry.number is None or key in keyed:
            key = title_key(entry.record.title)
        keyed[key] = entry
    ids = {key: id_of(path, key) for key in keyed}
    found = {key: _decision(path, entry.record, ids) for key, entry in keyed.items()}
    for key, entry in keyed.items():
        if entry.number is not None:
            found[key].data["number"] = entry.number
    return found


def _decision(path: str, record: markup.Record, neighbours: dict[str, str]) -> Event:
    older, newer = (
        [neighbours.get(target) or _target(path, target) for target in targets]
        for targets in (record.supersedes, record.superseded_by)
    )
    data: dict[str, object] = {
        "record": path,
        "status": record.status,
        "stated_status": record.stated,
        "unknown_status": not record.is_understood,
        "supersedes": older,
        "superseded_by": newer,
        "date": record.date,
    }
    return Event(
        "decision",
        record.title or name_of(path),
        record.text[:_MAX_TEXT],
        files=[path],
        tags=record.tags,
        data={name: value for name, value in data.items() if value},
    )


def _target(path: str, target: str) -> str:
    """A link's path from the root. A record's number stays as it is."""
    if not target.endswith(SUFFIXES):
        return target
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(target))).lstrip("/")
