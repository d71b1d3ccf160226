"""Fitting results to a number of tokens, by keeping the passages that matter."""

import re
from collections.abc import Callable

from gitmem.base import tokens
from gitmem.base.event import dump_json
from gitmem.search import highlight
from gitmem.search.hits import Hit, Results, marks_of, shortened

_PASSAGE = re.compile(r"\S.{0,300}?(?:[.!?](?=\s)|[。！？]|$)|\S.{0,300}(?!\S)|\S{1,300}", re.M)
_GAP = " … "
_LEAST = 30  # tokens of text that are worth showing
_SHARE = 0.4  # of what is left, for a hit that others follow
_FILES = 5


def fit(results: Results, budget: int, cost: Callable[[Hit], int] | None = None) -> None:
    """Shorten the hits and drop the last, until they cost no more. A hit costs its JSON by default.

    The best hit is never dropped. If even its keys are over the budget, its words alone fit it.
    """
    hits, left = list(results), budget
    results.clear()
    if cost is None:
        results.details |= {"max_tokens": budget, "dropped": len(hits)}
        cost, left = _as_json, budget - tokens.estimate(dump_json(results.to_dict()).decode())
    for place, hit in enumerate(hits, 1):
        room = left if place == len(hits) else int(left * _SHARE)
        kept = _within(hit, room, cost) or _within(hit, left, cost, _LEAST)
        if not kept and hit.rehydrated:
            hit.rehydrated = []
            results.hints.append(f"the files of {hit.event.id[:8]} did not fit; -t raises that")
            kept = _within(hit, left, cost)
        if not kept:
            break
        results.append(kept)
        left -= cost(kept)
    if hits and not results:
        results.append(_cut(hits[0], min(budget // 2, _LEAST), title=budget // 2))
    results.details["dropped"] = dropped = len(hits) - len(results)
    if dropped:
        results.hints.append(f"{dropped:,} more did not fit in {budget:,} tokens; -t raises that")


def _as_json(hit: Hit) -> int:
    return tokens.estimate(dump_json(hit.to_dict()).decode()) + 1


def _within(hit: Hit, room: int, cost: Callable[[Hit], int], most: int = 0) -> Hit | None:
    if cost(hit) <= room:
        return hit
    allowed = most or room
    while allowed >= _LEAST:
        shorter = _cut(hit, allowed, title=_LEAST * 2)
        if (over := cost(shorter) - room) <= 0:
            return shorter
        allowed = min(allowed - 1, max(allowed - over, allowed // 2, _LEAST))
    return None


def _cut(hit: Hit, allowed: int, *, title: int) -> Hit:
    """The passages with the most of the query's words, in their own order."""
    event = hit.event
    changed = event.replace(title=tokens.cut(event.title, title), files=event.files[:_FILES])
    if tokens.estimate(dump_json(event.data).decode()) > _LEAST:
        changed.data = {}
    if tokens.estimate(event.text) > allowed:
        changed.text = tokens.cut(_passages(hit, allowed), allowed)
    return shortened(hit, changed)


def _passages(hit: Hit, allowed: int) -> str:
    text, marks = marks_of(hit)
    begin = len(hit.event.title) + 1
    end = min(len(text), max((mark[1] for mark in marks), default=begin) + allowed * 4)
    spans = [found.span() for found in _PASSAGE.finditer(text, begin, end)]

    def worth(span: highlight.Span) -> int:
        return len({text[a:b].lower() for a, b in marks if span[0] <= a < span[1]})

    chosen, left = list[highlight.Span](), allowed - 2
    ranked = sorted(spans, key=lambda span: -worth(span))
    for span in ranked:
        price = tokens.estimate(text[span[0] : span[1]] + _GAP)
        if price > left or (not worth(span) and chosen and worth(chosen[0])):
            break
        chosen.append(span)
        left -= price
    if ranked and not chosen:
        start, _ = highlight.excerpt(text[: ranked[0][1]], marks, allowed * 3, ranked[0][0])
        chosen = [(start, start + len(tokens.cut(text[start:], allowed - 4)))]
    shown, at = "", begin
    for start, stop in sorted(chosen):
        shown += (_GAP if text[at:start].strip() else text[at:start][:1]) + text[start:stop]
        at = stop
    if text[at:].strip():
        shown += _GAP
    return shown.strip()
