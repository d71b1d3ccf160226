"""An event as the replies give it."""

from __future__ import annotations

from gitmem.base.lean_typing import cast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.base.event import Event
    from gitmem.contract.labels import Labels
    from gitmem.contract.replies import EventJson, LabelledEvent


def event_json(event: Event) -> EventJson:
    return cast("EventJson", event.to_dict())


def labelled(event: Event, labels: Labels) -> LabelledEvent:
    return {**event_json(event), **labels}
