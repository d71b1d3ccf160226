"""A question about a stretch of history, such as "what changed since 2.1", as a query's filter."""

import re
from typing import NamedTuple

from gitmem.git import tags
from gitmem.search.modes.prose import STOP_WORDS, has_operators
from gitmem.shipping.lookup import shipping
from gitmem.workspace.workspace import Workspace

_NOUN = r"(?:(?:the )?(?:release|version|tag) )?"
_VERSION = r"(?:[\w@/.-]*[0-9](?:[\w+-]|\.(?=\w))*|(?:the )?(?:last|latest|newest) (?:release|tag))"
_RANGE = rf"(?:between |from )?{_NOUN}({_VERSION})(?:\.\.| and | to ){_NOUN}({_VERSION})"
_ONE = rf"(?:(since|after|in|into|for|of|with) )?{_NOUN}({_VERSION})(?: release)?"
_UNRELEASED = r"unreleased|(?:not|\w+n['’]t)(?: yet| been)* (?:released|shipped)"
_REVERTED = r"reverted|reverts|(?:rolled|taken) back"
# These say that changes are wanted, and not which.
_ASKING = """what's whats show list since yet ever anything everything got new change changes
changed commit commits went go happened came landed shipped merged included released main master"""
_NO_TOPIC = STOP_WORDS.union(_ASKING.split())
_CHANGING = frozenset(("change", "changed", "changes", "touched", "modified", "edited", "updated"))
_LATELY = frozenset(("last", "lately", "recently"))
_PATH = r"(?!.*\.\.)[\w.][\w./@+-]*"
_LISTING = r"what|which|who|did|was|were|has|have|any|show|list"  # "why" may lead further back
_MOST_WORDS = 15


class Reading(NamedTuple):
    """`query` has `filter` in the place of `phrase`. It is None if that may not be meant."""

    phrase: str
    filter: str
    query: str | None


def read(workspace: Workspace, query: str) -> Reading | None:
    terms = re.findall(r'\S*"[^"]*"|\S+', query)
    filters = [term for term in terms if re.match(r"-?\w+:\S", term)]
    words = [term for term in terms if term not in filters]
    text = " ".join(words).rstrip("?.")
    if len(words) > _MOST_WORDS or has_operators(text) or "release:" in query:
        return None
    if not (span := _span(workspace, text)):
        return _of_path(text.split(), filters)
    found, meant = span
    before, after = text[: found.start()].split(), text[found.end() :].split()
    rest = [word for word in (*before, *after) if word.strip(",")]
    lists = bool(re.match(rf"(?i)(?:{_LISTING})\b", text))
    if all(word.lower().strip(",") in _NO_TOPIC for word in rest):
        if text.lower().startswith(("when", "why", "how")):
            return None
        return Reading(found[0], meant, " ".join([*filters, meant]))
    if not meant.startswith("release:") or " " not in found[0]:
        return None
    kept = [word for word in rest if word.lower() not in _NO_TOPIC - STOP_WORDS]
    narrowed = " ".join([*filters, meant, *kept])
    return Reading(found[0], meant, narrowed if lists else None)


def _of_path(words: list[str], filters: list[str]) -> Reading | None:
    """A question that asks for nothing but a path's changes: "when was go.mod last changed"."""
    rest = [word for word in words if word.lower() not in _NO_TOPIC | _LATELY | _CHANGING]
    if len(rest) != 1 or _CHANGING.isdisjoint(map(str.lower, words)):
        return None
    path = rest[0].strip("`")
    if not re.fullmatch(_PATH, path) or not re.search(r"/|\.[^\W\d]", path):
        return None
    is_of_any_kind = not any(term.startswith("kind:") for term in filters)
    meant = f"kind:commit file:{path}" if is_of_any_kind else f"file:{path}"
    return Reading(rest[0], meant, " ".join([*filters, meant]))


def _span(workspace: Workspace, text: str) -> tuple[re.Match[str], str] | None:
    """The words that name a stretch of history, and its filter."""

    def matches(pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(rf"(?i)(?<!\S)(?:{pattern})(?![^\s,])", text))

    for found in matches(_RANGE):
        if (start := _release(workspace, found[1])) and (end := _release(workspace, found[2])):
            return found, f"release:{start}..{end}"
    for found in matches(_ONE):
        # With no word to tie it to the question, a version may be another program's.
        is_tied = found[1] or text.lower().startswith("what")
        if is_tied and (name := _release(workspace, found[2])):
            open_end = ".." if (found[1] or "").lower() in ("since", "after") else ""
            return found, f"release:{name}{open_end}"
    for found in matches(_UNRELEASED):
        if name := _latest(workspace):
            return found, f"release:{name}.."
    for found in matches(_REVERTED) if " " in text else ():
        return found, "tag:revert"
    return None


def _release(workspace: Workspace, typed: str) -> str | None:
    if " " in typed:
        return _latest(workspace)
    if typed.isdigit():  # a count or a year
        return None
    final, pre = shipping(workspace).tags()
    return tags.spelled(typed, final | pre) or tags.spelled(f"{typed}.0", final)


def _latest(workspace: Workspace) -> str | None:
    """The newest release that HEAD has."""
    reached = tags.reached_by_head(workspace.repo)
    return next((name for name in reversed(shipping(workspace).tags()[0]) if name in reached), None)
