"""Which errors are open and which are fixed, worked out from the index alone."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from gitmem import Event, Match, Memory, Period

FIX = "error.fix"  # the kind that the team gets
READING = 3  # of the rules that find errors in a run

_MAX_NEW_BRANCHES = 3  # that are asked whether they began after a failure
_LEAST_SPAN_DIGITS = 9  # of milliseconds, which is eleven days

_ByBranch = dict[str, list[str]]  # the stamps of one check's passes


class Mark(NamedTuple):
    """A failure or a pass. `run` is the command's event, by which marks of one time are ordered."""

    time: int
    id: str
    run: str
    branch: str


def millis(time: str) -> int:
    moment = datetime.fromisoformat(time)
    return max(0, round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000))


def stamp(key: str, event: Event) -> str:
    """The indexed form of a mark. Those of one key sort by time."""
    source = event.data.get("derived_from")
    run = source if isinstance(source, str) and source.isalnum() else event.id
    branch = (event.branch or "").replace(" ", "_")
    return f"{key} {millis(event.time):015} {event.id} {run} {branch}"


def is_incidental(error: Event) -> bool:
    """Whether it is anything but a failure of the project's own tests, build or lint."""
    return bool(error.data.get("incidental") or error.data.get("casual"))


def is_outdated(error: Event) -> bool:
    """Whether earlier rules found it in a run, which today's rules have read again."""
    from_a_run = error.kind == "error" and {"derived_from", "tool", "place"} <= error.data.keys()
    return from_a_run and error.data.get("reading") != READING


def normalized(fingerprint: str) -> str:
    """A fingerprint as it is indexed, however it was imported or typed."""
    return "_".join(fingerprint.lower().split())


def fingerprint(event: Event) -> str:
    given = event.data.get("fingerprint")
    if type(given) in (str, int) and (key := normalized(str(given)[:100])):
        return key
    from gitmem_errors.former import fingerprint_of

    return fingerprint_of(event)


class ErrorHistory:
    """Reads only what it is asked about, so that labelling a hit stays cheap in a large memory."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._retired = memory.ids_with("retired")
        self._values: dict[str, dict[str, list[str]]] = {}
        self._whole: set[str] = set()
        self._passes: dict[str, dict[tuple[str, ...], _ByBranch]] = {}  # by check and spans
        self._arrivals: dict[int, dict[str, int]] = {}

    def fingerprints(self) -> list[str]:
        """Every error, the most recently seen first."""
        latest: dict[str, str] = {}
        for field in (FIX, "error.seen", "error.check", "error.passed"):
            found = self._values[field] = {}
            for value in self._memory.values(field):
                key, _, rest = value.partition(" ")
                found.setdefault(key, []).append(rest)
            self._whole.add(field)
            if field in (FIX, "error.seen"):
                latest |= {key: values[-1] for key, values in found.items()}
        for key in list(self._values[FIX]):
            if self.known_as(key) != [key]:  # the fix is listed with the errors that it now names
                del latest[key]
        return sorted(latest, key=latest.__getitem__, reverse=True)

    def known_as(self, fingerprint: str) -> list[str]:
        """The fingerprints of today that one from an earlier release stands for, or itself."""
        if self._of("error.seen", fingerprint):
            return [fingerprint]
        return self._of("error.renamed", fingerprint) or [fingerprint]

    def formerly(self, fingerprint: str) -> list[str]:
        return self._of("error.former", fingerprint)

    def count(self, fingerprint: str) -> int:
        return len(self._of("error.seen", fingerprint))

    def status(self, fingerprint: str) -> str:
        """An error that is known only from a teammate's fix is fixed.

        A retired one that fails again is open again.
        """
        last = next(self.failures(fingerprint), None)
        if self._retired:
            latest = [last] if last else self.shared(fingerprint)[-1:]
            if any(mark.id in self._retired for mark in latest):
                return "retired"
        return "open" if last and not self._has_passed(fingerprint, last) else "fixed"

    def failures(self, fingerprint: str) -> Iterator[Mark]:
        """Newest first."""
        marks = map(_mark, reversed(self._of("error.seen", fingerprint)))
        for _, group in groupby(marks, lambda mark: mark.time):
            tied = list(group)
            yield from sorted(tied, key=self._arrival, reverse=True) if len(tied) > 1 else tied

    def repairs(self, fingerprint: str) -> Iterator[tuple[Mark, Mark]]:
        """Each time that the error went away: its last failure and the pass. Newest first."""
        later = None
        for failure in self.failures(fingerprint):
            if repair := self._repair(fingerprint, failure, later):
                yield repair
            later = failure

    def repair_of(self, fingerprint: str, id: str) -> tuple[Mark, Mark] | None:
        """The repair that followed this very failure, if one did."""
        later = None
        for failure in self.failures(fingerprint):
            if failure.id == id:
                return self._repair(fingerprint, failure, later)
            later = failure
        return None

    def shared(self, fingerprint: str) -> list[Mark]:
        """The fixes that were sent to the team or came from it, oldest first."""
        keys = [fingerprint, *self._of("error.same", fingerprint)]
        return sorted(_mark(value) for key in keys for value in self._of(FIX, key))

    def began(self, fingerprint: str, failure: Mark, since: int) -> Mark:
        """The first failure of the unbroken row up to this one. It stops once past `since`."""
        first = failure
        for earlier in self.failures(fingerprint):
            if first.time < since:
                break
            if earlier.time < first.time:
                passed = self._pass_after(fingerprint, earlier)
                if passed and passed.time <= first.time:
                    break
                first = earlier
        return first

    def _repair(self, key: str, failure: Mark, later: Mark | None) -> tuple[Mark, Mark] | None:
        """The failure and its pass, unless the error was seen again before that."""
        passed = self._pass_after(key, failure)
        return (
            (failure, passed) if passed and (not later or self._precedes(passed, later)) else None
        )

    def _pass_after(self, fingerprint: str, failure: Mark) -> Mark | None:
        first = None
        for mark in self._passes_after(self._of("error.check", fingerprint), failure):
            if not first or self._precedes(mark, first):
                first = mark
        return first

    def _has_passed(self, fingerprint: str, failure: Mark) -> bool:
        """Any pass will do, so the checks that have been read already are tried first."""
        keys = sorted(self._of("error.check", fingerprint), key=lambda key: key not in self._passes)
        return any(self._passes_after(keys, failure))

    def _passes_after(self, keys: list[str], failure: Mark) -> Iterator[Mark]:
        """Each check's next pass on each branch that counts; several if their times tie."""
        spans = self._spans_since(failure.time) if keys else ()
        for key in keys:
            for marks in self._passes_that_count(key, failure, spans):
                first = None
                for at in range(bisect_left(marks, f"{failure.time:015}"), len(marks)):
                    mark = _mark(marks[at])
                    if first and mark.time > first.time:
                        break
                    if self._precedes(failure, mark):
                        yield (first := mark)

    def _passes_that_count(
        self, key: str, failure: Mark, spans: tuple[str, ...]
    ) -> Iterator[list[str]]:
        """The check's passes on the failure's branch, or on one that was started after it."""
        passes = self._passes_by_branch(key, spans)
        if any(branch not in (failure.branch, "") for branch in passes):
            passes = self._passes_by_branch(key, ())  # to see when the other branches began
        tries = _MAX_NEW_BRANCHES
        for branch, marks in passes.items():
            if branch == failure.branch or not (branch and failure.branch):
                yield marks
            elif tries and (first := _mark(marks[0])).time >= failure.time:
                tries -= 1
                earlier = Period(None, failure.time) & ~Match("id", first.id)
                if not self._memory.find(Match("branch", branch) & earlier, limit=1):
                    yield marks

    def _spans_since(self, time: int) -> tuple[str, ...]:
        """The starts of the stamps from this time on, to spare reading years of passes."""
        if "error.passed" in self._whole:
            return ()
        digits = max(_LEAST_SPAN_DIGITS, len(str(max(self._last_run - time, 0))))
        return tuple(sorted({f"{end:015}"[:-digits] for end in (time, max(time, self._last_run))}))

    @cached_property
    def _last_run(self) -> int:
        runs = self._memory.find(Match("kind", "check", "tool"), limit=1)
        return millis(runs[0].time) if runs else 0

    def _passes_by_branch(self, key: str, spans: tuple[str, ...]) -> _ByBranch:
        """With no spans, all of them."""
        known = self._passes.setdefault(key, {})
        if spans not in known:
            values = [] if spans else self._of("error.passed", key)
            for span in spans:
                found = self._memory.values("error.passed", f"{key} {span}")
                values += [value[len(key) + 1 :] for value in found]
            grouped = known[spans] = {}
            for value in values:
                grouped.setdefault(value.rpartition(" ")[2], []).append(value)
        return known[spans]

    def _precedes(self, first: Mark, second: Mark) -> bool:
        if first.time != second.time:
            return first.time < second.time
        return self._arrival(first) < self._arrival(second)

    def _arrival(self, mark: Mark) -> int:
        if mark.time not in self._arrivals:
            then = Period(mark.time, mark.time)
            tied = self._memory.find(Match("kind", "check", "tool", "error") & then)
            self._arrivals[mark.time] = {event.id: -at for at, event in enumerate(tied)}
        order = self._arrivals[mark.time]
        return order.get(mark.run, order.get(mark.id, 0))

    def _of(self, field: str, key: str) -> list[str]:
        known = self._values.setdefault(field, {})
        if key not in known and field not in self._whole:
            known[key] = [value[len(key) + 1 :] for value in self._memory.values(field, key + " ")]
        return known.get(key, [])


def _mark(value: str) -> Mark:
    time, id, run, branch = value.split(" ", 3)
    return Mark(int(time), id, run, branch)
