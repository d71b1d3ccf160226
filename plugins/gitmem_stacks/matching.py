"""From a stack's name to the events that have it."""

import re
import unicodedata
from functools import cached_property

from gitmem import Condition, Event, GitmemError, Match, Memory, UsageError
from gitmem_stacks import imports, names

_EXACT_READS = 2000


def condition(value: str, memory: Memory) -> Condition:
    wanted = {names.canonical(_plain(name)) for name in value.split(",") if name.strip()}
    if not wanted:
        raise UsageError(f"stack: takes a language, a framework or a tag, not {value!r}")
    tags = [tag for tag in memory.values("tag") if names.canonical(tag) in wanted]
    files = memory.cached(Files)
    written_in = [path for path, language in files.languages.items() if language in wanted]
    found = Match("tag", *tags) | Match("file", *written_in)
    for name in wanted:
        if not names.is_language(name):
            found |= files.importing(name)
    return found


class Files:
    """What the known files import.

    Reading every version of every file would take minutes in a long history. So the newest events
    are judged by their files as of their commits, and older ones by one version of each file.
    """

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._conditions: dict[str, Condition] = {}
        self.languages = {path: names.language(path) for path in memory.values("file")}
        self._sources = {path for path, its in self.languages.items() if its in imports.READERS}

    def importing(self, name: str) -> Condition:
        if name not in self._conditions:
            self._conditions[name] = self._importing(name)
        return self._conditions[name]

    def _importing(self, name: str) -> Condition:
        verdicts: dict[str, bool] = {}  # for each file, by the oldest version that was read

        def has(path: str, commit: str | None) -> bool:
            content = self._read(commit, path) if commit else self._memory.read(None, path)
            if content is None and path not in verdicts:
                content = self._last_known(path) or b""
            if content is not None:
                verdicts[path] = imports.imports(self.languages[path], content, name)
            return verdicts[path]

        judged = {
            event.id: True in {has(path, event.commit) for path in paths}
            for event, paths in self._newest
        }
        for path in self._sources - verdicts.keys():
            has(path, self._head)
        older = Match("file", *(path for path, verdict in verdicts.items() if verdict))
        newer = Match("id", *(id for id, verdict in judged.items() if verdict))
        return newer | (older & ~Match("id", *judged))

    @cached_property
    def _head(self) -> str | None:
        return self._memory.head()[0]

    @cached_property
    def _newest(self) -> list[tuple[Event, list[str]]]:
        """Events with their source files. One with more than are left to read is passed over."""
        wanted = Match("file", *self._sources) & ~Match("kind", "tool", "check")
        found, left = [], _EXACT_READS
        for event in self._memory.find(wanted, limit=_EXACT_READS):
            if 0 < len(paths := [path for path in event.files if path in self._sources]) <= left:
                found.append((event, paths))
                left -= len(paths)
        return found

    def _last_known(self, path: str) -> bytes | None:
        """For a file that is gone, on another branch or not committed yet."""
        for event in self._memory.find(Match("file", path) & Match("kind", "commit"), limit=3):
            if event.commit and (content := self._read(event.commit, path)) is not None:
                return content
        return self._memory.read(None, path)

    def _read(self, commit: str, path: str) -> bytes | None:
        try:
            return self._memory.read(commit, path)
        except GitmemError:  # a commit or blob that this clone lacks
            return None


def _plain(name: str) -> str:
    """Without accents, as tags are indexed."""
    letters = unicodedata.normalize("NFKD", name)
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))
