"""The reply of `git mem history`."""

from functools import partial
from typing import Literal

from gitmem.answers.history import from_memory
from gitmem.answers.history.of_file import file_history
from gitmem.answers.why import place
from gitmem.contract.replies import HistoryReply
from gitmem.index.snapshot import Snapshot
from gitmem.workspace.workspace import Workspace


def history(
    workspace: Workspace,
    snapshot: Snapshot,
    path: str,
    content: Literal["none", "patch", "full"],
    limit: int | None,
    skip: int,
    max_bytes: int,
) -> HistoryReply:
    repo, redactor = workspace.repo, workspace.redactor
    asked = place.parse(workspace, path)
    if asked != place.Asked(asked.path) and place.is_file(repo, asked.path):
        from gitmem.answers.history.of_lines import line_history

        return line_history(workspace, snapshot, asked, content, limit, skip, max_bytes)
    return file_history(
        repo,
        workspace.objects,
        workspace.path(path),
        content=content,
        limit=limit,
        skip=skip,
        max_bytes=max_bytes,
        events_at=partial(from_memory.events_around, repo, redactor, snapshot),
        untouched=partial(from_memory.commits_not_touching, redactor, snapshot),
    )
