"""The marks in `data` that say who recorded an event, and what a retirement is about."""

from gitmem.base.event import Event, strings

ROUTES = ("mcp", "shell")  # the values of `data.via`: how an agent reached gitmem

RETIREMENT = "retirement"
RETIRES, RESTORES = "retires", "restores"  # the keys under which a retirement lists its ids


def person_name(author: str | None) -> str:
    """The name in `Name <address>`."""
    return (author or "").partition(" <")[0]


def recording_agent(event: Event) -> str | None:
    """The agent that chose to record this. What a hook merely captured has none."""
    agent = event.data.get("agent")
    return agent if isinstance(agent, str) and event.data.get("via") in ROUTES else None


def is_by_agent(event: Event) -> bool:
    """Whether an agent recorded, said or did it. A prompt names its agent, but is the person's."""
    captured = "agent" in event.data and event.kind != "prompt"
    return captured or event.data.get("via") in ROUTES


def is_proposal(event: Event) -> bool:
    """Whether it is a confirmation or a retirement that only says what an agent would do."""
    return event.kind in ("confirmation", RETIREMENT) and event.data.get("proposal") is True


def retirement_of(event: Event) -> tuple[str, list[str]] | None:
    """RETIRES or RESTORES, and the ids. One from a teammate has the kind `confirmation`."""
    if event.kind in ("confirmation", RETIREMENT):
        for verb in (RETIRES, RESTORES):
            if ids := [id for id in strings(event.data.get(verb)) if id.isalnum()]:
                return verb, ids
    return None
