"""The replies of `sessions`, `show SESSION` and `resume`."""

from gitmem.answers import quoting
from gitmem.answers.conversations import brief, prompts
from gitmem.answers.conversations.progress import Progress, last_work
from gitmem.answers.conversations.reader import Reader, is_request, of_session
from gitmem.base import times, tokens
from gitmem.base.errors import GitmemError, UsageError, check_range
from gitmem.base.event import Event
from gitmem.capture.agents import OFFER_END, OFFER_START
from gitmem.capture.agents.values import string
from gitmem.contract import fields
from gitmem.contract.conversations import ResumeReply, SessionJson, SessionReply, SessionsReply
from gitmem.contract.event_json import event_json
from gitmem.index import ranking
from gitmem.index.queries import Query, combine
from gitmem.index.snapshot import Snapshot
from gitmem.links.sessions import commits_by_session
from gitmem.search.plan import Plan
from gitmem.vql.conditions import Condition, Match
from gitmem.workspace import actor
from gitmem.workspace.workspace import Workspace

_DEFAULT_LIMIT = 20
_MIN_TOKENS = 150
_MAX_TOKENS = 10_000
_MAX_COUNT = 1_000_000
_TITLE = 80  # characters
_TITLE_FROM = 10  # the first so many prompts
_VAGUE = 3  # a title of so few words gets the next request too
_MOST_EDITS = 5000
_SPOKEN = Match(fields.KIND, "prompt", "reply", "conversation", "edit")
_SHOWN = ~Match(fields.IS, fields.BOOKKEEPING)


def sessions(
    workspace: Workspace, snapshot: Snapshot, query: str, limit: int | None
) -> SessionsReply:
    """The conversations in which some event matches the query, the last to end first."""
    check_range("the limit", limit, 1, _MAX_COUNT)
    wanted = Plan(workspace, snapshot, query, times.now()).query() if query.strip() else None
    return matching(workspace, snapshot, wanted, limit or _DEFAULT_LIMIT)


def matching(
    workspace: Workspace, snapshot: Snapshot, query: Query | None, limit: int
) -> SessionsReply:
    ends = []
    for name in snapshot.values(fields.SESSION):
        own = snapshot.query(of_session(name))
        if query is None or snapshot.count(combine([own, query])):
            last = ranking.newest(snapshot, combine([own, snapshot.query(_SPOKEN)]), 1)
            ends += [(found.time, found.seq, name) for found in last]
    names = [name for _, _, name in sorted(ends, reverse=True)]
    return {"sessions": _described(workspace, snapshot, names[:limit]), "more": len(names) > limit}


def named(snapshot: Snapshot, name: str) -> str | None:
    """The conversation with this id, or the only one whose id starts so."""
    if not (prefix := name.strip().lower()):
        raise UsageError("the id is empty")
    found = snapshot.values(fields.SESSION, prefix)
    found = [each for each in found if snapshot.count(snapshot.query(of_session(each) & _SHOWN))]
    if len(found) > 1 and prefix not in found:
        listing = "".join(f"\n  {quoting.plain(each, 50)}" for each in found[:5])
        raise UsageError(f"{name} is ambiguous; it could be the conversation:{listing}")
    return found[0] if found else None


def whole(
    workspace: Workspace, snapshot: Snapshot, session: str, limit: int | None, skip: int
) -> SessionReply:
    check_range("the limit", limit, 1, _MAX_COUNT)
    check_range("the number to skip", skip, 0, _MAX_COUNT)
    lines = lines_by_time(snapshot, of_session(session) & _SHOWN)
    events = list(map(event_json, snapshot.events(lines[skip:][:limit])))
    (about,) = _described(workspace, snapshot, [session])
    return {"session": about, "events": events, "total": len(lines)}


def resume(
    workspace: Workspace, snapshot: Snapshot, name: str | None, max_tokens: int | None
) -> ResumeReply:
    """With no name, the user's last work on this branch, or failing that on any."""
    check_range("the token budget", max_tokens, _MIN_TOKENS, _MAX_TOKENS)
    reader = Reader(workspace, snapshot)
    if name is None:
        if not (found := _last_work(reader)):
            raise GitmemError(
                "you have had no conversation here; `git mem sessions` lists everyone's, and "
                "`git mem resume SESSION` takes any of them"
            )
        name = found.session
    if not (session := named(snapshot, name)):
        raise GitmemError(f"no conversation has the id {name}; `git mem sessions` lists them")
    (about,) = _described(workspace, snapshot, [session])
    progress = Progress(reader, about["id"])
    room = (max_tokens or brief.MAX_TOKENS) - tokens.estimate(f"{OFFER_START}\n{OFFER_END}")
    text = "\n".join([OFFER_START, *brief.brief(snapshot, progress, room), OFFER_END])
    return {"session": about, "context": text, "unfinished": progress.is_unfinished()}


def _last_work(reader: Reader) -> Progress | None:
    """An agent that has only talked so far is not asking about its own conversation."""
    asking = actor.conversation(reader.workspace)
    skipped = [asking] if asking and not Progress(reader, asking).did_work() else []
    branches = (reader.workspace.repo.head()[1], None)
    found = (last_work(reader, branch, without) for without in (skipped, []) for branch in branches)
    return next(filter(None, found), None)


def _described(workspace: Workspace, snapshot: Snapshot, names: list[str]) -> list[SessionJson]:
    edits = {}
    for name in names:
        lines = lines_by_time(snapshot, of_session(name) & Match(fields.KIND, "edit"))
        edits[name] = list(snapshot.events(lines[-_MOST_EDITS:]))
    commits = commits_by_session(workspace.repo, snapshot, edits)
    return [_one(snapshot, name, edits[name], commits[name]) for name in names]


def _one(snapshot: Snapshot, name: str, edits: list[Event], commits: list[Event]) -> SessionJson:
    own = of_session(name)
    lines = lines_by_time(snapshot, own & _SPOKEN) or lines_by_time(snapshot, own & _SHOWN)
    if not (ends := list(snapshot.events([lines[0], lines[-1]]))):
        raise GitmemError(f"the log has lost the conversation {name}; run `git mem verify`")
    first, last = ends[0], ends[-1]
    asked = lines_by_time(snapshot, own & Match(fields.KIND, "prompt"))
    opening = list(snapshot.events(asked[:_TITLE_FROM]))
    about: SessionJson = {
        "id": first.session or name,
        "agent": string(last.data, "agent") or None,
        "title": _title(opening, [*commits, first]),
        "author": first.author,
        "branch": last.branch or first.branch,
        "start": first.time,
        "end": last.time,
        "prompts": len(asked),
        "files": list(dict.fromkeys(path for edit in edits for path in edit.files)),
        "commits": [commit.commit for commit in commits if commit.commit],
    }
    if source := string(first.data, "imported_from"):
        about["imported_from"] = source
    if ref := string(first.data, "shared_from"):
        about["shared_from"] = ref
    return about


def _title(opening: list[Event], others: list[Event]) -> str:
    """The first request that says something, or else a commit's subject."""
    titles = [prompts.title(prompt.text) for prompt in opening if is_request(prompt)]
    titles += [event.title or prompts.title(event.text) for event in others]
    titles = list(dict.fromkeys(filter(None, titles))) or [""]
    text = " / ".join(titles[:2]) if len(titles[0].split()) <= _VAGUE else titles[0]
    return quoting.shortened(" ".join(text.split()), _TITLE)


def lines_by_time(snapshot: Snapshot, condition: Condition) -> list[int]:
    return [seq for _, seq in snapshot.places(snapshot.query(condition))]
