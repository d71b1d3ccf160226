"""People's names and addresses as the mailmap gives them."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TypedDict
from zlib import crc32

from gitmem.base.cache import Cache, for_worktree, stamp
from gitmem.base.text import decode, encode_exactly
from gitmem.git.repo import GitError, Repo


class _Known(TypedDict):
    stamps: dict[str, str]  # of the files that say what the mailmap is
    proper: dict[str, str]


def proper(repo: Repo, authors: Iterable[str]) -> dict[str, str]:
    """The proper `Name <address>` of each author that the mailmap changes."""
    asked = [author for author in authors if _is_contact(author)]
    if not asked:
        return {}
    lines = encode_exactly("".join(f"{author}\n" for author in asked))
    try:
        answers = decode(repo.git("check-mailmap", "--stdin", input=lines)).split("\n")
    except GitError:
        return {}
    return {old: new for old, new in zip(asked, answers, strict=False) if new != old.strip()}


def cached(repo: Repo, authors: Sequence[str]) -> dict[str, str]:
    """As `proper`, but it starts git only if the authors or the mailmap may have changed.

    The authors may have lost their accents, so it adds those whom the mailmap spells out.
    """
    cache = Cache[_Known](repo.store, for_worktree("mailmap", repo.git_dir))
    # The mailmap can be a blob in HEAD.
    key = [crc32(encode_exactly("\n".join(authors))), repo.head()[0]]
    known = cache.load(key)
    if known is None or any(stamp(path) != was for path, was in known["stamps"].items()):
        root = repo.root or repo.git_dir
        configured = repo.text("config", "--type=path", "--get", "mailmap.file")
        paths = [os.path.join(root, name) for name in (".mailmap", configured) if name]
        configs = [os.path.join(repo.common_dir, "config"), os.path.expanduser("~/.gitconfig")]
        stamps = {path: stamp(path) for path in paths + configs}
        known = {"stamps": stamps, "proper": proper(repo, [*authors, *_old_names(repo, paths)])}
        cache.save(known, key)
    return known["proper"]


def _old_names(repo: Repo, paths: list[str]) -> list[str]:
    texts = [] if repo.root else [repo.text("cat-file", "blob", "HEAD:.mailmap") or ""]
    for path in paths:
        with suppress(OSError), open(path, "rb") as file:
            texts.append(decode(file.read()))
    found = re.findall(r">([^<>\n]+)(<[^<>\n]*>)", "\n".join(texts))
    return [f"{name.strip()} {address}" for name, address in found if name.strip()]


def _is_contact(author: str) -> bool:
    """Git gives up at the first line that is not one, and an imported author can be anything."""
    one_line = not any(mark in author for mark in "\n\r\0")
    return one_line and author.endswith(">") and author.count("<") == author.count(">") == 1
