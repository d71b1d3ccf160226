"""One search over several repositories' memories."""

import os
from collections.abc import Callable

from gitmem.base import times
from gitmem.base.errors import GitmemError
from gitmem.git.repo import Repo
from gitmem.search.hits import Results
from gitmem.search.request import Request

_COUNTS = ("sparse", "dense", "fused", "waiting")


def search(base: str, request: Request, ask: Callable[[str, Request], Results]) -> Results:
    """Each is asked on its own, and the hits are merged by score."""
    roots: dict[str, str] = {}
    for path in request.repos:  # all are checked before any is touched
        repo = Repo.find(os.path.normpath(os.path.join(base, path)))
        roots.setdefault(repo.common_dir, repo.root or repo.git_dir)  # worktrees share a memory
    each = request._replace(repos=(), max_bytes=max(1, request.max_bytes // len(roots)))
    found: dict[str, Results] = {}
    for root in roots.values():
        try:
            found[root] = ask(root, each)
        except GitmemError as error:
            raise type(error)(f"in {root}: {error}") from error
    return _merged(request, found)


def _merged(request: Request, found: dict[str, Results]) -> Results:
    modes = {results.mode for results in found.values() if results or not any(found.values())}
    merged = Results([], request.query, modes.pop() if len(modes) == 1 else "hybrid", [])
    for root, results in found.items():
        for hit in results:
            hit.labels["repo"] = root
            if results.mode == "semantic" and merged.mode != "semantic":
                # Unrelated texts score a half, which would outrank matches of the very words.
                hit.score = max(0.0, hit.score - 0.5)
                hit.factors = {"similarity": hit.score}
        merged += results
        if results or not any(found.values()):
            merged.hints += [f"in {root}: {hint}" for hint in results.hints]
        for name, value in results.details.items():
            if name in _COUNTS:
                merged.details[name] = int(merged.details.get(name, 0)) + int(value)
            else:
                merged.details[name] = value
    if "fused" in merged.details:
        merged.details.pop("any_word", None)
    merged.sort(key=lambda hit: (hit.score, times.from_iso(hit.event.time)), reverse=True)
    del merged[request.limit :]
    return merged
