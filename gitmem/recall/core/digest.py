"""The whole core, kept under `derived/` as ids and counts until the memory or HEAD changes."""

import contextlib
from collections import Counter
from typing import Any, NamedTuple

from gitmem.index.parts import Parts
from gitmem.index.snapshot import Snapshot
from gitmem.recall.core import standing
from gitmem.recall.labels import labels
from gitmem.vql.conditions import Match

_FILE = "core.json"


class Digest(NamedTuple):
    groups: list[list[str]]  # best first: an entry's id, then those of its near-duplicates
    counts: dict[str, int]  # of the entries, by kind
    reasons: dict[str, int]  # how many events were left out, by cause

    def totals(self) -> dict[str, Any]:
        pruned = sum(self.reasons.values())
        return {"kept": len(self.groups), "pruned": pruned, "counts": self.counts}


def distill(parts: Parts, snapshot: Snapshot) -> dict[str, Any]:
    digest = _rebuilt(parts, snapshot)
    return digest.totals() | {"reasons": digest.reasons}


def current(parts: Parts, snapshot: Snapshot) -> Digest:
    saved = parts.repo.store.read_derived(parts.folder, _FILE)
    if saved.pop("state", None) == _state(parts, snapshot) and tuple(saved) == Digest._fields:
        return Digest(**saved)
    return _rebuilt(parts, snapshot)


def _state(parts: Parts, snapshot: Snapshot) -> list[object]:
    ledger, disabled = snapshot.ledger, parts.config["plugins.disabled"]
    return [ledger.cursor, ledger.stamp, parts.repo.head()[0], *disabled]


def _rebuilt(parts: Parts, snapshot: Snapshot) -> Digest:
    state, digest = _state(parts, snapshot), _digest(parts, snapshot)
    with contextlib.suppress(OSError):  # only a cache
        saved = {"state": state} | digest._asdict()
        parts.repo.store.write_derived(parts.folder, _FILE, value=saved)
    return digest


def _digest(parts: Parts, snapshot: Snapshot) -> Digest:
    belongs = Match("kind", *standing.kinds(parts, snapshot))
    shown = standing.Shown(parts, snapshot).lines(belongs)
    reasons, holding = Counter[str](), []
    for seq in snapshot.lines(snapshot.query(belongs)):
        if seq in snapshot.hidden or not (event := snapshot.event(seq)):
            continue
        about = labels(parts, snapshot, event)
        why = standing.lapse(about) if seq in shown else str(about.get("status", "filtered"))
        if why:
            reasons[why] += 1
        else:
            holding.append(event)
    confirmed = standing.confirmations(snapshot, None)
    groups = standing.merged(standing.in_order(parts, reversed(holding), confirmed))
    reasons["duplicate"] = len(holding) - len(groups)
    reasons["other_kinds"] = snapshot.count(snapshot.query(~belongs & ~Match("is", "bookkeeping")))
    return Digest(
        [[event.id for event in group] for group in groups],
        dict(sorted(Counter(group[0].kind for group in groups).items())),
        dict((+reasons).most_common()),
    )
