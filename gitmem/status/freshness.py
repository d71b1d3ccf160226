"""How lately a memory was made or confirmed."""

from __future__ import annotations

from gitmem.base import times
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.index import ranking
from gitmem.index.queries import combine, during
from gitmem.index.snapshot import Snapshot
from gitmem.vql.conditions import Match

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.labels import Freshness

_FRESH_DAYS = 30
_STALE_DAYS = 180
_MAX_CONFIRMATIONS = 20


def of(*events: Event) -> Freshness:
    """By the latest of an event and its confirmations."""
    days = (times.now() - max(times.from_iso(event.time) for event in events)) / times.DAY
    return "fresh" if days <= _FRESH_DAYS else "stale" if days > _STALE_DAYS else "unknown"


def confirmations(snapshot: Snapshot, event: Event) -> list[Event]:
    """Newest first. One dated in the future is left out: it would keep a memory fresh for good."""
    if not snapshot.has(fields.CONFIRMS, event.id):
        return []
    past = during(None, times.now() + times.DAY)
    query = combine([snapshot.query(Match(fields.CONFIRMS, event.id)), past])
    ranked = ranking.newest(snapshot, query, _MAX_CONFIRMATIONS)
    return list(snapshot.events(found.seq for found in ranked))


def last_anchored(event: Event, confirmations: list[Event]) -> Event:
    """The event whose anchors count, since a confirmation anchors a memory afresh."""
    return next((each for each in confirmations if "anchors" in each.data), event)
