"""What the index holds of a decision, so that its status and reach are known without reading it."""

import json
import re

from gitmem import Event
from gitmem_decisions.events import path_key, texts, title_key
from gitmem_decisions.folders import SUFFIXES, home_of, is_usual, number_of
from gitmem_decisions.status import CHANGED, REWORDED, STATED, STATES

_MAX_TARGETS = 20
_MAX_NAMES = 50
# A larger commit touches files in passing, and a warning on each would teach people to ignore it.
_MAX_GOVERNED = 10
_INCIDENTAL = re.compile(
    r"(?:^|/)("
    r"(?:change-?log|changes|history|news|release[-_]?notes|releases|whatsnew|authors|contributors)"
    r"(?:[-_.]v?\d[\w.]*)?(?:\.(?:md|markdown|rst|txt|adoc))?$"
    r"|(?:\.changeset|changelog\.d|changelogs?|newsfragments|relnotes|release-?notes)"
    r"/(?=.*\.(?:md|rst|txt|adoc|ya?ml|feature|bugfix)$)"
    r"|[^/]+[.-]lock(?:\.json|\.yaml)?$|go\.sum$)",
    re.IGNORECASE,
)
_HEX_ID = re.compile(r"[0-9a-f]{4,64}")
_RECORD_NUMBER = re.compile(r"adr[ _-]?(\d{1,6})|(\d{1,5})")


def fields(event: Event) -> dict[str, list[str]]:
    found = _statement(event)
    if event.kind != "decision":
        return found
    found["decision"] = [event.id]
    found["decision.title"] = [f"{title_key(event.title)} {event.id}"]
    if (source := _source(event)) and not event.data.get("same_status"):
        found["decision.commit"] = [f"{source} {event.id}"]
    if event.data.get("inferred"):
        found["decision.is"] = []  # until a person accepts it
    else:
        found["decision.is"] = ["firm"] if source else ["firm", "recorded"]
    chose_files = not ("derived_from" in event.data or "rewords" in event.data)
    if _record(event) or (not chose_files and len(event.files) > _MAX_GOVERNED):
        found["decision.names"] = _names(event)
    else:
        found["decision.is"].append("governing")
        found["decision.spares"] = [] if chose_files else _incidental(event)
    return found


def _incidental(event: Event) -> list[str]:
    """The files that any change touches, such as a changelog, unless the decision names them."""
    words = f"{event.title}\n{event.text}".lower()
    return [
        path
        for path in event.files
        if (found := _INCIDENTAL.search(path)) and not _names_it(words, found[1].lower())
    ]


def _names_it(words: str, name: str) -> bool:
    if name.startswith("changelog"):
        return "changelog" in words
    return "." in name and name in words


def _source(event: Event) -> str:
    return (event.commit or "")[:64].replace(" ", "") if "derived_from" in event.data else ""


def _record(event: Event) -> str:
    return "".join(texts(event.data.get("record"))[:1])[:1000]


def _statement(event: Event) -> dict[str, list[str]]:
    """Only a decision that might not be active, or might retire another, has a statement."""
    data, source, path = event.data, _source(event), _record(event)
    mark = _mark(event)
    links = {
        name: references
        for name in ("supersedes", "superseded_by", "moved_to")
        if (references := _references(texts(data.get(name)), path))
    }
    if not (source or links or mark != "active"):
        return {}
    found = {}
    if path and isinstance(number := data.get("number", number_of(path)), int):
        found["decision.number"] = [f"{number} {event.id} {home_of(path)}"]
    if path and "reading" in data:
        links["reading"] = [str(data["reading"])]
    if path and not is_usual(path):
        links["listed"] = [path]
    if source and not (links or path) and mark == "active":
        return {"decision.stated": [f"{source} {event.id}"]}
    sort = STATED if not path else REWORDED if data.get("same_status") else CHANGED
    time = "".join(texts(data.get("version_time"))) or event.time
    statement = [time, event.id, source, mark, sort, links]  # as `status.Statement` takes them
    return found | {"decision.statement": [json.dumps(statement, separators=(",", ":"))]}


def _mark(event: Event) -> str:
    """The status that the event gives itself. A record that has moved counts as superseded."""
    if event.kind != "decision":
        return "superseded"
    mark = str(event.data.get("status")).lower()
    return mark if mark in STATES else "active"


def _references(targets: list[str], record: str) -> list[str]:
    """Each target in the form that `Statuses._named` reads: a letter for its sort, and a key."""
    found = []
    for target in targets[:_MAX_TARGETS]:
        target = target[:300].strip()
        words = re.sub(r"[(\[].*", "", target.lower()).replace("adr ", "adr").replace(",", " ")
        parts = [word.strip("`'\".#") for word in words.split() if word not in ("and", "commit")]
        references = [_reference(part, record) for part in parts]
        if target.lower().endswith(SUFFIXES):
            found.append("=" + path_key(target))
        elif references and all(references):
            found += references
        else:
            found.append("t" + title_key(target))
            # As in "1a2b3c4d Keep jobs in memory". A word of hex letters alone is only a word.
            if references and len(parts[0]) >= 7 and not parts[0].isalpha() and references[0]:
                found.append(references[0])
    return found[:_MAX_TARGETS]


def _reference(word: str, record: str) -> str:
    if number := _RECORD_NUMBER.fullmatch(word):
        return f"n{int(number[1] or number[2])} {home_of(record)}"
    if _HEX_ID.fullmatch(word) and (len(word) >= 8 or not word.isalpha()):
        return ("=" if len(word) == 16 else "i") + word
    return ""


def _names(event: Event) -> list[str]:
    """The files and folders that the decision's own words name."""
    words = dict.fromkeys(
        word.removeprefix("./").rstrip(".")
        for word in re.findall(r"[\w./@+-]+", f"{event.title}\n{event.text}")
    )
    named = [word.rstrip("/") for word in words if "/" in word and not word.startswith("/")]
    if not _record(event):
        named += [f for f in event.files if "." in (base := f.rpartition("/")[2]) and base in words]
    return named[:_MAX_NAMES]
