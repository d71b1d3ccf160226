"""Who is working here, for a hook that cannot afford to import `subprocess`."""

from __future__ import annotations

from functools import cache

from gitmem.base.text import decode_utf8
from gitmem.git import quick
from gitmem.git.repo import Repo

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Callable

_QUESTION = ("var", "GIT_AUTHOR_IDENT")
_asked: dict[Repo, Callable[[], bytes]] = {}


def ask_ahead(repo: Repo) -> None:
    """Let git work it out while a hook loads. The answer is kept until the process ends."""
    _asked[repo] = cache(quick.start(repo, *_QUESTION))


def user(repo: Repo) -> str | None:
    """The same answer as `Repo.user`."""
    printed = _asked[repo]() if repo in _asked else quick.output(repo, *_QUESTION)
    return decode_utf8(printed).rsplit(" ", 2)[0] or None
