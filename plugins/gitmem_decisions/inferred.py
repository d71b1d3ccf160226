"""Decisions inferred from commits that plainly state a choice. Few and right beats many."""

import re

from gitmem import Event, event_id
from gitmem_decisions import prose
from gitmem_decisions.events import decision, stated_in, texts, title_key

_MAX_SUBJECT = 200
_MAX_TEXT = 2000
_MAX_FROM_BODY = 5
# Every commit comes here, and nearly all leave at this test.
_CUES = re.compile(r"drop|support|deprecat|replac|switch|migrat|instead|favou?r|requir|!:")
_SUBJECT = re.compile(
    r"(?:\[[^\]]*\] ?)?(?:(?P<area>[\w./ -]{1,25})(?:\((?P<scope>[^)]*)\))?(?P<breaking>!)?: +)?"
    r"(?P<words>.+?)(?: ?\(#\d+\))*\.?"
)
_BREAKING = re.compile(r"^BREAKING[ -]CHANGES?:(?!\s*(?i:none|n/a|no)\W*$)", re.MULTILINE)
_UPGRADE = re.compile(r"(?:update|upgrade|bump) (?!node|python)\S+ (?:from|to) v?\d|\S+@\W?\d")
_PLATFORM = (
    r"(?:eol )?(?:python|py|pypy|node(?:\.?js)?|ruby|php|java|jdk|go|rust|ios|android|windows|macos"
    r"|ie|django|rails) ?(?:[<>]=? ?)?v?\d"
)
_POLICY = re.compile(
    r"(?:drop(?:ped|s)?|remove[ds]?|end) (?:support (?:for|of) |(?:\S+ ){1,4}support$)"
    r"|(?:stop supporting|no longer support|deprecate) "
    rf"|(?:drop(?:ped|s)?|require) {_PLATFORM}"
)
_REPLACEMENT = re.compile(
    r"(?:switch(?:ed)?|migrated?) (?:\S+ ){0,4}to \S"
    r"|replaced? (?:\S+ ){1,3}(?:with|by) (?:\S+ ){0,2}\S+$"
    r"|use (?:\S+ ){1,2}instead of (?:\S+ )?\S+$"
    r"|(?:drop|remove) (?:\S+ ){1,3}in favou?r of "
)
_ASIDE = re.compile(
    r"\b(?:docs?|documentation|readme|changelog|tests?|testing|examples?|typos?|links?|urls?|badges?"
    r"|comments?|unused|unneeded|leftover|revert|wip|fixup|style|https?)\b"
)
# One thing replacing another is a choice of the project's when it changes what the project uses.
_MANIFEST = re.compile(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|requirements[^/]*\.(?:txt|in)|package\.json"
    r"|Cargo\.toml|go\.mod|Gemfile|pom\.xml|build\.gradle(?:\.kts)?|composer\.json|CMakeLists\.txt"
    r"|\.pre-commit-config\.yaml|[^/]+\.(?:csproj|gemspec))$"
)


def decisions(commit: Event) -> list[Event]:
    """A merge only repeats what its commits say, so it gives none."""
    if not (found := _from_subject(commit) or _from_prose(commit)):
        return []
    if commit.title.lower().startswith(("revert", "fixup!", "squash!", "amend!", "merge ")):
        return []
    if len(texts(commit.data.get("parents"))) > 1:
        return []
    by_id = {event_id("inferred", title_key(made.title)): made for made in found}
    return [
        stated_in(commit, made.replace(data=made.data | {"inferred": True}), id)
        for id, made in list(by_id.items())[:_MAX_FROM_BODY]
    ]


def _from_prose(commit: Event) -> list[Event]:
    if not commit.text:
        return []
    found = list(prose.choices(commit.text))
    lower = commit.title.lower()
    if len(lower) <= _MAX_SUBJECT and (prose.has_cue(lower) or _CUES.search(lower)):
        area, _, words = re.sub(r"(?: ?\(#\d+\))+$", "", commit.title).rpartition(": ")
        if not _ASIDE.search(area.lower()) and (choice := prose.headline(words, commit.text)):
            found = [choice, *(other for other in found if not _repeats(other, choice))]
    return [decision(*choice) for choice in found]


def _repeats(one: prose.Choice, other: prose.Choice) -> bool:
    """A body often says what its subject does, in other words."""
    words, known = (set(re.findall(r"\w{3,}", each.title.lower())) for each in (one, other))
    return len(words & known - {"instead", "rather", "than", "the", "not"}) >= 2


def _from_subject(commit: Event) -> list[Event]:
    breaking = "BREAKING" in commit.text and _BREAKING.search(commit.text)
    if len(commit.title) > _MAX_SUBJECT or not (breaking or _CUES.search(commit.title.lower())):
        return []
    subject = _SUBJECT.fullmatch(commit.title.strip())
    if not subject:
        return []
    if _UPGRADE.match(subject["words"].lower()):  # routine, even when it is marked as breaking
        return []
    if not (breaking or subject["breaking"] or _states_choice(subject, commit.files)):
        return []
    return [Event("decision", subject["words"], commit.text[:_MAX_TEXT])]


def _states_choice(subject: re.Match[str], files: list[str]) -> bool:
    words = subject["words"].lower()
    if _ASIDE.search(subject[0].lower()):
        return False
    if _POLICY.match(words):
        return True
    return bool(_REPLACEMENT.match(words)) and any(map(_MANIFEST.search, files))
