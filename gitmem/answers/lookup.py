"""Finding an event by its id, and the events that belong with it."""

from gitmem.base.errors import GitmemError, UsageError
from gitmem.base.event import Event, commit_event_id, strings
from gitmem.contract import fields
from gitmem.contract.conversations import SessionReply
from gitmem.contract.event_json import event_json, labelled
from gitmem.contract.flags import causes
from gitmem.contract.replies import ShowDetails, ShowReply
from gitmem.git.repo import Repo
from gitmem.index.documents import origin
from gitmem.index.ranking import latest_events
from gitmem.index.snapshot import Snapshot
from gitmem.privacy.redact import Redactor
from gitmem.search.filters import commits_like
from gitmem.status.labels import Labeler
from gitmem.vql.conditions import Condition, Match
from gitmem.workspace.workspace import Workspace

_MAX_LINKED = 100
_MIN_COMMIT_PREFIX = 4  # as in git


def resolve(workspace: Workspace, snapshot: Snapshot, name: str) -> Event:
    """The event that an id's prefix, git's name for a commit, or a plugin's name means."""
    return resolve_all(workspace, snapshot, name)[0]


def resolve_all(workspace: Workspace, snapshot: Snapshot, name: str) -> list[Event]:
    """At least one event. Only a plugin's name, such as an error's fingerprint, gives several."""
    if event := _by_id(workspace, snapshot, name):
        return [event]
    if events := list(workspace.plugins.collect("gitmem_resolve", Event, name=name.strip())):
        return events
    if event := _by_team_id(workspace, snapshot, name):
        return [event]
    raise GitmemError(f"no event or commit in the memory has the id {name}")


def _by_id(workspace: Workspace, snapshot: Snapshot, name: str) -> Event | None:
    prefix, state = name.strip().lower(), snapshot.state
    if not prefix:
        raise UsageError("the id is empty")
    found = [snapshot.by_id(id) for id in snapshot.values(fields.ID, prefix, limit=6)]
    commits = set()
    if len(prefix) >= _MIN_COMMIT_PREFIX:
        commits = commits_like(snapshot, prefix)
    found += [_of_commit(snapshot, commit) for commit in commits]
    if not any(found) and (commit := workspace.repo.resolve(name)):
        found = [
            _of_commit(snapshot, commit)
            or commit_events(workspace.repo, workspace.redactor, snapshot, {commit})[0]
        ]
    events = {event.id: event for event in found if event}
    if len(events) > 1:
        listing = "".join(f"\n  {e.id} {e.kind} {e.title[:60]}" for e in list(events.values())[:5])
        raise UsageError(f"{name} is ambiguous; it could be:{listing}")
    if not events:
        return None
    (event,) = events.values()
    if event.kind == "commit" and event.commit in state.rewritten and origin(event):
        return _of_commit(snapshot, event.commit) or event
    return event


def _by_team_id(workspace: Workspace, snapshot: Snapshot, name: str) -> Event | None:
    """What was changed as it was sent has another id in `sync`'s list, and for teammates."""
    from gitmem.log import published

    prefix, shared = name.strip().lower(), published.ids(workspace.repo.store)
    found = [ours for ours, theirs in shared.items() if theirs.startswith(prefix)]
    return snapshot.by_id(found[0]) if len(found) == 1 else None


def _of_commit(snapshot: Snapshot, commit: str) -> Event | None:
    for name in (snapshot.state.current(commit), commit):
        if event := snapshot.by_id(commit_event_id(name)):
            return event
    imported = latest_events(
        snapshot, Match(fields.COMMIT, commit) & Match(fields.KIND, "commit"), 1
    )
    return imported[0] if imported else None


def commit_events(
    repo: Repo, redactor: Redactor, snapshot: Snapshot, commits: set[str]
) -> list[Event]:
    """The events of commits that git has. One that the memory lacks is read, and not recorded."""
    found = {e.commit: e for e in snapshot.all(Match(fields.ORIGIN, *commits))}
    if missing := sorted(commits - found.keys()):
        from gitmem.capture.commits import as_event
        from gitmem.git.commits import parse, read
        from gitmem.git.reach import shallow_commits

        cuts = shallow_commits(repo)
        for batch in map(parse, read(repo, missing)):
            found |= {c.id: redactor.event(as_event(c, None, c.id in cuts)) for c in batch}
    return list(found.values())


def show(
    workspace: Workspace, snapshot: Snapshot, name: str, limit: int | None = None, skip: int = 0
) -> ShowReply | SessionReply:
    """An event, or else a conversation. A conversation's whole id beats the start of an event's."""
    wanted = name.strip().lower()
    is_session = snapshot.has(fields.SESSION, wanted) and not (
        snapshot.has(fields.ID, wanted) or workspace.repo.resolve(name)
    )
    if is_session and (found := _session(workspace, snapshot, name, limit, skip)):
        return found
    try:
        event, *alike = resolve_all(workspace, snapshot, name)
    except UsageError:
        raise
    except GitmemError:
        if found := _session(workspace, snapshot, name, limit, skip):
            return found
        raise
    return _event(workspace, snapshot, event, alike)


def _session(
    workspace: Workspace, snapshot: Snapshot, name: str, limit: int | None, skip: int
) -> SessionReply | None:
    from gitmem.answers.conversations import listing

    session = listing.named(snapshot, name)
    return listing.whole(workspace, snapshot, session, limit, skip) if session else None


def _event(workspace: Workspace, snapshot: Snapshot, event: Event, alike: list[Event]) -> ShowReply:
    named = strings([event.data.get("derived_from")]) + strings(event.data.get("links"))
    named += [other.id for other in alike]
    related: Condition = Match(fields.LINK, event.id) | Match(fields.ID, *named)
    labeler = Labeler(workspace, snapshot)
    labels = labeler.labels(event, whole=True)
    about: ShowDetails = {}
    if event.commit:
        commits = snapshot.state.lineage({event.commit})
        related |= Match(fields.COMMIT if event.kind == "commit" else fields.ORIGIN, *commits)
        if event.kind == "commit" and len(commits) > 1:
            about["earlier_ids"] = sorted(commits - {event.commit})
        if origin(event) and not workspace.repo.resolve(event.commit):
            about["gone"] = True
    related |= Match(fields.COMMIT, *causes(labels))
    related &= ~Match(fields.ID, event.id) & ~Match(fields.IS, fields.BOOKKEEPING)
    work = _work_of(workspace.repo, workspace.redactor, snapshot, event)
    if event.kind == "prompt" or work:
        from gitmem.answers.conversations.meaning import context_of, with_context

        context = context_of(snapshot, event)
        if event.kind == "prompt":
            about["context"] = list(map(event_json, context))
        work = [*context, *with_context(snapshot, work)]
    if event.kind == "commit" and work:
        about["sessions"] = list(dict.fromkeys(e.session for e in work if e.session))
    others = dict.fromkeys([*work, *latest_events(snapshot, related, _MAX_LINKED)])
    linked = [labelled(e, labeler.labels(e)) for e in others]
    return {**labelled(event, labels), **about, "linked": linked}


def _work_of(repo: Repo, redactor: Redactor, snapshot: Snapshot, event: Event) -> list[Event]:
    """For a commit, a prompt or an edit: the events of the other two kinds that go with it."""
    if event.kind not in ("commit", "prompt", "edit") or not snapshot.has(fields.KIND, "edit"):
        return []
    from gitmem.links import edits as links

    if event.kind == "commit":
        edits = links.edits_in(repo, redactor, snapshot, [event])
        return [*links.prompts_of(snapshot, edits), *edits[:_MAX_LINKED]]
    if event.kind == "edit":
        return [
            *links.commits_holding(repo, redactor, snapshot, [event]),
            *links.prompts_of(snapshot, [event]),
        ]
    edits = links.edits_of(snapshot, event)
    return [*links.commits_holding(repo, redactor, snapshot, edits), *edits[:_MAX_LINKED]]
