"""Commits, the edits that they hold, and the prompts that asked for those."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Iterator

from gitmem.base import times
from gitmem.base.event import Event
from gitmem.contract import fields
from gitmem.git import patches, reach
from gitmem.git.patches import Patch
from gitmem.git.repo import GitError, Repo
from gitmem.index.snapshot import Snapshot
from gitmem.links.claims import Matcher
from gitmem.privacy.redact import Redactor
from gitmem.vql.conditions import Condition, Match, Period

MANY_FILES = 200  # of a larger commit, only the files in question are read

_AFTER = 30  # commits after a file's last edit, among which one that holds it is looked for
_MAX_COMMITS = 500


def edits_in(
    repo: Repo, redactor: Redactor, snapshot: Snapshot, commits: list[Event]
) -> list[Event]:
    """The edits that these commits hold, oldest first."""
    held = edits_by_commit(repo, redactor, snapshot, commits).values()
    return _in_order(snapshot, (edit for edits in held for edit in edits))


def edits_by_commit(
    repo: Repo,
    redactor: Redactor,
    snapshot: Snapshot,
    commits: list[Event],
    paths: set[str] | None = None,
) -> dict[str, list[Event]]:
    """For each commit that holds any, its edits; with `paths`, those that went into these files."""
    if not snapshot.has(fields.KIND, "edit"):
        return {}

    def edited(commit: Event) -> list[str]:
        return _edited(snapshot, commit.files if paths is None else paths)

    matcher, found = Matcher(repo, redactor, snapshot), dict[str, list[Event]]()
    for patch in patches_of(repo, after_first_edit(snapshot, commits), edited):
        files = [file for file in patch.files if paths is None or file.path in paths]
        claims = [claim for file in files for claim in matcher.claims(patch, file).values()]
        if edits := list(dict.fromkeys(claim.edit for claim in claims if claim.sure)):
            found[patch.commit] = edits
    return found


def commits_holding(
    repo: Repo, redactor: Redactor, snapshot: Snapshot, edits: list[Event]
) -> list[Event]:
    """The commits that hold any of these edits, oldest first."""
    if not edits:
        return []
    moments: dict[str, list[int]] = {}
    for edit in edits:
        path = edit.files[0] if edit.files else ""
        moments.setdefault(path, []).append(times.from_iso(edit.time))
    commit, seqs = Match(fields.KIND, "commit"), set[int]()
    for path, some in moments.items():
        seqs.update(_soon_after(snapshot, commit & Match(fields.FILE, path), some))
    # The file may have had another name by the time it was committed.
    seqs.update(_soon_after(snapshot, commit, [t for some in moments.values() for t in some]))
    commits = list(snapshot.events(sorted(seqs)[:_MAX_COMMITS]))
    held, ids = edits_by_commit(repo, redactor, snapshot, commits), {edit.id for edit in edits}
    holding = (c for c in commits if any(edit.id in ids for edit in held.get(c.commit or "", ())))
    return _in_order(snapshot, holding)


def prompts_of(snapshot: Snapshot, edits: Iterable[Event]) -> list[Event]:
    """The prompts that asked for these edits, oldest first."""
    return _in_order(snapshot, prompt_by_edit(snapshot, edits).values())


def prompt_by_edit(snapshot: Snapshot, edits: Iterable[Event]) -> dict[str, Event]:
    """By an edit's id, the latest prompt before it in its session."""
    sessions: dict[str, list[tuple[int, int]]] = {}
    found = {}
    for edit in edits:
        if session := (edit.session or "").lower():
            if session not in sessions:
                sessions[session] = snapshot.places(snapshot.query(_of_session(session, "prompt")))
            before = bisect_left(sessions[session], _place(snapshot, edit))
            if before and (prompt := snapshot.event(sessions[session][before - 1][1])):
                found[edit.id] = prompt
    return found


def edits_of(snapshot: Snapshot, prompt: Event) -> list[Event]:
    """The edits between a prompt and the next one in its session."""
    session, start = (prompt.session or "").lower(), _place(snapshot, prompt)
    prompts = snapshot.places(snapshot.query(_of_session(session, "prompt")))
    end = next((place for place in prompts if place > start), None)
    edits = snapshot.places(snapshot.query(_of_session(session, "edit")))
    between = (place for place in edits if start < place and (end is None or place < end))
    return list(snapshot.events(seq for _, seq in between))


def read_patches(repo: Repo, commits: Iterable[str], paths: Iterable[str] = ()) -> list[Patch]:
    """The patches that git can still make: a commit may be pruned, or its files never fetched."""
    commits, paths = list(commits), list(paths)
    try:
        return patches.of_commits(repo, commits, paths)
    except GitError:
        if len(commits) == 1:
            return []
        halves = commits[: len(commits) // 2], commits[len(commits) // 2 :]
        return [patch for half in halves for patch in read_patches(repo, half, paths)]


def patches_of(
    repo: Repo, commits: Iterable[Event], wanted: Callable[[Event], Collection[str]]
) -> Iterator[Patch]:
    """Of a commit with many files, only those that `wanted` gives are read."""
    usable = {c.commit: c for c in commits if c.commit and reach.is_full_id(c.commit)}
    whole = []
    for id, commit in usable.items():
        if len(commit.files) > MANY_FILES:
            if paths := wanted(commit):
                yield from read_patches(repo, [id], paths)
        elif not commit.data.get("shallow"):  # which would seem to add every file
            whole.append(id)
    yield from read_patches(repo, whole)


def _edited(snapshot: Snapshot, paths: Iterable[str]) -> list[str]:
    edits = snapshot.all(Match(fields.KIND, "edit") & Match(fields.FILE, *paths))
    return sorted({path for edit in edits for path in edit.files[:1]})[: 10 * MANY_FILES]


def after_first_edit(snapshot: Snapshot, commits: list[Event]) -> list[Event]:
    """Most of a history is older than any edit, and git need not be asked about it."""
    query = snapshot.query(Match(fields.KIND, "edit"))
    earliest, first = snapshot.least(query, "time") or 0, snapshot.least(query, "seq") or 0
    return [
        commit
        for commit in commits
        if times.from_iso(commit.time) + 999 >= earliest or _place(snapshot, commit)[1] > first
    ]


def _soon_after(snapshot: Snapshot, commits: Condition, moments: list[int]) -> list[int]:
    """The commits that were made while these edits were, and the first few after."""
    places = snapshot.places(snapshot.query(commits & Period(min(moments) // 1000 * 1000, None)))
    return [seq for _, seq in places[: bisect_left(places, (max(moments), 0)) + _AFTER]]


def _of_session(session: str, kind: str) -> Condition:
    return Match(fields.SESSION, session) & Match(fields.KIND, kind)


def _place(snapshot: Snapshot, event: Event) -> tuple[int, int]:
    """Its time and its line in the log, as `Snapshot.places` gives them."""
    seqs = snapshot.lines(snapshot.query(Match(fields.ID, event.id)))
    return times.from_iso(event.time), seqs[0] if seqs else snapshot.state.cursor


def _in_order(snapshot: Snapshot, events: Iterable[Event]) -> list[Event]:
    return sorted({e.id: e for e in events}.values(), key=lambda event: _place(snapshot, event))
