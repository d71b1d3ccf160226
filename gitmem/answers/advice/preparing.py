"""The worker's part of `prepared.py`: working out what the next start and edits will be told."""

from __future__ import annotations

import os
from functools import partial
from typing import TYPE_CHECKING

from gitmem.answers.advice import offer, prepared, relevant
from gitmem.answers.advice.quiet_files import QuietFiles
from gitmem.base import cache, times
from gitmem.capture.agents import wiring
from gitmem.contract import fields
from gitmem.contract.plugin_types import Moment
from gitmem.git import refs
from gitmem.index.ranking import latest_events
from gitmem.plugins import discovery
from gitmem.vql.conditions import Match
from gitmem.workspace.lock import index_lock
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gitmem.answers.advice.prepared import Start

_MONTH = 30 * times.DAY  # records expire after whole numbers of these
_LONGEST = 7 * times.DAY
_EDITS_READ = 100
_FILES_ASKED = 20


def prepare(workspace: Workspace) -> None:
    """Not beside another package's plugin, whose advice and labels may depend on anything."""
    repo = workspace.repo
    if not wiring.recorded(repo.store):
        return
    key = prepared.key(repo, workspace.config)
    workspace.reload_settings()
    if set(discovery.from_others(repo.store)).difference(workspace.config["plugins.disabled"]):
        return
    known = prepared.cache(repo).load(key)
    if not (known and known["start"] and prepared.is_current(repo, known["start"])):
        _save_start(workspace, key)
    _note_quiet_files(workspace)


def _save_start(workspace: Workspace, key: list[object]) -> None:
    """What is appended meanwhile is judged when the answer is used."""
    repo = workspace.repo
    stamp, start = workspace.log.folder_stamp(), _start(workspace)
    with index_lock(repo):  # so that the text cannot be saved after a `forget` has looked for it
        prepared.cache(repo).save(
            {
                "index": workspace.folder.name,
                "lasting": relevant.lasting_kinds(workspace),
                "start": start if workspace.log.folder_stamp() == stamp else None,
            },
            key,
        )


def _note_quiet_files(workspace: Workspace) -> None:
    """Of the files that were edited last, since most edits are to one of those."""
    quiet = QuietFiles(workspace.repo, workspace.config, workspace.folder.name)
    with workspace.current() as snapshot:
        edits = latest_events(snapshot, Match(fields.KIND, "edit"), _EDITS_READ)
        paths = list(dict.fromkeys(path for edit in edits for path in edit.files[:1]))
        quiet.learn(paths[:_FILES_ASKED], partial(offer.has_advice_on, workspace))


def _start(workspace: Workspace) -> Start | None:
    repo, now = workspace.repo, times.now()
    stamp = refs.stamp(repo)
    with workspace.current() as snapshot:
        repo.looked_at.clear()
        draft = offer.draft(workspace, Moment("start", os.urandom(8).hex()))
    files = {path: cache.stamp(path) for path in repo.looked_at}
    # A file that changed just now may have done so after it was read.
    if not stamp or any(_changed_since(path, now - 20) for path in files):
        return None
    dated = {line: time for line, time in draft.times.items() if time} if draft else {}
    months = (_MONTH - (now - times.from_iso(time)) % _MONTH for time in dated.values())
    ages = [(line, times.age(time), time) for line, time in dated.items()]
    if draft and any(f", {age}" not in draft.offer.text.split("\n")[line] for line, age, _ in ages):
        return None  # a minute has just passed
    return {
        "text": draft.offer.text if draft else "",
        "notice": draft.offer.notice if draft else "",
        "ids": draft.offer.ids if draft else [],
        "ages": ages,
        "until": now + min([_LONGEST, *months]),
        "log_end": snapshot.state.cursor,
        "refs": stamp,
        "files": files,
    }


def _changed_since(path: str, millis: int) -> bool:
    return os.path.exists(path) and os.stat(path).st_ctime_ns // 1_000_000 >= millis
