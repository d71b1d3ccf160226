"""Whether a memory is still fresh."""

from typing import Any

from gitmem import times
from gitmem.event import Event
from gitmem.index.parts import Parts
from gitmem.index.snapshot import Snapshot


def labels(parts: Parts, snapshot: Snapshot, event: Event) -> dict[str, Any]:
    if event.kind == "commit":
        return {}
    days = (times.now() - times.from_iso(event.time)) / times.DAY
    return {"freshness": "fresh" if days <= 30 else "stale" if days > 180 else "unknown"}
