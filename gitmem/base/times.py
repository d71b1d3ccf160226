"""Times: epoch milliseconds for arithmetic, ISO 8601 in UTC for storage and display."""

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import UTC, datetime, timedelta
else:  # the module `datetime` first defines all of this in Python, which would slow every hook
    from _datetime import UTC, datetime, timedelta

DAY = 86_400_000
MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
_EPOCH = datetime(1970, 1, 1)
_EARLIEST, _LATEST = -62_135_596_800_000, 253_402_300_799_999  # the years 1 and 9999


def now() -> int:
    return time.time_ns() // 1_000_000


def now_iso() -> str:
    """In whole seconds, like a commit's date, so that arrival decides the order between them."""
    return to_iso(now() // 1000 * 1000)


def local_day(millis: int, *, end: bool) -> int:
    """The first millisecond of that day in this machine's time zone, or with `end` its last."""
    year, month, day = time.localtime(millis // 1000)[:3]
    midnight = round(time.mktime((year, month, day + 1 if end else day, 0, 0, 0, 0, 0, -1))) * 1000
    return midnight - 1 if end else midnight


def to_iso(millis: int) -> str:
    seconds, fraction = divmod(min(max(millis, _EARLIEST), _LATEST), 1000)
    whole = (_EPOCH + timedelta(0, seconds)).isoformat()
    return f"{whole}.{fraction:03d}Z" if fraction else whole + "Z"


def check_iso(text: str) -> None:
    """Raises ValueError if `from_iso` would, in a third of the time."""
    datetime.fromisoformat(text)


def from_iso(text: str) -> int:
    """Read an ISO date or time, as UTC unless it has an offset. Raises ValueError."""
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return round(moment.timestamp() * 1000)


def parse(value: str | float) -> int:
    """Read a time as people write it. Raises ValueError, saying why, if it is none or ambiguous."""
    if isinstance(value, str):
        text = value.strip()
        if text.isdecimal() and len(text) != 8:  # eight digits are a date: 20261001
            return _from_epoch(int(text[:20]))
        if text.find(".") in (9, 10) and text.replace(".", "", 1).isdecimal():
            return _from_epoch(float(text))
        try:
            return from_iso(text)
        except ValueError:
            return _from_spelling(text)
    return _from_epoch(value)


def _from_epoch(number: float) -> int:
    if not 0 <= number <= _LATEST:
        raise ValueError(f"{number} is out of range for epoch milliseconds")
    if 0 < number < 10**8:
        raise ValueError(f"{number} is too small for epoch seconds or milliseconds")
    return round(number * 1000 if number < 10**10 else number)  # seconds, from 1973 to 2286


_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %z", " %H:%M:%S%z")


def _from_spelling(text: str) -> int:
    plain = " ".join(text.upper().replace(",", " ").split())
    plain = plain.removesuffix(" UTC").removesuffix(" GMT")
    try:
        return from_iso(plain)
    except ValueError:
        pass
    formats = [date + clock for date in _DATES for clock in _CLOCKS]
    for form in (
        *formats,
        "%a %d %b %Y %H:%M:%S %z",
        "%a %d %b %Y %H:%M:%S",
        "%a %b %d %H:%M:%S %Y %z",
    ):
        try:
            return from_iso(datetime.strptime(plain, form).isoformat())
        except ValueError:
            continue
    raise ValueError(
        f"{text[:60]!r} is not a clear time: write 2026-10-01, 2026-10-01T09:30:00Z "
        "or epoch milliseconds"
    )


_AGES = (
    (365 * DAY, "year"), (30 * DAY, "month"), (DAY, "day"),
    (3_600_000, "hour"), (60_000, "minute"),
)  # fmt: skip


def age(time: str) -> str:
    """How long ago it was, in words."""
    millis = now() - from_iso(time)
    for span, unit in _AGES:
        if (count := millis // span) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
