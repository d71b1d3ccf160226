"""What became of an event's work. Every hit asks, so the answers come from caches of ids."""

import contextlib
import zlib
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from tantivy import FieldType, Order, Query

from gitmem.capture.refresh import SEEN
from gitmem.event import Event, dump_json
from gitmem.git import reach
from gitmem.git.repo import GitError, encode_path
from gitmem.index import ranking
from gitmem.index.documents import origin
from gitmem.index.parts import Parts
from gitmem.index.snapshot import SCHEMA, Snapshot, combine, during
from gitmem.vql.conditions import Match

ELSEWHERE = "not_in_current_branch"

_FATES = ("reverted", ELSEWHERE, "abandoned")  # the labels that a prompt takes from its commits
_MAX_LINKED_AT_ONCE = 100


def labels(parts: Parts, snapshot: Snapshot, event: Event) -> dict[str, Any]:
    ledger = snapshot.ledger
    elsewhere = _kept(parts, snapshot, _elsewhere)  # for any hit, so that the worker warms it
    if event.kind in ("prompt", "edit"):
        return _of_work(parts, snapshot, event)
    if not (commit := origin(event)):
        return {}
    if (current := ledger.current(commit)) != commit:
        return {"status": "rewritten", "rewritten_as": current}
    if commit in ledger.abandoned:
        return {"status": "abandoned", "abandoned": True}
    return {ELSEWHERE: True} if _lists(elsewhere, commit) else {}


def warm(parts: Parts, snapshot: Snapshot) -> None:
    """Bring the caches up to date, so that the next search need not."""
    _kept(parts, snapshot, _elsewhere)
    _kept(parts, snapshot, _links)


def _kept(parts: Parts, snapshot: Snapshot, make: Callable[[Parts, Snapshot], bytes]) -> bytes:
    """Once for each snapshot, which is replaced whenever a ref or the log changes."""
    kept: dict[object, tuple[int, bytes]] = vars(snapshot).setdefault("outcomes", {})
    if make not in kept or kept[make][0] != snapshot.ledger.cursor:
        kept[make] = snapshot.ledger.cursor, make(parts, snapshot)
    return kept[make][1]


def _elsewhere(parts: Parts, snapshot: Snapshot) -> bytes:
    """The commits that refs reach and HEAD does not, sorted, a line each."""
    repo = parts.repo
    seen, head = repo.store.read_derived(parts.folder, SEEN), repo.head()[0]
    if head is None:
        return b""
    name = f"elsewhere-{zlib.crc32(encode_path(repo.git_dir)):08x}"  # each worktree has its HEAD
    tips, cuts = seen.get("tips", []), f"{zlib.crc32(dump_json(seen.get('cuts'))):08x}"
    key, (last_key, listed) = " ".join([cuts, head, *tips]), _load(parts, name)
    if key == last_key:
        return listed
    last_cuts, last_head, *last_tips = (last_key + " ").split(" ")
    try:
        if last_cuts == cuts and reach.present(repo, [last_head]):  # walk only what has changed
            found = set(listed.decode().split())
            found.update(reach.walk(repo, {*tips} - {*last_tips}, [head, *filter(None, last_tips)]))
            if head != last_head:
                found.update(reach.walk(repo, [last_head], [head]))
                found.difference_update(reach.walk(repo, [head], [last_head]))
        else:
            found = set(reach.walk(repo, {*tips} - {head}, [head]))
    except GitError:  # a label is not worth a failed search
        return b""
    return _save(parts, name, key, "".join(f"{commit}\n" for commit in sorted(found)))


def _lists(listed: bytes, commit: str) -> bool:
    line = commit.encode(errors="replace") + b"\n"
    starts = range(0, len(listed), len(line))
    at = bisect_left(starts, line, key=lambda start: listed[start : start + len(line)])
    return listed.startswith(line, at * len(line))


def _of_work(parts: Parts, snapshot: Snapshot, event: Event) -> dict[str, Any]:
    """A prompt or an edit shares the fate of its commits, unless one of them still stands."""
    from gitmem.recall.labels import labels as all_labels

    links, commits, at = _kept(parts, snapshot, _links), set[str](), 0
    while (at := links.find(f" {event.id}".encode(), at) + 1) > 0:
        start = links.rfind(b"\n", 0, at) + 1
        commits.add(snapshot.ledger.current(links[start : links.find(b" ", start)].decode()))
    holders = snapshot.all(Match("origin", *commits)) if commits else []
    fates = [all_labels(parts, snapshot, commit) for commit in holders]
    named = [next((name for name in _FATES if fate.get(name)), None) for fate in fates]
    return {} if None in named else next(({name: True} for name in _FATES if name in named), {})


def _links(parts: Parts, snapshot: Snapshot) -> bytes:
    """A line for each recent commit that holds edits: its id, theirs and their prompts'."""
    if not snapshot.has("kind", "edit"):
        return b""
    key, listed = _load(parts, "links")
    if not (commits := _unlinked(snapshot, int(key) if key.isdecimal() else 0)):
        return listed
    from gitmem.recall.why.links import edits_by_commit, prompts_of

    rows = {row.partition(" ")[0]: row for row in listed.decode().splitlines()}
    for commit, edits in edits_by_commit(parts, snapshot, commits).items():
        rows[commit] = " ".join([commit, *(e.id for e in edits + prompts_of(snapshot, edits))])
    return _save(parts, "links", str(snapshot.ledger.cursor), "\n".join(rows.values()))


def _unlinked(snapshot: Snapshot, cursor: int) -> list[Event]:
    """The commits that arrived from this line of the log on, or may hold an edit that did."""
    arrived = Query.range_query(SCHEMA, "seq", FieldType.Integer, cursor, None)
    commits, edits = (snapshot.query(Match("kind", kind)) for kind in ("commit", "edit"))
    queries = [arrived]
    new_edits = combine([edits, arrived])
    for time, _ in snapshot.searcher.search(new_edits, 1, False, "time", order=Order.Asc).hits:
        queries.append(during(time // 1000 * 1000, None))
    seqs = {
        found.seq
        for query in queries
        for found in ranking.newest(snapshot, combine([commits, query]), _MAX_LINKED_AT_ONCE)
    }
    return list(snapshot.events(sorted(seqs)))


def _load(parts: Parts, name: str) -> tuple[str, bytes]:
    """A cache's key and content. One that is missing or damaged has neither."""
    try:
        with open(parts.repo.store.path("derived", parts.folder, name), "rb") as file:
            checksum, key, content = file.readline(), file.readline(), file.read()
    except OSError:
        return "", b""
    whole = checksum == b"%x\n" % zlib.crc32(content, zlib.crc32(key))
    return (key.decode().rstrip("\n"), content) if whole else ("", b"")


def _save(parts: Parts, name: str, key: str, content: str) -> bytes:
    store, kept = parts.repo.store, f"{key}\n{content}".encode()
    with contextlib.suppress(OSError):  # only a cache
        store.write(store.path("derived", parts.folder, name), b"%x\n" % zlib.crc32(kept) + kept)
    return content.encode()
