"""The files that a task is likely to change: those that similar changes touched, and fit it."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from typing import TYPE_CHECKING

from gitmem.git import trees
from gitmem.git.objects import Missing
from gitmem.git.repo import GitError
from gitmem.index import analysis
from gitmem.index.changes.reading import is_prose
from gitmem.index.documents import origin
from gitmem.index.snapshot import Snapshot
from gitmem.search.hits import Results, terms_of
from gitmem.search.modes.changes.scores import names_in
from gitmem.status.gone import names_today
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gitmem.contract.replies import LikelyFile

_SHOWN = 10
_READ = 40  # files whose content is compared with the task
_READ_BYTES = 500_000  # of each
_SWEEPING = 100  # files; a commit with more says nothing about any of them
_CONTENT = 0.5  # its share of a score
_PATH = 3  # a word in a file's path counts as so many in its content
# Documentation has any task's words and joins any change, so it keeps only this share of its score.
_DOCS = 0.5
_DOCS_FOLDER = r"(?i)^(?:docs?|documentation)/"
_ABOUT_DOCS = r"(?i)\b(?:docs?|document\w*|readme|change ?log|guide|tutorial|manual|typos?)\b"
_K1, _B = 1.2, 0.75


def likely_files(workspace: Workspace, snapshot: Snapshot, hits: Results) -> list[LikelyFile]:
    """Best first, and all in HEAD."""
    try:
        touched = _touched(workspace, snapshot, hits)
    except GitError:  # a clone that lacks HEAD's folders
        return []
    if not touched:
        return []
    fitting = _fitting(workspace, list(touched), hits)
    most, best = max(touched.values()), max(fitting.values(), default=0.0) or 1.0
    scores = {
        path: (1 - _CONTENT) * weight / most + _CONTENT * fitting.get(path, 0.0) / best
        for path, weight in touched.items()
    }
    if not re.search(_ABOUT_DOCS, hits.query):
        scores |= {path: _DOCS * score for path, score in scores.items() if _is_documentation(path)}
    ranked = sorted(scores, key=lambda path: (-scores[path], path))[:_SHOWN]
    return [{"path": path, "score": round(scores[path], 4)} for path in ranked]


def _is_documentation(path: str) -> bool:
    if path.endswith(".txt"):  # as often a build's input, like CMakeLists.txt
        return bool(re.search(_DOCS_FOLDER, path))
    return is_prose(path) or bool(re.search(_DOCS_FOLDER, path))


def _touched(workspace: Workspace, snapshot: Snapshot, hits: Results) -> dict[str, float]:
    """The files of the commits among the hits, under today's names, weighed by those hits."""
    commits = [hit for hit in hits if hit.event.kind == "commit" and origin(hit.event)]
    weights = defaultdict[str, float](float)
    if not commits or (head := workspace.repo.head()[0]) is None:
        return weights
    today = names_today(snapshot, trees.paths(workspace.repo, head))
    top = commits[0].score
    for hit in commits:
        if len(hit.event.files) <= _SWEEPING:
            paths = {today[path] for path in hit.event.files if path in today}
            likeness = (hit.score / top) ** 2 if top else 1.0  # filters alone give no scores
            for path in sorted(paths):
                weights[path] += likeness / math.sqrt(len(paths))
    return dict(sorted(weights.items(), key=lambda item: -item[1])[:_READ])


def _fitting(workspace: Workspace, paths: list[str], hits: Results) -> dict[str, float]:
    """BM25 among these files. Words are counted by their stems' letters, which is quick."""
    stems = {analysis.stem(word) for term in terms_of(hits[0]) for word in term.tokens}
    sought = {stem.removesuffix("i") for stem in stems if len(stem) > 2}
    sought.update(map(analysis.fold, names_in(hits.query)))
    texts = {
        path: _PATH * f"{path} ".lower().encode() + _content(workspace, path) for path in paths
    }
    average = sum(map(len, texts.values())) / len(texts)
    scores = dict.fromkeys(paths, 0.0)
    for word in sorted(sought):
        counts = {path: n for path, text in texts.items() if (n := text.count(word.encode()))}
        rarity = math.log(1 + (len(texts) - len(counts) + 0.5) / (len(counts) + 0.5))
        for path, count in counts.items():
            length = 1 - _B + _B * len(texts[path]) / average
            scores[path] += rarity * count / (count + _K1 * length)
    return scores


def _content(workspace: Workspace, path: str) -> bytes:
    objects = workspace.objects
    if workspace.redactor.is_private(path):
        return b""
    try:
        entry = objects.entry(objects.commit(workspace.repo.head()[0] or ""), path)
        return objects.blob(entry.id, _READ_BYTES).lower() if entry else b""
    except Missing:
        return b""
