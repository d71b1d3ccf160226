"""Recording what a person or a plugin hands in."""

from collections.abc import Iterable

from gitmem.errors import UsageError
from gitmem.event import Event
from gitmem.index.parts import Parts
from gitmem.log.intake import prepare

KINDS = ("note", "learning", "preference", "contract")
_TITLE = 120


def note(text: str, kind: str, files: Iterable[str], tags: Iterable[str]) -> Event:
    """The first line is the title, unless it is too long to be one."""
    if (kind := kind.lower()) not in KINDS:
        raise UsageError(f"a note's kind is one of {', '.join(KINDS)}, not {kind!r}")
    if not (text := text.replace("\r\n", "\n").strip("\ufeff").strip()):
        raise UsageError("the note is empty")
    title, _, rest = text.partition("\n")
    if len(title) > _TITLE:
        title, rest = "", text
    return Event(kind, title.strip(), rest.strip("\n"), files=files, tags=tags)


def record(parts: Parts, event: Event) -> Event:
    """Log an event as made here and now: by this user, on this branch, its files as of HEAD."""
    repo = parts.repo
    commit, branch = repo.head()
    event = event.replace(
        author=event.author or repo.user(),
        branch=event.branch or branch,
        commit=event.commit or (commit if event.files else None),
        files=dict.fromkeys(parts.path(path) or "." for path in event.files),
    )
    event, line = prepare(event, parts.redactor)
    repo.make_store()
    parts.log.append([line])
    return event
