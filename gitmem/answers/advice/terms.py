"""A text's terms, and how much it means that two texts share one."""

import math
from itertools import pairwise

from gitmem.answers.advice import vocabulary
from gitmem.base import lazy_re as re
from gitmem.index import analysis
from gitmem.index.snapshot import Snapshot

_stems = analysis.analyzer(stemmed=True).analyze
_EMPTY = frozenset(vocabulary.EMPTY.split())
_EVERYDAY = frozenset(_stems(vocabulary.EVERYDAY) + vocabulary.EVERYDAY_KOREAN.split())
_PARTICLES = "을를은는에"
_EVERYDAY_WEIGHT = 0.3
_IMAGINED_EVENTS = 2000  # added to the real ones, so that one in five does not count as common


def terms(text: str) -> list[str]:
    """The words that carry meaning, in order, each as the index has it."""
    if text.isascii():
        words = analysis.tokens(text).partition(analysis.GAP)[0].split()
    else:
        words = []
        for start, end, unspaced in analysis.runs(text):
            run = analysis.fold(text[start:end])
            words += _unspaced(run) if unspaced else run.split()
    return _stems(" ".join(word for word in words if word not in _EMPTY))


def joined(text: str) -> set[tuple[str, str]]:
    """The pairs of terms that are parts of one name, such as `send_file` or `--setup-show`."""
    inner = "".join(word.strip("_.-") for word in text.split())
    if not any(sign in inner for sign in "_.-"):  # so that most prompts need no `re`
        return set()
    names = re.findall(r"\b[^\W_]+(?:[_.-]+[^\W_]+)+", text)
    return {pair for name in names for pair in pairwise(terms(name))}


def _unspaced(run: str) -> list[str]:
    if "가" <= run[0] <= "힣":  # a Korean word starts with its stem, and ends in grammar
        return [run[:2]] if len(run) > 1 else []
    pairs = analysis.bigrams(run) if len(run) > 1 else []
    return [pair for pair in pairs if not any(map(_is_hiragana, pair))]  # which is mostly grammar


def _is_hiragana(character: str) -> bool:
    return "ぁ" <= character <= "ゟ"


def is_everyday(term: str) -> bool:
    return term in _EVERYDAY or term[-1] in _PARTICLES or len(term) < 2 or term.isdecimal()


class Weights(dict[str, float]):
    """Each term's rarity in this memory, from `least` to 1. An everyday word's stays low."""

    def __init__(self, snapshot: Snapshot, least: float = 0.1) -> None:
        self._snapshot, self._least = snapshot, least

    def __missing__(self, term: str) -> float:
        count = max(self._snapshot.count_with_stem(term), 1)
        rarity = math.log((self._snapshot.size + _IMAGINED_EVENTS) / count, _IMAGINED_EVENTS)
        self[term] = min(max(rarity, self._least), _EVERYDAY_WEIGHT if is_everyday(term) else 1.0)
        return self[term]
