"""How far a conversation got: its task, its to-do list, and what became of its edits."""

from functools import cached_property

from gitmem.answers.conversations import passages, prompts
from gitmem.answers.conversations.meaning import is_substantial, last_substantial
from gitmem.answers.conversations.reader import Reader, is_request
from gitmem.base import times
from gitmem.base.event import Event
from gitmem.capture.agents import todos
from gitmem.capture.agents.values import records, string
from gitmem.contract import fields
from gitmem.git import status
from gitmem.vql.conditions import Match, Period

_PROMPTS = 100  # the last so many of each are read
_EDITS = 100
_TODO_CALLS = 100
_REPLIES = 4
_CHAINED = 3  # conversations, each of which continued the one before
_LOOKED_AT = 3
_STALE_AFTER = 3  # new tasks since a to-do list last changed


class Progress:
    """One that opened with "continue" includes the conversation that it continued."""

    def __init__(self, reader: Reader, session: str) -> None:
        self.session, self._reader, self._sessions = session, reader, [session]
        self.prompts = reader.events(session, "prompt", _PROMPTS)
        while len(self._sessions) <= _CHAINED and (earlier := self._continued()):
            self._sessions.insert(0, earlier)
            self.prompts = reader.events(earlier, "prompt", _PROMPTS) + self.prompts

    @cached_property
    def tasks(self) -> list[Event]:
        return [prompt for prompt in self.prompts if is_request(prompt)]

    @cached_property
    def edits(self) -> list[Event]:
        return [edit for edit in self._last("edit", _EDITS) if edit.files]

    @cached_property
    def replies(self) -> list[Event]:
        return self._last("reply", _REPLIES)

    @cached_property
    def last_turn(self) -> Event | None:
        known = [*self.prompts[-1:], *self.replies[-1:], *self.edits[-1:]]
        return max(known, key=lambda event: event.time, default=None)

    @cached_property
    def reply(self) -> Event | None:
        """The last that says something since the last turn of work began, or else that turn's."""
        replies, ended = self.replies, ""
        for prompt in self.prompts[::-1]:
            if not (prompts.is_manners(prompt.text) or prompts.is_chore(prompt.text)):
                replies = [reply for reply in replies if reply.time >= prompt.time]
                break
            ended = prompt.time
        telling = [
            reply for reply in replies if is_substantial(reply) or passages.remains(reply.text)
        ]
        own = [reply for reply in replies if not ended or reply.time < ended]
        return (telling or own)[-1] if telling or own else last_substantial(self.replies)

    @cached_property
    def plan(self) -> Event | None:
        handed_over = [prompt for prompt in self.prompts if prompts.plan_in(prompt.text)]
        plans = handed_over + self._last("contract", 1)
        return max(plans[::-1], key=lambda plan: plan.time, default=None)

    @cached_property
    def check(self) -> Event | None:
        return next(iter(self._last("check", 1)), None)

    @cached_property
    def todo_list(self) -> list[dict[str, str]]:
        """As it last stood. Empty if the conversation has since moved on to other things."""
        for session in self._sessions[::-1]:
            if calls := self._reader.todo_calls(session, _TODO_CALLS):
                since = sum(task.time > calls[-1].time for task in self.tasks)
                return _replayed(calls) if since < _STALE_AFTER else []
        return []

    @cached_property
    def open_items(self) -> list[dict[str, str]]:
        return [item for item in self.todo_list if item["status"] in ("pending", "started")]

    @cached_property
    def files(self) -> dict[str, str]:
        """Each edited file, the latest first, and its state.

        That is `uncommitted`, `committed`, or `unseen` if the edit is in neither place here.
        """
        last_edits = {edit.files[0]: edit for edit in self.edits}
        paths = list(dict.fromkeys(edit.files[0] for edit in self.edits[::-1]))
        changed = status.changed(self._reader.workspace.repo, paths)
        return {path: self._state(last_edits[path], path in changed) for path in paths}

    def files_that_are(self, state: str) -> list[str]:
        return [path for path, found in self.files.items() if found == state]

    @cached_property
    def remains(self) -> str:
        """What the last reply said is still to do, unless more was edited after it."""
        if not self.reply or (self.edits and self.edits[-1].time > self.reply.time):
            return ""
        return passages.remains(self.reply.text)

    def is_unanswered(self) -> bool:
        if not self.tasks or self.files_that_are("committed"):
            return False
        return not self.replies or self.replies[-1].time < self.tasks[-1].time

    def did_work(self) -> bool:
        return bool(self.edits or self.todo_list or self.plan)

    def is_unfinished(self) -> bool:
        if self.open_items or self.files_that_are("uncommitted") or self.is_unanswered():
            return True
        if self.plan and not self.edits:
            return not self._has_commit(self.plan, Match(fields.BRANCH, self.plan.branch or ""))
        if self.reply and self.did_work() and self.remains:
            return not self._has_commit(self.reply, Match(fields.FILE, *self.files), later=True)
        return False

    def _state(self, edit: Event, is_changed: bool) -> str:
        """After a commit, a change in the work tree is someone's later work."""
        if self._has_commit(edit, Match(fields.FILE, edit.files[0])):
            return "committed"
        return "uncommitted" if is_changed else "unseen"

    def _has_commit(self, since: Event, which: Match, *, later: bool = False) -> bool:
        """Whether such a commit was made since the event.

        Within the event's own second the log's order decides; with `later`, none there counts.
        """
        snapshot, start = self._reader.snapshot, times.from_iso(since.time) // 1000 * 1000
        period = Period(start + 1000 if later else start, None)
        commits = Match(fields.KIND, "commit") & which & period
        own = snapshot.lines(snapshot.query(Match(fields.ID, since.id)))
        for time, seq in snapshot.places(snapshot.query(commits)):
            commit = snapshot.event(seq)
            if not commit or commit.commit == since.data.get("head"):
                continue
            if commit.commit in snapshot.state.abandoned:
                continue
            if time > start or since.data.get("head") or (own and seq > own[0]):
                return True
        return False

    def _last(self, kind: str, count: int) -> list[Event]:
        found = [e for session in self._sessions for e in self._reader.events(session, kind, count)]
        return found[-count:]

    def _continued(self) -> str | None:
        opening = next((p for p in self.prompts if not prompts.is_manners(p.text)), None)
        if not (opening and prompts.says_continue(opening.text) and self._reader.is_own(opening)):
            return None
        # What was offered then is on record; the last conversation may have been a mere question.
        for offer in self._reader.events(self._sessions[0], "offer", _PROMPTS):
            if (earlier := string(offer.data, "resumes")) and earlier not in self._sessions:
                return earlier
        return self._reader.latest_own(opening.branch, self._sessions, opening.time)


def last_work(reader: Reader, branch: str | None, without: list[str]) -> Progress | None:
    """The user's last conversation that set a task; or unfinished work that only talk followed."""
    passed, latest = list(without), None
    for _ in range(_LOOKED_AT):
        if not (session := reader.latest_own(branch, passed)):
            break
        passed.append(session)
        progress = Progress(reader, session)
        if progress.did_work():
            return progress if not latest or progress.is_unfinished() else latest
        if progress.tasks:
            latest = latest or progress
    return latest


def _replayed(calls: list[Event]) -> list[dict[str, str]]:
    items: dict[str, dict[str, str]] = {}
    for call in calls:
        if "todos" in call.data:
            items = {}
        for given in records(call.data.get("todos", call.data.get("todo_changes"))):
            id = string(given, "id") or str(len(items) + 1)
            item = items.setdefault(id, {"text": "", "status": "pending"})
            item["text"] = string(given, "text") or item["text"]
            if string(given, "status") in todos.MARKS:
                item["status"] = string(given, "status")
    return [item for item in items.values() if item["text"] and item["status"] != "dropped"]
