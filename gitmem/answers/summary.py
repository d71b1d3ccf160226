"""What a range of commits carries. Plugins add the sections."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gitmem.answers.sections import add_sections
from gitmem.base import times
from gitmem.base.errors import UsageError
from gitmem.base.event import Event, commit_event_id, dump_json
from gitmem.contract import fields
from gitmem.contract.event_json import event_json
from gitmem.contract.plugin_types import Section, Work
from gitmem.git import reach
from gitmem.git.repo import Repo
from gitmem.index.queries import Query, combine, having
from gitmem.index.snapshot import Snapshot
from gitmem.links.edits import edits_in, prompts_of
from gitmem.status import branches
from gitmem.vql.conditions import Condition, Every, Match
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:  # these would slow the hook before a push
    from gitmem.contract.conversations import SessionJson
    from gitmem.contract.replies import CommitsSummary, SummaryReply
    from gitmem.search.filters import Filters

MAX_COMMITS = 2000  # of a longer range, only the latest are summarised

_MAX_SESSIONS = 50
_RESERVED_KEYS = ("range", "total", "commits", "sections")


def summary(
    workspace: Workspace, snapshot: Snapshot, range: str | None, conversation: bool
) -> SummaryReply:
    name, commits = _commits_in(workspace.repo, (range or "").strip())
    return {"range": name, **of_commits(workspace, snapshot, commits, conversation=conversation)}


def of_period(
    workspace: Workspace,
    snapshot: Snapshot,
    range: str | None,
    conversation: bool,
    since: str | None,
    author: str | None,
) -> SummaryReply:
    """The commits and conversations of a time or a person: on any branch, or within a range."""
    from gitmem.answers.conversations import listing
    from gitmem.search.filters import Filters

    filters, wanted = Filters(workspace, snapshot, times.now()), list[Condition]()
    if since is not None:
        wanted.append(filters.since(since))
    if author is not None:
        wanted.append(_by(workspace.repo, snapshot, filters, author.strip()))
    living = ~Match(fields.ORIGIN, *snapshot.state.abandoned)
    name, query = "--all", snapshot.query(Every(Match(fields.KIND, "commit"), living, *wanted))
    if range and range.strip():
        name, inside = _commits_in(workspace.repo, range.strip())
        query = combine([query, snapshot.query(Match(fields.ORIGIN, *inside))])
    else:
        query = combine([query, having(fields.ORIGIN)])
    places = snapshot.places(query)
    latest = snapshot.events(seq for _, seq in reversed(places[-MAX_COMMITS:]))
    commits = [event.commit for event in latest if event.commit]
    reply: SummaryReply = {
        "range": name,
        **of_commits(workspace, snapshot, commits, conversation=conversation),
        "total": len(places),
    }
    spoken = snapshot.query(Every(Match(fields.KIND, "prompt", "reply"), *wanted))
    sessions = listing.matching(workspace, snapshot, spoken, _MAX_SESSIONS)["sessions"]
    if name != "--all":
        sessions = [each for each in sessions if _has_commit_in(snapshot, each, query)]
    lines = [f"{each['id'][:8]} {each['title']}{_outcome(each)}" for each in sessions]
    add_sections(reply, [Section("sessions", "Conversations", list(sessions), lines)])
    return reply


def _by(repo: Repo, snapshot: Snapshot, filters: Filters, author: str) -> Condition:
    from gitmem.answers.conversations.reader import address

    if not author:
        raise UsageError("the author is empty; give part of a name or address, or `me`")
    if author.lower() != "me":
        return filters.author(author)
    if not (user := repo.user()):
        raise UsageError("git does not know who you are; set user.name and user.email")
    names = snapshot.values(fields.AUTHOR)
    return Match(fields.AUTHOR, *(name for name in names if address(name) == address(user)))


def _has_commit_in(snapshot: Snapshot, session: SessionJson, commits: Query) -> bool:
    its_own = snapshot.query(Match(fields.ORIGIN, *session["commits"]))
    return bool(snapshot.places(combine([commits, its_own])))


def _outcome(session: SessionJson) -> str:
    return " (edits in no commit)" if session["files"] and not session["commits"] else ""


def of_commits(
    workspace: Workspace, snapshot: Snapshot, commits: Sequence[str], *, conversation: bool = False
) -> CommitsSummary:
    """The summary of these commits, given newest first. "sections" has its lines for people."""
    ids = [commit_event_id(commit) for commit in commits[:MAX_COMMITS]]
    known = {event.id: event for event in snapshot.all(Match(fields.ID, *ids))}
    events = [known[id] for id in ids if id in known]
    reply: CommitsSummary = {
        "total": len(commits),
        "commits": list(map(event_json, events)),
        "sections": [],
    }
    declared = workspace.plugins.collect("gitmem_summary_keys", str)
    keys = [key for key in declared if key not in _RESERVED_KEYS]
    if conversation:
        keys.append("prompts")
    sections = [Section(key, "", [], []) for key in keys]  # their keys are there even if empty
    if events:
        sections += _sections(workspace, snapshot, events, conversation)
    add_sections(reply, sections)
    return reply


def _commits_in(repo: Repo, range: str) -> tuple[str, list[str]]:
    if not range:
        head = repo.head()[0]
        return "HEAD --not --remotes", reach.unpushed(repo, [head], []) if head else []
    dots = "..." if "..." in range else ".."
    start, is_range, end = range.partition(dots)
    base, tip = (_resolved(repo, name or "HEAD", range) for name in (start, end))
    listing = reach.between(repo, f"{base}{dots}{tip}")
    if is_range:
        return range, listing
    if listing:
        return f"{range}..HEAD", listing
    return f"{range} --not --remotes", reach.unpushed(repo, [base], [])


def _resolved(repo: Repo, name: str, range: str) -> str:
    if (commit := repo.resolve(name)) and not commit.startswith("^"):
        return commit
    within = f" in the range {range[:200]}" if name != range else ""
    raise UsageError(f"{name[:200]}{within} is not a commit; a range is written like main..HEAD")


def _sections(
    workspace: Workspace, snapshot: Snapshot, commits: list[Event], conversation: bool
) -> list[Section]:
    edits = edits_in(workspace.repo, workspace.redactor, snapshot, commits)
    files = dict.fromkeys(path for commit in commits for path in commit.files)
    landed = branches.landed_in(workspace, snapshot, {commit.commit or "" for commit in commits})
    work = Work(commits, files, edits=edits, landed=landed)
    answers = workspace.plugins.each("gitmem_summary", _checked, work=work)
    sections = [section for answer in answers for section in answer]
    if conversation:
        prompts = prompts_of(snapshot, edits)
        lines = [f"{prompt.title} {prompt.text}".strip() for prompt in prompts]
        sections.append(Section("prompts", "Prompts", list(map(event_json, prompts)), lines))
    return sections


def _checked(answer: Iterable[Section]) -> list[Section]:
    """A plugin's sections as plain data, so that its mistake is blamed on it."""
    sections = [
        Section(str(s.key), str(s.title), list(map(_plain, s.items)), map(str, s.lines))
        for s in answer
    ]
    for section in sections:
        if section.key in _RESERVED_KEYS:
            raise ValueError(f"a section cannot have the key {section.key!r}")
        dump_json(section.items)
    return sections


def _plain(value: object) -> object:
    if isinstance(value, Event):
        return value.to_dict()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
