"""Entire's checkpoints: for each commit, the agents' own transcripts up to then."""

import os
import re
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.base.errors import GitmemError, warn
from gitmem.base.event import strings
from gitmem.base.progress import Progress
from gitmem.capture.agents import adapters
from gitmem.capture.agents.building import Source
from gitmem.capture.agents.importing import Import
from gitmem.capture.agents.tool_names import ToolNames
from gitmem.capture.agents.values import parse, string
from gitmem.capture.other_tools import roots
from gitmem.contract.agents import JsonObject, Step
from gitmem.git import other_tools, trees
from gitmem.git.blobs import BlobReader, reading_blobs
from gitmem.git.other_tools import Blob, Stamp
from gitmem.git.repo import Repo

MAX_TRANSCRIPT_BYTES = 200 << 20
_MAX_METADATA_BYTES = 4 << 20


class _Copy(NamedTuple):
    """A conversation as one checkpoint has it."""

    name: str
    parts: list[Blob]
    metadata: JsonObject
    stamp: Stamp

    @property
    def size(self) -> int:
        return sum(part.size or 0 for part in self.parts)


def take_in(repo: Repo, job: Import, disabled: list[str], progress: Progress) -> None:
    head = repo.head()[0]
    tracked = set(trees.paths(repo, head) if head else ())
    absent = 0
    with reading_blobs(repo) as blobs:
        conversations = _conversations(repo, blobs)
        for done, copies in enumerate(conversations):
            progress("Reading checkpoints", done, len(conversations))
            first = min((copy.stamp for copy in copies), key=lambda stamp: stamp.seconds)
            touched = {f for copy in copies for f in strings(copy.metadata.get("files_touched"))}
            here = [copy for copy in copies if all(part.size is not None for part in copy.parts)]
            absent += not here
            for copy, content in _distinct(here, blobs, job):
                with job.reading(copy.name):
                    agent = _agent(repo, copy.metadata, content)
                    steps = _steps(repo, agent, disabled, copy.metadata, content)
                    placed = roots.placed(steps, touched, tracked, repo.root or repo.git_dir)
                    source = Source(agent, first.author, "entire")
                    job.add(placed, source, copy.stamp.seconds * 1000)
    if absent:
        warn(f"this partial clone lacks the transcripts of {absent:,} of the conversations")


def _conversations(repo: Repo, blobs: BlobReader) -> list[list[_Copy]]:
    """The copies of each conversation. The oldest come first, as a fork repeats its parent."""
    by_session: dict[str, list[_Copy]] = {}
    for tip in dict.fromkeys(other_tools.checkpoint_refs(repo).values()):
        files, writers = other_tools.files(repo, tip), other_tools.first_writers(repo, tip)
        for path in files:
            if os.path.basename(path) != "full.jsonl":
                continue
            parts = [files[path]]
            while part := files.get(f"{path}.{len(parts):03}"):
                parts.append(part)
            metadata = _metadata(
                files.get(path.removesuffix("full.jsonl") + "metadata.json"), blobs
            )
            copy = _Copy(path, parts, metadata, writers.get(path, Stamp("", 0)))
            by_session.setdefault(string(metadata, "session_id") or parts[0].id, []).append(copy)
    return sorted(by_session.values(), key=lambda copies: min(c.stamp.seconds for c in copies))


def _metadata(blob: Blob | None, blobs: BlobReader) -> JsonObject:
    if not (blob and blob.size and blob.size <= _MAX_METADATA_BYTES):
        return {}
    try:
        return parse(blobs.read(blob.id))
    except ValueError:
        return {}


def _distinct(copies: list[_Copy], blobs: BlobReader, job: Import) -> Iterator[tuple[_Copy, bytes]]:
    """Most copies are only the start of a later one, and need no reading."""
    last = b""
    for copy in sorted(copies, key=lambda copy: -copy.size):
        if copy.size > MAX_TRANSCRIPT_BYTES:
            job.complain(copy.name, f"it is over the limit of {MAX_TRANSCRIPT_BYTES:,} bytes")
            continue
        content = b"".join(blobs.read(part.id) for part in copy.parts)
        if not last.startswith(content):
            last = content
            yield copy, content


def _agent(repo: Repo, metadata: JsonObject, content: bytes) -> str:
    """Its name in gitmem. Early checkpoints name none, and are Claude Code's or Gemini's."""
    title = string(metadata, "agent")[:100]
    if title in ("", "Agent"):
        return "gemini" if b'"projectHash"' in content[:500] else "claude"
    known = adapters.known(repo.store)
    for word in re.findall(r"\w+", title.lower()):
        if word in known:
            return str(word)
    raise GitmemError(f"gitmem has no adapter for the agent {title!r}")


def _steps(
    repo: Repo, agent: str, disabled: list[str], metadata: JsonObject, content: bytes
) -> list[Step]:
    adapter = adapters.load_enabled(repo.store, agent, disabled)
    names = ToolNames(repo.store, adapter, agent)
    session = re.sub(r"[^\w-]", "-", string(metadata, "session_id"), flags=re.ASCII)[:200]
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, f"{session or 'unknown'}.jsonl")  # Cursor's id is this name
        with open(path, "wb") as file:
            file.write(content)
        steps = [names.translate_step(step) for step in adapter.read(path)]
    if agent == "gemini":  # its plan is read from a path, which here would be a stranger's choice
        steps = [step for step in steps if step["kind"] != "contract"]
    branch = string(metadata, "branch")
    return [
        step | {"session": step.get("session") or session, "branch": step.get("branch") or branch}
        for step in steps
    ]
