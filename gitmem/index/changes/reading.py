"""Changed lines as they may be indexed or shown: from the files that count, and masked."""

import re
from collections.abc import Generator, Sequence
from functools import lru_cache

from gitmem.git import changes
from gitmem.git.attributes import Attributes
from gitmem.git.repo import Repo
from gitmem.privacy.redact import Redactor

_LOCK_FILES = (
    "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "go.sum",
    "go.work.sum", "package.resolved", ".terraform.lock.hcl", "pylock.toml", "conda-lock.yml",
)  # fmt: skip
_LOCK_ENDINGS = (".lock", ".lockb", ".lockfile")
_PROSE_FILE = re.compile(
    r"(?i)\.(?:md|mdx|markdown|rst|txt|adoc|asciidoc|org)$|(?:^|/)(?:changes|changelog|news|readme)$"
)
# A key that is replaced keeps its BEGIN line, so the diff has only the body to know it by.
_KEY_LINE = r"(?=[^\na-z]*+[a-z])(?=[^\nA-Z]*+[A-Z])(?=[^\n\d]*+\d)[A-Za-z0-9+/]{60,76}+={0,2}"
_LINE_START, _LINE_END = r"""\n[ \t"'#+]*+""", r"""(?:\\n)?["' ,+\\\r]*+(?=\n)"""
_KEY_BODY = re.compile(
    rf"(?:{_LINE_START}(?=[A-Za-z0-9+/]{{60}}){_KEY_LINE}{_LINE_END})++"
    rf"(?:{_LINE_START}[A-Za-z0-9+/=]++{_LINE_END})?"
)
_KEY_SHAPE = bytes(ord("k" if chr(c).isalnum() or chr(c) in "+/" else " ") for c in range(256))


class Reader:
    def __init__(self, repo: Repo, redactor: Redactor) -> None:
        self._repo, self._redactor = repo, redactor
        self._attributes = Attributes(repo)
        self._wanted = lru_cache(50_000)(self._is_indexed)

    def read(self, commits: Sequence[str]) -> Generator[changes.Changes, None, None]:
        return changes.read(self._repo, commits, self._wanted)

    def masked(self, lines: str) -> str:
        """It takes a file's lines as one text, since a secret may span several."""
        if not lines:
            return ""
        text = self._redactor.text(lines)
        if b"k" * 60 not in text.encode("ascii", "replace").translate(_KEY_SHAPE):
            return text
        return _KEY_BODY.sub(_masked_key, f"\n{text}\n")[1:-1]

    def close(self) -> None:
        self._attributes.close()

    def _is_indexed(self, path: str) -> bool:
        name = path.rpartition("/")[2].lower()
        if name in _LOCK_FILES or name.endswith(_LOCK_ENDINGS):
            return False
        return not (self._redactor.is_private(path) or self._attributes.is_generated(path))


def is_prose(path: str) -> bool:
    return bool(_PROSE_FILE.search(path))


def _masked_key(body: re.Match[str]) -> str:
    return "\n[REDACTED:private-key]" * body[0].count("\n")
