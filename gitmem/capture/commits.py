"""Taking in every commit that the log lacks, by comparing ref tips with those last seen."""

import os
from collections.abc import Iterable, Set
from functools import partial
from typing import TYPE_CHECKING

from gitmem.base import times
from gitmem.base.event import Event, commit_event_id, dump_json, from_line, revision_of
from gitmem.base.progress import Progress
from gitmem.base.runs import ahead
from gitmem.base.text import decode
from gitmem.capture import helper, rewrites, spool
from gitmem.contract import fields
from gitmem.git import commits, reach, refs
from gitmem.git.repo import Repo
from gitmem.index.folder import IndexFolder
from gitmem.index.indexer import Indexer
from gitmem.log import marks
from gitmem.log.intake import prepare
from gitmem.privacy.redact import Redactor

if TYPE_CHECKING:
    from gitmem.index.folder import SeenRefs

MAX_FILES = 60_000
MAX_MESSAGE_CHARACTERS = 500_000
_MAX_PATH_BYTES = 6_000_000  # as JSON

BASELINE = "baseline"
_REREADS = 3


def take_in(repo: Repo, indexer: Indexer, redactor: Redactor, progress: Progress) -> None:
    """Log the new commits, and rewrites of old ones. Doing it twice adds nothing."""
    seen = indexer.folder.seen_refs.load()
    stamp, started = refs.stamp(repo), times.now() // 1000
    with spool.take(repo.store) as notes:
        tips, moves = _tips_and_moves(repo, seen["time"] if seen else started + 1)
        cuts, baseline = sorted(reach.shallow_commits(repo)), _baseline(repo)
        now = set(tips.values())
        last = _usable_tips(repo, seen, now, cuts)
        if last is None:  # after a rebuild, the known commits are not in the snapshot yet
            indexer.commit()
        before = last or set()
        arrived = reach.walk(repo, now - before, [*before, *baseline])
        unreached = reach.walk(
            repo, {*notes.commits, *moves.commits, *before - now}, [*now, *baseline]
        )
        branches = _branches(arrived, refs.branches(repo, tips))
        branches |= {commit: branch for commit, branch in notes.commits.items() if branch}
        _log_new(repo, indexer, redactor, [*unreached, *arrived], branches, progress)
        gone = set(unreached)
        if last is None and not cuts:  # any known commit may have gone since
            unseen = set(indexer.snapshot.values(fields.ORIGIN)).difference(arrived)
            gone |= unseen - reach.reached(repo, unseen, now)
        change = rewrites.RefsMoved(now, set(arrived), gone, [*notes.rewrites, *moves.amends])
        indexer.record(prepare(e, redactor)[1] for e in rewrites.detect(repo, indexer, change))
        indexer.commit()
        seen = {"stamp": stamp, "time": started, "tips": sorted(now), "cuts": cuts}
        indexer.folder.seen_refs.write(seen)


def _tips_and_moves(repo: Repo, since: int) -> tuple[dict[str, str], refs.Moves]:
    """Both of one moment: a commit made between the two reads would pass for an abandoned one."""
    tips = refs.tips(repo)
    for _ in range(_REREADS):
        moves = refs.moves_since(repo, since)
        if not moves.commits or moves.commits[-1] in tips.values():
            break
        earlier, tips = tips, refs.tips(repo)
        if tips == earlier:
            break
    return tips, moves


def _log_new(
    repo: Repo,
    indexer: Indexer,
    redactor: Redactor,
    found: list[str],
    branches: dict[str, str],
    progress: Progress,
) -> None:
    cuts = reach.shallow_commits(repo)
    # A shallow clone's oldest commits are read again once their parents are here.
    deepened = set(indexer.snapshot.values(fields.SHALLOW)) - cuts
    new = [c for c in found if c in deepened or not indexer.knows(commit_event_id(c))]
    convert = partial(_convert, redactor, branches, cuts, deepened)
    done = 0
    for lines in helper.mapped(convert, commits.read(repo, new)):
        done += len(lines)
        if barred := indexer.forgotten:  # a forgotten commit may be back under another id
            lines = [line for line in lines if not marks.match(from_line(line), barred)]
        indexer.record(lines)
        progress("Reading commits", done, len(new))


def _convert(
    redactor: Redactor, branches: dict[str, str], cuts: Set[str], deepened: Set[str], batch: bytes
) -> list[bytes]:
    events = (as_event(c, branches.get(c.id), c.id in cuts) for c in ahead(commits.parse(batch)))
    revised = (revision_of(e, "deepened") if e.commit in deepened else e for e in events)
    return [prepare(event, redactor)[1] for event in ahead(revised)]


def set_baseline(repo: Repo, folder: IndexFolder, *, skip_history: bool) -> None:
    """Leave out all the history that there is now, or stop doing so."""
    store = repo.store
    if skip_history and not os.path.exists(store.path(BASELINE)):
        tips = "\n".join(refs.tips(repo).values())
        store.write(store.path(BASELINE), tips.encode(), durable=True)
    elif not skip_history and os.path.exists(store.path(BASELINE)):
        folder.seen_refs.delete()
        os.unlink(store.path(BASELINE))


def _baseline(repo: Repo) -> list[str]:
    try:
        with open(repo.store.path(BASELINE), "rb") as file:
            return list(filter(reach.is_full_id, decode(file.read()).split()))
    except FileNotFoundError:
        return []


def _usable_tips(
    repo: Repo, seen: "SeenRefs | None", now: set[str], cuts: list[str]
) -> set[str] | None:
    """The tips last seen, if all that they reach is known and can still be walked."""
    if not seen or seen["cuts"] != cuts:
        return None
    before = set(seen["tips"])
    return before if len(reach.present(repo, before - now)) == len(before - now) else None


def _branches(walked: dict[str, list[str]], tips: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each commit, the first of the branches that reaches it."""
    found: dict[str, str] = {}
    for name, tip in tips:
        stack = [tip]
        while stack:
            if (commit := stack.pop()) in walked and commit not in found:
                found[commit] = name
                stack += walked[commit]
    return found


def as_event(commit: commits.Commit, branch: str | None, shallow: bool) -> Event:
    data: dict[str, object] = {
        "parents": commit.parents,
        "author_time": times.to_iso(commit.author_time * 1000),
    }
    if shallow:  # with no parent to compare with, it would seem to add every file
        data["shallow"] = True
    files = _files([] if shallow else commit.changes, data)
    if max(len(commit.subject), len(commit.body)) > MAX_MESSAGE_CHARACTERS:
        data["message_cut"] = True
    return Event(
        "commit",
        commit.subject[:MAX_MESSAGE_CHARACTERS],
        commit.body[:MAX_MESSAGE_CHARACTERS].replace("\r\n", "\n").strip("\n"),
        id=commit_event_id(commit.id),
        time=times.to_iso(commit.time * 1000),
        author=commit.author[:1000],
        files=files,
        commit=commit.id,
        branch=branch,
        data=data,
    )


def _files(changes: list[commits.Change], data: dict[str, object]) -> list[str]:
    """The changed paths. `data` gets a letter for each, in which O marks a rename's old name."""
    files, letters, renames, room = [], [], [], _MAX_PATH_BYTES
    for count, (status, path, old_path) in enumerate(changes):
        names = path + (old_path or "")
        size = len(names) if names.isascii() and names.isprintable() else len(dump_json(names))
        room -= size * (2 if old_path else 1)
        if count == MAX_FILES or room < 0:
            data["files_cut"] = len(changes) - count
            break
        files.append(path)
        letters.append(status)
        if old_path:
            files.append(old_path)
            letters.append("O")
            renames.append([old_path, path])
    if files:
        data["changes"] = "".join(letters)
    if renames:
        data["renames"] = renames
    return files
