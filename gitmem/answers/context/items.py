"""A hit as an item of a bundle: its passages, its sources, and whether another says the same."""

from gitmem.answers.core import duplicates
from gitmem.base.event import merged_by
from gitmem.contract.flags import flags
from gitmem.contract.replies import Citation, ContextItem
from gitmem.search import highlight
from gitmem.search.hits import Hit, marks_of
from gitmem.status import freshness

LONGEST = 3200  # characters of an item, whatever the budget

_PASSAGE = 400  # characters; a longer share is spent on several passages


class Item:
    def __init__(self, hit: Hit, citations: list[Citation]) -> None:
        self.hit = hit
        self.event = hit.event
        self.citations = citations
        self.skipped_lines = {""}  # the blank ones, and those that another item gives

    @property
    def freshness(self) -> str:
        """Not every kind is labelled with it; those go by their age."""
        return self.hit.labels.get("freshness") or freshness.of(self.event)

    @property
    def flags(self) -> list[str]:
        return flags(self.hit.labels)

    def summary(self, width: int) -> tuple[str, bool]:
        """The title and best passages in about `width` characters, and whether any was cut."""
        text, marks = marks_of(self.hit)
        if whole := len(text) <= width:
            shown = text
        else:
            title = _cut(self.event.title, width)
            begin = len(self.event.title) + 1
            shown = f"{title}\n{_passages(text, marks, begin, width - len(title))}"
        lines = (line.rstrip() for line in shown.splitlines())
        kept = (line for line in lines if _without_label(line) not in self.skipped_lines)
        return "\n".join(kept), not whole

    def to_dict(self, summary: str) -> ContextItem:
        return {
            "id": self.event.id,
            "kind": self.event.kind,
            "summary": summary,
            "score": self.hit.score,
            "freshness": self.freshness,
            "flags": self.flags,
            "citations": self.citations,
        }


def distinct(items: list[Item]) -> list[Item]:
    """The items in their order, less those that repeat a better one."""
    by_id = {item.event.id: item for item in items}
    for item in items:  # a commit need not repeat what an item derived from it says
        if source := by_id.get(str(item.event.data.get("derived_from"))):
            source.skipped_lines.update(map(_without_label, item.summary(LONGEST)[0].split("\n")))
    items = _without_repeating_merges(items)
    gists = [item.event.replace(title="", text=item.summary(LONGEST)[0]) for item in items]
    place = {event.id: at for at, event in enumerate(gists)}
    groups = duplicates.groups([gist for gist in gists if gist.text])
    return [items[at] for at in sorted(min(place[e.id] for e in group) for group in groups)]


def _without_repeating_merges(items: list[Item]) -> list[Item]:
    """A merge that only repeats the title of one of these commits is replaced by that commit."""
    commits = {item.event.commit: item for item in items if item.event.kind == "commit"}

    def meant(item: Item) -> Item:
        merged = commits.get(tip) if (tip := merged_by(item.event)) else None
        if not (merged and merged.event.title):
            return item
        lines = f"{item.event.title}\n{item.event.text}".splitlines()
        own = [line for line in lines if line.strip() and not line.startswith("Merge ")]
        return merged if len(own) == 1 and merged.event.title in own[0] else item

    return list(dict.fromkeys(map(meant, items)))


def _cut(title: str, width: int) -> str:
    """Between words if that loses little, since half a name or a number would mislead."""
    if len(title) <= width:
        return title
    space = title.rfind(" ", width // 2, width + 1)
    return title[: space if space > 0 else width] + "…"


def _without_label(line: str) -> str:
    """A line without a label such as `Decision:` before it."""
    label, _, rest = line.strip().partition(": ")
    return rest.strip() if label.isalpha() and rest else line.strip()


def _passages(text: str, marks: list[highlight.Span], begin: int, width: int) -> str:
    if width < _PASSAGE // 10:
        return ""
    spans: list[highlight.Span] = []
    left = [mark for mark in marks if mark[0] >= begin]
    while left and width >= _PASSAGE // 10:
        start, end = highlight.excerpt(text, left, min(width, _PASSAGE), begin)
        spans.append((start, end := min(end, start + width)))
        left = [mark for mark in left if not start <= mark[0] < end]
        width -= end - start
    spans = sorted(spans) or [(begin, begin)]
    spans[-1] = (spans[-1][0], spans[-1][1] + width)  # what is left goes to what follows
    shown, at = "", begin
    for start, end in spans:
        if start > at:
            shown += "…\n" if shown else "…"
        shown += text[max(start, at) : end]
        at = max(at, end)
    return shown + "…" if at < len(text) else shown
