"""A bundle for a prompt: what bears on a task, ranked, cited and within a budget."""

from gitmem.answers.context.citations import citations
from gitmem.answers.context.files import likely_files
from gitmem.answers.context.items import Item, distinct
from gitmem.answers.context.packing import Budget, pack
from gitmem.base.errors import UsageError, check_range
from gitmem.contract.replies import ContextReply
from gitmem.git.objects import Objects
from gitmem.search.hits import Results
from gitmem.search.request import Request
from gitmem.search.searcher import Searcher
from gitmem.workspace.workspace import Workspace

_DEFAULT_TOKENS = 2000

_ITEMS = 20  # unless more are asked for
_MAX_ITEMS = 200
_MAX_BUDGET = 10_000_000
_MAX_LOOKED_AT = 1000


def bundle(
    workspace: Workspace,
    searcher: Searcher,
    task: str,
    max_chars: int | None,
    max_tokens: int | None,
    min_items: int,
    require_citations: bool,
) -> ContextReply:
    if not task.strip():
        raise UsageError('say what the task is, as in `git mem context "add password reset"`')
    check_range("the character budget", max_chars, 1, _MAX_BUDGET)
    check_range("the token budget", max_tokens, 1, _MAX_BUDGET)
    check_range("the least number of items", min_items, 0, _MAX_ITEMS)
    budget = Budget(max_chars, max_tokens if max_chars or max_tokens else _DEFAULT_TOKENS)
    hits, items = _candidates(
        searcher, workspace.objects, task, max(_ITEMS, min_items), require_citations
    )
    packed = pack(items, budget, min_items)
    return {
        "query": task,
        "mode": hits.mode,
        "context": packed.text,
        "items": [item.to_dict(summary) for item, summary in packed.items],
        "files": likely_files(workspace, workspace.catch_up(), hits),
        "quality": {
            "ok": len(packed.items) >= min_items,
            "items": len(packed.items),
            "uncited_items": [item.event.id for item, _ in packed.items if not item.citations],
            "budget_truncated": packed.truncated,
        },
    }


def _candidates(
    searcher: Searcher, objects: Objects, task: str, most: int, cited: bool
) -> tuple[Results, list[Item]]:
    """The hits, and the best items. Duplicates and uncited items do not count."""
    fetch = 2 * most
    while True:
        hits = searcher.search(Request(task, fetch, "smart"))
        items = (Item(hit, citations(objects, hit)) for hit in hits)
        found = distinct([item for item in items if item.citations or not cited])
        if len(found) >= most or len(hits) < fetch or fetch >= _MAX_LOOKED_AT:
            # Whoever starts on a task needs today's code first, however well the old matches.
            return hits, sorted(found[:most], key=lambda item: "code_gone" in item.hit.factors)
        fetch = min(5 * fetch, _MAX_LOOKED_AT)
