"""The record that gitmem keeps, and its identity."""

from __future__ import annotations

from operator import attrgetter, itemgetter

from gitmem.base import lean_json

try:  # hashlib's own source for it, without the milliseconds that loading OpenSSL takes
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

FIELDS = (
    "id", "kind", "time", "title", "text", "author", "files", "commit", "session", "branch",
    "tags", "data",
)  # fmt: skip


def _as_object(value: object) -> object:
    if isinstance(value, Event):
        return value.to_dict()
    raise TypeError(f"a {type(value).__name__} has no form in JSON")


_encode = lean_json.encoder(
    ensure_ascii=False, separators=(",", ":"), allow_nan=False, default=_as_object
)
_NEW_DIGEST = blake2b(digest_size=8)  # copying it is quicker than making one
_values = attrgetter(*FIELDS)
_stored = itemgetter(*FIELDS)
id_bytes = itemgetter(slice(7, 23))  # of a line
_quote = lean_json.quote
_canonical = lean_json.encoder(separators=(",", ":"), sort_keys=True)


def event_id(*identity: object) -> str:
    """The id of the event that these JSON values identify: 16 hex digits, the same in any clone."""
    return _digest(_canonical(identity).encode())


class Event:
    """One thing that happened. Treat it as read-only; `replace` makes a changed copy.

    An event with no `id` or `time` gets them when it is recorded. `time` is ISO 8601 in UTC, and
    `files` are relative to the repository's root.
    """

    __slots__ = FIELDS

    def __init__(
        self,
        kind: str,
        title: str = "",
        text: str = "",
        *,
        id: str = "",
        time: str = "",
        author: str | None = None,
        files: Iterable[str] = (),
        commit: str | None = None,
        session: str | None = None,
        branch: str | None = None,
        tags: Iterable[str] = (),
        data: dict[str, Any] | None = None,
    ) -> None:
        self.id = id
        self.kind = kind
        self.time = time
        self.title = title
        self.text = text
        self.author = author
        self.files = as_list(files)
        self.commit = commit
        self.session = session
        self.branch = branch
        self.tags = as_list(tags)
        self.data: dict[str, Any] = {} if data is None else data

    def to_dict(self) -> dict[str, Any]:
        """The event as its JSON object."""
        return dict(zip(FIELDS, _values(self), strict=True))

    def replace(self, **changes: Any) -> Event:
        return Event(**(self.to_dict() | changes))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Event) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(self.id)

    def __reduce__(self) -> tuple[object, ...]:
        return _from_values, (_values(self),)

    def __repr__(self) -> str:
        return f"<Event {self.id} {self.kind} {self.title!r}>"


def as_list(texts: Iterable[str]) -> list[str]:
    """One text alone is one item, not its letters."""
    if isinstance(texts, str):
        return [texts] if texts else []
    return list(texts)


def dump_json(value: object) -> bytes:
    """Compact JSON in UTF-8. A lone surrogate, as in a path that is not UTF-8, is escaped."""
    return _encode(value).encode("utf-8", "backslashreplace")


def content_id(event: Event) -> str:
    """A hash of all but the id. Mask the event first: an id must not hash a secret."""
    return _digest(_content(event))


def to_line(event: Event) -> bytes:
    """One line of the log, with no newline. An event with no id gets `content_id` in it."""
    content = _content(event)
    return b'{"id":"%b",%b' % ((event.id or _digest(content)).encode(), content)


def _content(event: Event) -> bytes:
    """The event's JSON from after the id. By hand, as that is three times as fast as `json`."""
    author, commit, session, branch = event.author, event.commit, event.session, event.branch
    return (
        f'"kind":{_quote(event.kind)},"time":{_quote(event.time)},'
        f'"title":{_quote(event.title)},"text":{_quote(event.text)},'
        f'"author":{"null" if author is None else _quote(author)},'
        f'"files":[{",".join(map(_quote, event.files)) if event.files else ""}],'
        f'"commit":{"null" if commit is None else _quote(commit)},'
        f'"session":{"null" if session is None else _quote(session)},'
        f'"branch":{"null" if branch is None else _quote(branch)},'
        f'"tags":[{",".join(map(_quote, event.tags)) if event.tags else ""}],'
        f'"data":{_encode(event.data) if event.data else "{}"}}}'
    ).encode("utf-8", "backslashreplace")


def _digest(content: bytes) -> str:
    digest = _NEW_DIGEST.copy()
    digest.update(content)
    return digest.hexdigest()


def from_line(line: bytes) -> Event:
    return _from_values(_stored(lean_json.loads(line)))


def _from_values(values: tuple[Any, ...]) -> Event:
    """The fields are set at once, which is twice as fast as passing them by name."""
    event = Event.__new__(Event)
    (
        event.id, event.kind, event.time, event.title, event.text, event.author, event.files,
        event.commit, event.session, event.branch, event.tags, event.data,
    ) = values  # fmt: skip
    return event


def id_of_line(line: bytes) -> str:
    return line[7:23].decode()


def with_id(line: bytes, id: str) -> bytes:
    return line[:7] + id.encode() + line[23:]


def commit_event_id(commit: str) -> str:
    """`event_id("commit", commit)`, by hand for speed."""
    return _digest(f'["commit",{_quote(commit)}]'.encode(errors="replace"))


def revision_of(event: Event, source: str) -> Event:
    """The bookkeeping event that restates a known event, as `source` has it."""
    data = event.data | {"revises": event.id, "revised_kind": event.kind}
    return event.replace(id=event_id("revision", event.id, source), kind="revision", data=data)


def restated(event: Event) -> Event:
    """What a revision says, under the id and kind that it revises. Any other event is itself."""
    if event.kind != "revision":
        return event
    data = dict(event.data)
    id, kind = data.pop("revises", None), data.pop("revised_kind", None)
    valid = isinstance(id, str) and isinstance(kind, str)
    return event.replace(id=id, kind=kind, data=data) if valid else event


def parents(commit: Event) -> list[str]:
    return strings(commit.data.get("parents"))


def merged_by(event: Event) -> str | None:
    """If this is a merge, the commit that it brought in."""
    found = parents(event) if event.kind == "commit" else []
    return found[-1] if len(found) > 1 else None


def strings(value: object) -> list[str]:
    """The texts in a list that came from `data`, which an import may have filled with anything."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def pairs(value: object) -> list[tuple[str, str]]:
    """Likewise, the pairs of texts."""
    found = map(strings, value) if isinstance(value, list) else ()
    return [(pair[0], pair[1]) for pair in found if len(pair) == 2]
