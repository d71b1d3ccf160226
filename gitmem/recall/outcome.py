"""What became of an event's commit."""

from typing import Any

from gitmem.event import Event
from gitmem.index.documents import origin
from gitmem.index.parts import Parts
from gitmem.index.snapshot import Snapshot


def labels(parts: Parts, snapshot: Snapshot, event: Event) -> dict[str, Any]:
    ledger = snapshot.ledger
    if (event.commit in ledger.abandoned or event.commit in ledger.rewritten) and origin(event):
        current = ledger.current(event.commit or "")
        if current != event.commit:
            return {"status": "rewritten", "rewritten_as": current}
        return {"status": "abandoned", "abandoned": True}
    return {}
