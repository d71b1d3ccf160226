"""The facade. Every front end and plugin calls this, so a query means the same everywhere.

Each method imports what it needs, because a search must not pay for the rest at start-up.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from gitmem.base.errors import UsageError, check_range
from gitmem.base.event import Event, as_list, from_line
from gitmem.base.lean_typing import TypeVar
from gitmem.base.progress import Progress
from gitmem.base.settings import MAX_REHYDRATE_BYTES, MODES
from gitmem.git.repo import Repo
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO, Literal

    from gitmem.contract import conversations, replies
    from gitmem.contract.labels import Labels
    from gitmem.contract.review import ReviewReply
    from gitmem.search.hits import Results
    from gitmem.search.request import Request
    from gitmem.search.searcher import Searcher
    from gitmem.vql.conditions import Condition

T = TypeVar("T")
MAX_RESULTS = 1_000_000


class Memory:
    """One repository's memory. Use `Memory.open`, and one Memory from one thread at a time."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        workspace.hand_to_plugins(self)

    @classmethod
    def open(
        cls, path: str | os.PathLike[str] | None = None, *, progress: Progress | None = None
    ) -> Memory:
        """The memory of the repository that holds `path`. Later paths start from that folder.

        `progress(doing, done, total)` is called during long work.
        """
        given = None if path is None else os.fspath(path)
        return cls(Workspace(Repo.find(given), os.path.realpath(given or "."), progress))

    def close(self) -> None:
        self._workspace.close()

    def __enter__(self) -> Memory:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Finding

    def search(
        self,
        query: str,
        *,
        limit: int | None = None,
        mode: str | None = None,
        any_word: bool = False,
        recency: bool = True,
        rehydrate: bool = False,
        max_bytes: int | None = None,
        rerank: bool | None = None,
        max_tokens: int | None = None,
        hyde: bool | str = False,
        repos: Iterable[str | os.PathLike[str]] = (),
    ) -> Results:
        """The best matches of a VQL query. `rehydrate` adds their files, within `max_bytes`.

        `hyde` searches with a made-up answer: your own, or if true, one that gitmem gets.
        `repos` searches those repositories' memories instead of this one's.
        """
        from gitmem.search.request import Request

        self._workspace.reload_settings()
        config = self._workspace.config
        if (mode := config["search.mode"] if mode is None else mode) not in MODES:
            raise UsageError(f"the mode must be one of {', '.join(MODES)}, not {mode!r}")
        check_range("the limit", limit, 1, MAX_RESULTS)
        check_range("the token budget", max_tokens, 1, MAX_RESULTS)
        request = Request(
            query=query,
            limit=limit or config["search.limit"],
            mode=mode,
            any_word=any_word,
            recency=recency,
            rehydrate=rehydrate,
            max_bytes=self._budget(max_bytes, least=1),
            rerank=rerank,
            max_tokens=max_tokens,
            hyde=hyde,
            repos=tuple(_paths(repos)),
        )
        return self._searcher.search(request)

    def activity(self, query: str = "") -> replies.ActivityReply:
        """How many events match a keyword query, in equal steps of whole days."""
        from gitmem.search.activity import histogram

        with self._workspace.current() as snapshot:
            return histogram(self._workspace, snapshot, query)

    def cache_stats(self) -> replies.CacheStats:
        """The size, capacity, hits and misses of the cache of recent results."""
        return self._searcher.cache_stats()

    def clear_cache(self) -> None:
        self._searcher.clear_cache()

    def context(
        self,
        task: str,
        *,
        max_chars: int | None = None,
        max_tokens: int | None = None,
        min_items: int = 0,
        require_citations: bool = False,
    ) -> replies.ContextReply:
        """A bundle of what bears on a task, ready for a prompt."""
        from gitmem.answers.context.bundle import bundle

        with self._workspace.current():
            workspace, searcher = self._workspace, self._searcher
            return bundle(
                workspace, searcher, task, max_chars, max_tokens, min_items, require_citations
            )

    def why(self, path: str, line: int | None = None, end: int | None = None) -> replies.WhyReply:
        """The commits, prompts and records behind a line, a range, a file or `PATH:NAME`."""
        from gitmem.answers.why.answer import why

        with self._workspace.current() as snapshot:
            return why(self._workspace, snapshot, path, line, end)

    def who(self, query: str, *, limit: int = 10) -> replies.WhoReply:
        """The people who know a path, or else a topic, best first."""
        from gitmem.answers.who import who

        check_range("the limit", limit, 1, MAX_RESULTS)
        with self._workspace.current() as snapshot:
            return who(self._workspace, snapshot, query, limit)

    def summary(
        self,
        range: str | None = None,
        *,
        conversation: bool = False,
        since: str | None = None,
        author: str | None = None,
    ) -> replies.SummaryReply:
        """What a range of commits carries; with no range, what a push would.

        With `since` or `author`, which may be "me": that work on any branch, and its conversations.
        """
        from gitmem.answers.summary import of_period, summary

        with self._workspace.current() as snapshot:
            if since is None and author is None:
                return summary(self._workspace, snapshot, range, conversation)
            return of_period(self._workspace, snapshot, range, conversation, since, author)

    def sessions(self, query: str = "", *, limit: int | None = None) -> conversations.SessionsReply:
        """The conversations, newest first; with a query, those in which an event matches it."""
        from gitmem.answers.conversations import listing

        with self._workspace.current() as snapshot:
            return listing.sessions(self._workspace, snapshot, query, limit)

    def resume(
        self, session: str | None = None, *, max_tokens: int | None = None
    ) -> conversations.ResumeReply:
        """A brief of where a conversation's work stopped; by default, the user's last here."""
        from gitmem.answers.conversations import listing

        with self._workspace.current() as snapshot:
            return listing.resume(self._workspace, snapshot, session, max_tokens)

    def distill(self) -> replies.DistillReply:
        """Build the long-term core, and say what was kept and pruned. Nothing is deleted."""
        from gitmem.answers.core.digest import distill

        with self._workspace.current() as snapshot:
            return distill(self._workspace, snapshot)

    def core(
        self,
        query: str | None = None,
        *,
        limit: int | None = None,
        compact: bool = False,
        max_bytes: int | None = None,
    ) -> replies.CoreReply:
        """The long-term core; with a query, its best entries and the files that they cite.

        With no `limit`, a query gives five entries and the listing gives all.
        """
        from gitmem.answers.core.query import core

        budget = self._budget(max_bytes, least=1)
        with self._workspace.current() as snapshot:
            return core(self._workspace, snapshot, self._searcher, query, limit, compact, budget)

    def get(self, id: str) -> Event:
        """The event with this id, or an unambiguous prefix of it, or of this commit."""
        from gitmem.answers import lookup

        with self._workspace.current() as snapshot:
            return lookup.resolve(self._workspace, snapshot, id)

    def show(
        self, id: str, *, limit: int | None = None, skip: int = 0
    ) -> replies.ShowReply | conversations.SessionReply:
        """An event's JSON with its labels, and under "linked" the events that belong with it.

        For a conversation's id: its "events", oldest first; `limit` and `skip` take a part.
        """
        from gitmem.answers import lookup

        with self._workspace.current() as snapshot:
            return lookup.show(self._workspace, snapshot, id, limit, skip)

    def show_file(self, id: str, path: str) -> bytes:
        """A file's exact bytes at the time of an event or commit."""
        from gitmem.search.rehydrate import file_at

        return file_at(self._workspace.objects, self.get(id), self._workspace.path(path))

    def history(
        self,
        path: str,
        *,
        content: Literal["none", "patch", "full"] = "none",
        limit: int | None = None,
        skip: int = 0,
        max_bytes: int | None = None,
    ) -> replies.HistoryReply:
        """Every version of a file, or of `PATH:NAME` or `PATH:A-B`, newest first.

        `max_bytes=0` lifts the cap on content.
        """
        from gitmem.answers.history.answer import history

        check_range("the limit", limit, 1, MAX_RESULTS)
        check_range("the number to skip", skip, 0, MAX_RESULTS)
        budget = self._budget(max_bytes, least=0)
        with self._workspace.current() as snapshot:
            return history(self._workspace, snapshot, path, content, limit, skip or 0, budget)

    # Recording

    def note(
        self, text: str, *, kind: str = "note", files: Iterable[str] = (), tags: Iterable[str] = ()
    ) -> Event:
        """Record a note, learning, preference or contract."""
        from gitmem.capture import notes

        return self.record(notes.note(text, kind, files, tags))

    def record(self, event: Event) -> Event:
        """Record an event, and return it as stored: masked, with its id, time and author.

        If its id is in use, the stored event stays and is returned. A forgotten id is refused.
        """
        from gitmem.workspace import recording

        self._workspace.reload_settings()
        return self._shown_to_hooks(recording.record(self._workspace, event))

    def revise(self, events: Iterable[Event]) -> list[Event]:
        """Keep items from outside current. Each needs an id that stays the same when it is edited.

        Returns those that were new or changed. The unchanged and the forgotten are passed over.
        """
        from gitmem.workspace import recording

        return recording.revise(self._workspace, events)

    def confirm(self, id: str) -> Event:
        """Say that a memory still holds, which renews it and anchors it afresh."""
        from gitmem.answers.confirm import confirm

        with self._workspace.current() as snapshot:
            logged = confirm(self._workspace, snapshot, self.get(id))
        return self._shown_to_hooks(logged)

    def retire(self, ids: Iterable[str], *, why: str = "", undo: bool = False) -> list[Event]:
        """Take events out of use without erasing them, or bring them back. Gives what it logged."""
        from gitmem.answers.retire import retire

        with self._workspace.current() as snapshot:
            logged = retire(self._workspace, snapshot, as_list(ids), why, undo)
        return self._shown_to_hooks(logged)

    def review(self, *, limit: int | None = None) -> ReviewReply:
        """What awaits a person: `confirm` accepts one, and `retire` dismisses it."""
        from gitmem.answers.review import review

        check_range("the limit", limit, 1, MAX_RESULTS)
        with self._workspace.current() as snapshot:
            return review(self._workspace, snapshot, limit)

    def reword(self, id: str, title: str, text: str | None = None) -> Event:
        """Replace a record that awaits review by one in a person's own words."""
        from gitmem.answers.review import reword

        with self._workspace.current() as snapshot:
            logged = reword(self._workspace, snapshot, self.get(id), title, text)
        return self._shown_to_hooks(logged)

    def import_transcripts(
        self, agent: str = "", files: Iterable[str | os.PathLike[str]] = ()
    ) -> replies.ImportTranscriptsReply:
        """Add an agent's past conversations in this repository, or those in the files named.

        With no agent, those of every agent that has worked here are added.
        """
        from gitmem.capture.agents.every_agent import take_in

        workspace, paths = self._workspace, _paths(files)
        with workspace.writing() as indexer:
            return take_in(
                workspace.repo, workspace.config, indexer, workspace.progress, agent, paths
            )

    def import_from(self, tool: str) -> replies.ImportTranscriptsReply:
        """Add the conversations that another tool keeps in git: `entire` or `git-ai`."""
        from gitmem.capture.other_tools.importing import take_in

        workspace = self._workspace
        with workspace.writing() as indexer:
            return take_in(workspace.repo, workspace.config, indexer, workspace.progress, tool)

    def import_events(self, source: str | os.PathLike[str] | BinaryIO) -> replies.ImportEventsReply:
        """Add the events in a JSON Lines file. Says how many were added, known and bad, and why."""
        from gitmem.capture import jsonl
        from gitmem.log import taken_back

        with jsonl.opened(source) as (file, name), self._workspace.writing() as indexer:
            redactor, progress = self._workspace.redactor, self._workspace.progress
            barred = taken_back.ids(self._workspace.repo.store)
            return jsonl.take_in(indexer, redactor, file, name, progress, barred)

    def export(self) -> Iterator[Event]:
        """Every event, in order of arrival."""
        with self._workspace.current() as snapshot:
            lines = snapshot.logged()
        return map(from_line, lines)

    def sync(
        self,
        remote: str | None = None,
        *,
        dry_run: bool = False,
        share_kinds: Iterable[str] = (),
        share_sessions: Iterable[str] = (),
    ) -> replies.SyncReply:
        """Send what is shared to a remote, and take in what the team has sent.

        `share_kinds` and `share_sessions` are shared too, now and from now on. A dry run lists
        them, and changes no setting.
        """
        from gitmem.team.sync import sync

        kinds, sessions = as_list(share_kinds), as_list(share_sessions)
        if not (kinds or sessions):
            return sync(self._workspace, remote, dry_run)
        from gitmem.upkeep.sharing import share_and_sync

        return share_and_sync(self._workspace, remote, dry_run, kinds, sessions)

    def forget(
        self,
        ids: Iterable[str] = (),
        *,
        query: str | None = None,
        text: str | None = None,
        secrets: bool = False,
        dry_run: bool = False,
    ) -> replies.ForgetReply:
        """Erase events, and all that was derived from them, for good.

        Name them by ids, a query, or a text that they hold. `secrets` erases no event: it masks
        what today's rules would.
        """
        from gitmem.upkeep.forget import Selection, forget

        selection = Selection(as_list(ids), query, text, secrets)
        return forget(self._workspace, selection, dry_run, Memory)

    # For plugins

    @property
    def root(self) -> str | None:
        """The work tree's top folder; None in a bare repository."""
        return self._workspace.repo.root

    def head(self) -> tuple[str | None, str | None]:
        """HEAD's commit and branch. An unborn branch has no commit; a detached HEAD no branch."""
        return self._workspace.repo.head()

    def read(self, commit: str | None, path: str) -> bytes | None:
        """A file's bytes in a commit, by its path from the root; None if it has no such file.

        With no commit, the file as it is now: in the work tree, up to its first MiB. Where there
        is no work tree to read, as under `serve`, that is the file in HEAD.
        """
        repo = self._workspace.repo
        if commit is None and repo.work_tree:
            return repo.read_uncommitted(path, 1 << 20)
        commit = repo.head()[0] if commit is None else commit
        return None if commit is None else self._workspace.objects.read(commit, path)

    def is_private(self, path: str) -> bool:
        """Whether a file, by its path from the root, is one whose content is never stored."""
        return self._workspace.redactor.is_private(path)

    def mask(self, text: str) -> str:
        """The text with its secrets masked, as it would be stored."""
        return self._workspace.redactor.text(text)

    def keyed_hash(self, text: str) -> str:
        """Sixteen hex digits that tell texts apart in this clone, and say nothing outside it."""
        from gitmem.privacy.keyed_hash import keyed_hash

        self._workspace.repo.make_store()
        return keyed_hash(self._workspace.repo.store, text)

    def paths(self, commit: str) -> list[str]:
        """The path of every file in a commit."""
        from gitmem.git import trees

        return trees.paths(self._workspace.repo, commit)

    def labels(self, event: Event) -> Labels:
        """What a hit on this event would be labelled with. Not for use in `gitmem_annotate`."""
        from gitmem.status.labels import Labeler

        with self._workspace.current() as snapshot:
            return Labeler(self._workspace, snapshot).labels(event)

    def holds(self, event: Event) -> bool:
        """Whether the event has none of the statuses that retire its kind."""
        from gitmem.status.labels import Labeler

        with self._workspace.current() as snapshot:
            return Labeler(self._workspace, snapshot).holds(event)

    def ids_with(
        self, label: Literal["retired", "unconfirmed", "not_in_current_branch"]
    ) -> set[str]:
        """The ids of the records with this label. Unlike `labels`, it is for use in any hook."""
        from gitmem.status.labels import Labeler

        with self._workspace.current() as snapshot:
            return Labeler(self._workspace, snapshot).ids_with(label)

    def where(self, filters: str) -> Condition:
        """The condition for some VQL filters, such as `file:"src/a.py" since:30d`."""
        from gitmem.search.filters import condition_of

        with self._workspace.current() as snapshot:
            return condition_of(self._workspace, snapshot, filters)

    def unsynced(self) -> Condition:
        """The events logged since `gitmem_share` was last called for a sync. At first, all."""
        from gitmem.vql.conditions import FromLine

        with self._workspace.current():
            return FromLine(self._workspace.folder.unsynced.load() or 0)

    def find(self, condition: Condition, *, limit: int | None = None) -> list[Event]:
        """The events that meet a condition, newest first. No filter's default applies."""
        from gitmem.index.ranking import latest_events

        if limit is not None and limit < 0:
            raise UsageError(f"the limit must be 0 or more, not {limit}")
        with self._workspace.current() as snapshot:
            return latest_events(snapshot, condition, limit)

    def values(self, field: str, prefix: str = "") -> list[str]:
        """The values that an indexed field has, sorted. Far cheaper than reading their events."""
        with self._workspace.current() as snapshot:
            return snapshot.values(field, prefix)

    def reaches(self, commits: Collection[str]) -> set[str]:
        """Those of the commits, given by full id, that HEAD reaches."""
        return self._workspace.reach.among(as_list(commits))

    def cached(self, compute: Callable[[Memory], T]) -> T:
        """`compute(memory)`, kept until the memory or a ref changes."""
        with self._workspace.current():
            return self._workspace.kept(compute, lambda: compute(self))

    # Upkeep

    def init(self, *, backfill: bool = True, agents: Iterable[str] = ()) -> list[str]:
        """Install the hooks and read in the history. Returns what the user should know."""
        from gitmem.upkeep import setup

        return setup.init(self._workspace, backfill, as_list(agents))

    def uninstall(self) -> list[str]:
        """Remove what `init` installed, and keep the memory."""
        from gitmem.upkeep import setup

        return setup.uninstall(self._workspace.repo)

    def embed(self) -> replies.EmbedReply:
        """Turn semantic search on, and bring the vectors up to date."""
        return self._searcher.embed()

    def stats(self) -> replies.StatsReply:
        from gitmem.upkeep.stats import stats

        with self._workspace.current() as snapshot:
            return stats(self._workspace.folder, snapshot)

    def verify(self) -> replies.VerifyReply:
        """Check every frame of the log."""
        from gitmem.upkeep.verify import verify

        return verify(self._workspace.repo.store)

    def doctor(self, *, fix: bool = False) -> replies.DoctorReply:
        """Check the installation and the store; with `fix`, first repair what can be repaired."""
        from gitmem.upkeep.doctor import doctor

        return doctor(self._workspace, fix)

    def index(self) -> int:
        """Rebuild what is derived from the log, and complete the index of changes.

        Returns the number of events.
        """
        from gitmem.workspace import changes

        events = self._workspace.rebuild()
        changes.complete(self._workspace)
        return events

    def config(self, key: str) -> Any:
        """A setting's value."""
        self._workspace.reload_settings()
        return self._workspace.settings()[key]

    def set_config(self, key: str, value: object, *, scope: str = "clone") -> None:
        """Change a setting in the `user`, `committed` or `clone` file. None removes it."""
        from gitmem.upkeep import settings

        self._workspace.repo.make_store()
        settings.change(self._workspace.settings(), scope, key, value)

    def plugins(self) -> list[replies.PluginInfo]:
        """Each installed plugin: its name, version, state and hooks."""
        return self._workspace.plugins.describe()

    @cached_property
    def _searcher(self) -> Searcher:
        from gitmem.search.searcher import Searcher

        return Searcher(self._workspace, self._search_in)

    def _search_in(self, root: str, request: Request) -> Results:
        with Memory.open(root, progress=self._workspace.progress) as other:
            return other._searcher.search_here(request)

    def _shown_to_hooks(self, logged: T) -> T:
        """Index what was just logged if an agent is set up, since its hooks never catch up."""
        from gitmem.capture.agents import wiring

        if wiring.recorded(self._workspace.repo.store):
            self._workspace.catch_up_if_possible()
        return logged

    def _budget(self, max_bytes: int | None, *, least: int) -> int:
        check_range("the byte budget", max_bytes, least, MAX_REHYDRATE_BYTES)
        return self._workspace.config["rehydrate.max_bytes"] if max_bytes is None else max_bytes


def _paths(given: Iterable[str | os.PathLike[str]]) -> list[str]:
    """One path alone is one item, not its letters."""
    if given and isinstance(given, str | os.PathLike):
        return [os.fsdecode(given)]
    return [os.fsdecode(path) for path in given]
