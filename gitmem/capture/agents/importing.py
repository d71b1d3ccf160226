"""Reading an agent's past transcripts into the memory."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, islice

from gitmem.base.config import Config
from gitmem.base.errors import GitmemError, show_traceback, warn
from gitmem.base.event import Event, revision_of, to_line, with_id
from gitmem.base.progress import Progress
from gitmem.capture import helper
from gitmem.capture.agents import adapters, edit_trees
from gitmem.capture.agents.building import (
    Built,
    LineBuilder,
    Source,
    TranscriptReader,
    in_groups,
    millis_of,
    modified,
)
from gitmem.capture.agents.held import HeldConversations
from gitmem.capture.agents.neighbours import Tree, Trees
from gitmem.capture.agents.owners import Owners, record_key
from gitmem.capture.agents.places import Places
from gitmem.capture.agents.session_state import SessionState, numbered
from gitmem.capture.agents.tool_names import ToolNames
from gitmem.capture.agents.values import string
from gitmem.contract.agents import Adapter, Step
from gitmem.contract.replies import ImportTranscriptsReply
from gitmem.git.repo import Repo
from gitmem.index.indexer import Indexer
from gitmem.log import marks
from gitmem.plugins.masking import redactor_for

_BATCH = 1000
_MANY_UNKNOWN = 10  # records; and they must be a fifth of all


def take_in(
    repo: Repo, config: Config, indexer: Indexer, progress: Progress, agent: str, files: list[str]
) -> ImportTranscriptsReply:
    """Import the files named, or else this repository's transcripts. Returns what was counted."""
    agent = agent.strip().lower()
    disabled = config["plugins.disabled"]
    adapter = adapters.load_enabled(repo.store, agent, disabled)
    ToolNames(repo.store, adapter, agent)  # so that a fault in its tools is named once
    if not repo.root:
        raise GitmemError("a bare repository has no agents' work to import")
    places = Places(repo, anywhere=bool(files))
    try:
        paths = files or sorted(adapter.find(list(places.roots)), key=modified)
    except Exception as error:
        raise adapters.failure(agent, "find()", error) from error
    job = Import(repo, config, indexer, places)
    source = Source(agent, repo.user())
    reader = TranscriptReader(repo.store, disabled, source, places, job.builder)
    groups, done = in_groups(_in_order(adapter, paths)), count()
    for group, ahead in zip(groups, helper.mapped(reader.read_ahead, groups), strict=True):
        for path, (whole, roots) in zip(group, ahead, strict=True):
            progress("Reading transcripts", next(done), len(paths))
            places.learn(roots)
            with job.reading(path):
                built = reader.read(path) if whole is None else whole
                job.add_built(built, source, named=bool(files))
        job.flush()  # now, while the second process reads the next group
    return job.finish()


class Import:
    """Logs the steps of transcripts, and counts them."""

    def __init__(
        self, repo: Repo, config: Config, indexer: Indexer, places: Places | None = None
    ) -> None:
        """`places` is given for this machine's transcripts, whose edits may lie in other trees."""
        self._repo, self._config, self._indexer, self._places = repo, config, indexer, places
        self._trees: dict[str, Trees] = {}
        self._redactor = redactor_for(repo, config)
        self.builder = LineBuilder(self._redactor, config["capture.exclude"])
        snapshot = indexer.finish()
        self._owners = Owners(repo.store, snapshot)
        self._held = HeldConversations(snapshot, self._redactor)
        self._batch: list[bytes] = []
        self._parsed: dict[str, Event] = {}
        self._counts: Counter[str] = Counter()
        self._problems: list[str] = []

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """A format that has changed must not stop the other files."""
        try:
            yield
        except Exception as error:
            show_traceback(error)
            self.complain(name, getattr(error, "strerror", None) or error)

    def complain(self, name: str, reason: object) -> None:
        self._problems.append(self._redactor.text(f"cannot read {name}: {reason}"))

    def add(self, steps: Iterable[tuple[Step, str]], source: Source, time: int) -> None:
        """Take in one transcript. Each step comes with the root of its work tree.

        `time` is for steps that have none.
        """
        self.add_built(self.builder.build(steps, source, time), source)

    def add_built(self, built: Iterable[Built], source: Source, *, named: bool = False) -> None:
        """A file that the user `named` counts even if it is empty."""
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        prompts: dict[str | None, Event | None] = {}  # each session's latest, as stored
        sent: Counter[tuple[str, str]] = Counter()
        skipped, read = 0, 0
        for step, root, time, prepared in built:
            read += 1
            skipped += step["kind"] == "unknown"
            record = record_key(string(step, "record")) if prepared else ""
            if not prepared or self._owners.is_anothers(record, string(step, "session")[:200]):
                continue
            moved: dict[int, tuple[Tree, Event]] = {}
            if self._edits_outside(step, root):
                events, moved = self._events(step, root, source.agent)
                prepared = self.builder.prepare(events, step, source, time)
            may_be_copy = record and prepared and self._owners.may_be_stored(record, time)
            if may_be_copy and self._is_copy(record, step, root, prepared[0][0], time):
                continue
            for place, (event, line) in enumerate(prepared):
                counts = seen[event.session or ""]
                counts[event.id] = 1 if step.get("call") else counts.get(event.id, 0) + 1
                event.id = numbered(event.id, counts[event.id])
                if record:
                    self._owners.claim(record, event)
                stored = self._keep(event, with_id(line, event.id))
                if event.kind == "prompt":
                    prompts[event.session] = stored
                if stored and place in moved:
                    tree, edit = moved[place]
                    key = (tree.repo.common_dir, edit.id)
                    sent[key] = 1 if step.get("call") else sent[key] + 1
                    edit = edit.replace(time=stored.time, author=stored.author)
                    self._send(tree, edit, sent[key], prompts.get(edit.session))
        for session, counts in seen.items():
            if not (source.tool and self._held.is_own(session)):
                SessionState(self._repo.store, session).raise_to(counts)
        if seen or named:
            self._counts.update(transcripts=1, skipped=skipped)
        if seen or named or skipped == read:
            self._counts.update(read=read, unknown=skipped)

    def finish(self) -> ImportTranscriptsReply:
        self.flush()
        counts = self._counts
        if counts["unknown"] >= max(_MANY_UNKNOWN, counts["read"] / 5):
            warn(
                f"{counts['unknown']:,} records are of kinds that gitmem does not know; the "
                "agent's format may have changed, and a newer gitmem may read them"
            )
        return {
            "added": counts["added"], "known": counts["known"], "skipped": counts["skipped"],
            "transcripts": counts["transcripts"], "problems": self._problems,
        }  # fmt: skip

    def flush(self) -> None:
        added = self._indexer.record(self._batch, self._parsed)
        self._counts.update(added=added, known=len(self._batch) - added)
        self._batch, self._parsed = [], {}
        self._owners.save()

    def _keep(self, event: Event, line: bytes) -> Event | None:
        """Returns the event as stored, unless it is forgotten or stored in another form."""
        if self._held.covers(event):
            self._counts.update(known=1)
            return None
        if event.data.get("asks") and self._held.is_plain_call(event):
            line = to_line(event := revision_of(event, "question"))
        if marks.match(event, self._indexer.forgotten):
            self._counts.update(known=1)
            return None
        self._batch.append(line)
        self._parsed.setdefault(event.id, event)
        if len(self._batch) >= _BATCH:
            self.flush()
        return None if event.id in self._indexer.forgotten else event

    def _events(
        self, step: Step, root: str, agent: str
    ) -> tuple[list[Event], dict[int, tuple[Tree, Event]]]:
        """The step's events here, and by their places, the edits for other repositories."""
        builder = self.builder.for_tree(agent, root)
        events = builder.events(step)
        if not (roots := self._edits_outside(step, root)):
            return events, {}
        if agent not in self._trees:
            self._trees[agent] = Trees(self._repo, self._config, agent, live=False)
        trees, placed = self._trees[agent], step | {"cwd": os.path.join(root, string(step, "cwd"))}
        moved = trees.rehome(placed, builder, events, roots)
        return events, {place: to for place, to in moved.items() if trees.is_neighbour(to[0])}

    def _edits_outside(self, step: Step, root: str) -> dict[int, str]:
        if not self._places or step["kind"] != "tool":
            return {}
        return edit_trees.outside(step, root, self._places.tree_of)

    def _send(self, tree: Tree, edit: Event, number: int, prompt: Event | None) -> None:
        if SessionState(tree.repo.store, edit.session or "").has(edit.id, number):
            return
        with self.reading(f"or write the memory of {tree.repo.root}"):
            if prompt:
                tree.add_prompt(prompt, self._repo)
            else:
                edit.data["uncertain"] = True
            tree.add_once(edit, edit.id, number)

    def _is_copy(self, record: str, step: Step, root: str, event: Event, millis: int) -> bool:
        def is_same(stored: Event) -> bool:
            if not step.get("call"):
                return True
            theirs = step | {"session": stored.session or ""}
            events, _ = self._events(theirs, root, str(event.data["agent"]))
            return stored.id == numbered(events[0].id, 1)

        return self._owners.was_stored_by_another(record, event, millis, is_same)


def _in_order(adapter: Adapter, paths: list[str]) -> list[str]:
    """By when each began, so that a conversation is read before its forks."""

    def began(path: str) -> int:
        with suppress(Exception), warnings.catch_warnings(action="ignore"):  # reported when read
            known = map(millis_of, islice(adapter.read(path), 3))
            return next(filter(None, known), 0)
        return 0

    return sorted(paths, key=began) if len(paths) > 1 and all(map(os.path.isfile, paths)) else paths
