"""The index's schema, and the document that stands for an event.

Nothing is stored: a hit carries the event's place in the log. `stem` ranks single words, `word`
has the unstemmed tokens with positions for phrases and prefixes, and `key` holds every exact value
that a filter can ask for, as `field:value`.
"""

import unicodedata
from collections.abc import Iterable

import tantivy

from gitmem.base import times
from gitmem.base.event import Event, commit_event_id, pairs, strings
from gitmem.contract import authorship, fields
from gitmem.contract.plugin_types import Kind
from gitmem.index.analysis import GAP, fold, tokens

VERSION = 5  # of the schema and the analysis; a change rebuilds every index
# Tantivy multiplies a score by log2(2 + a field's value), and never by less than 1.
WEIGHT_SCALE = 10
MAX_FILES_AS_TEXT = 200  # `file:` finds them all
MAX_KEY_CHARACTERS = 8000

_JOIN = f" {GAP} ".join


def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("stem", tokenizer_name="stem", index_option="freq")
    builder.add_text_field("word", tokenizer_name="word")
    builder.add_text_field("key", tokenizer_name="raw", index_option="basic")
    builder.add_integer_field("time", fast=True)
    builder.add_integer_field("seq", fast=True)
    builder.add_float_field("weight", fast=True)
    return builder.build()


def key(field: str, value: str) -> str:
    term = f"{field}:{value}"[:MAX_KEY_CHARACTERS]
    if term.isascii():
        return term
    return unicodedata.normalize("NFC", term.encode(errors="backslashreplace").decode())


def body(event: Event, more: Iterable[str] = ()) -> str:
    """The event's tokens. Those of the title, tags and entities count twice."""
    heavy, light = event.title and tokens(event.title), tokens(event.text)
    if event.tags or "entities" in event.data:
        heavy = _JOIN([heavy, *map(tokens, event.tags + strings(event.data.get("entities")))])
    if event.files or more:
        light = _JOIN([light, *map(tokens, (*more, *event.files[:MAX_FILES_AS_TEXT]))])
    return f"{heavy} {GAP} {heavy} {GAP} {light}" if heavy else light


def origin(event: Event) -> str | None:
    """The commit that this event was read or derived from. If it is rewritten, so is the event."""
    if event.commit and event.data:
        source = event.data.get("derived_from") or (event.kind == "commit" and event.id)
        if source and source == commit_event_id(event.commit):
            return event.commit
    return None


def exact_values(event: Event, kind: Kind) -> list[tuple[str, str]]:
    """The exact values that gitmem itself indexes."""
    found = [(fields.ID, event.id), (fields.KIND, event.kind)]
    for path in event.files:
        found.append((fields.FILE, path))
    for tag in event.tags:
        found.append((fields.TAG, fold(tag)))
    if event.author:
        found.append((fields.AUTHOR, fold(event.author)))
    if event.commit:
        found.append((fields.COMMIT, event.commit.lower()))
    if event.session:
        found.append((fields.SESSION, event.session.lower()))
    if event.branch:
        found.append((fields.BRANCH, event.branch))
    if kind.bookkeeping:
        found.append((fields.IS, fields.BOOKKEEPING))
    if event.data:
        found += _data_fields(event)
        if kind.bookkeeping or "agent" in event.data or "via" in event.data:
            found += _authorship_fields(event, kind)
        if kind.follows_branch and event.branch and "branch_head" in event.data:
            found.append((fields.BRANCH_RECORD, event.id))
    return found


def _authorship_fields(event: Event, kind: Kind) -> Iterable[tuple[str, str]]:
    if authorship.is_by_agent(event):
        yield fields.IS, fields.BY_AGENT
    if not kind.bookkeeping:
        if authorship.recording_agent(event) and "shared_from" not in event.data:
            yield fields.AGENTS_RECORD, event.id
        return
    if proposed := authorship.is_proposal(event):
        yield fields.IS, fields.PROPOSAL
    if said := authorship.retirement_of(event):
        verb, ids = said
        millis = max(times.from_iso(event.time), 0)
        for id in ids:
            yield fields.LINK, id
            if not proposed:
                yield fields.RETIREMENT, f"{id} {millis:015} {verb} {event.id}"


def _data_fields(event: Event) -> Iterable[tuple[str, str]]:
    data = event.data
    for entity in strings(data.get("entities")):
        yield fields.ENTITY, fold(entity)
    for other in strings([data.get("derived_from")]) + strings(data.get("links")):
        yield fields.LINK, other
    for path in strings(data.get("mentions")):
        yield fields.FILE, path
    for line in strings(data.get("lines")) if event.kind == "edit" else ():
        yield fields.LINE, line
    if isinstance(anchors := data.get("anchors"), list):
        quotes = [anchor.get("quote") for anchor in anchors if isinstance(anchor, dict)]
        yield from ((fields.TEXT, quote) for quote in strings(quotes))
        yield fields.IS, fields.ANCHORED
    if data.get("inferred"):
        yield fields.IS, fields.INFERRED
    if "shared_from" in data:
        yield fields.IS, fields.RECEIVED
    if event.kind == "confirmation" and not authorship.is_proposal(event):
        yield from ((fields.CONFIRMS, other) for other in strings(data.get("links")))
    if commit := origin(event):
        yield fields.ORIGIN if event.kind == "commit" else fields.DERIVED, commit
    if event.kind == "commit":
        if commit:
            yield fields.AUTHORED, str(data.get("author_time"))
        if "files_cut" in data or not (event.files or len(strings(data.get("parents"))) > 1):
            yield fields.IS, fields.UNLISTED  # a shallow or treeless clone gives no files either
        if commit and data.get("shallow"):
            yield fields.SHALLOW, commit
        for old, new in pairs(data.get("renames")):
            yield fields.RENAMED, f"{new}\0{old}\0{event.time}"
        if isinstance(changes := data.get("changes"), str):
            for path, change in zip(event.files, changes, strict=False):
                if change in "AR":
                    yield fields.ADDED, path


def document(
    event: Event, seq: int, millis: int, kind: Kind, values: Iterable[tuple[str, str]]
) -> tantivy.Document:
    made, more = tantivy.Document(), []
    for field, value in values:
        if field == fields.TEXT:
            more.append(value)
        elif len(term := f"{field}:{value}") <= MAX_KEY_CHARACTERS and term.isascii():
            made.add_text("key", term)  # as `key` would give it, but without the call
        else:
            made.add_text("key", key(field, value))
    text = body(event, more)
    made.add_text("stem", text)
    made.add_text("word", text)
    made.add_integer("time", millis)
    made.add_integer("seq", seq)
    made.add_float("weight", 2 ** (kind.weight * WEIGHT_SCALE) - 2)
    return made
