"""Noting the state of the branch on which a record is made, to tell later where it has landed."""

from gitmem.base.event import Event
from gitmem.git import branch_work, reach, refs
from gitmem.workspace.workspace import Workspace


def marked(workspace: Workspace, event: Event) -> Event:
    """What is recorded on a main line, or where there is none, holds everywhere."""
    repo = workspace.repo
    head, branch = repo.head()
    if not (head and branch) or branch != event.branch or branch in refs.MAIN_LINES:
        return event
    if not workspace.kinds[event.kind].follows_branch:
        return event
    main = branch_work.main_lines(repo, refs.tips(repo))
    if not main or branch in map(refs.branch_of, main):
        return event
    data = event.data | {"branch_head": head}
    if not reach.reached(repo, [head], main.values()):
        data["branch_ahead"] = True
    return event.replace(data=data)
