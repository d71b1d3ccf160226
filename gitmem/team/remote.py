"""The remote that a sync is with, and the prefix of the team's refs there."""

import os
import re

from gitmem.base.errors import GitmemError, UsageError
from gitmem.base.event import event_id
from gitmem.git.repo import Repo
from gitmem.git.transport import Transport, without_credentials

_PREFIX = r"refs/([A-Za-z0-9_][A-Za-z0-9_-]*/)+"


class Remote:
    """With a `timeout`, in seconds for each call of git, nothing ever prompts.

    `place` is an id for the remote's URL and the prefix together.
    """

    def __init__(self, repo: Repo, name: str | None, prefix: str, timeout: float | None) -> None:
        self.repo = repo
        self.prefix = _checked(prefix)
        self.transport = Transport(repo, timeout)
        self.name = self._default() if name is None else name
        if not self.name or self.name.startswith("-"):
            raise UsageError(f"{self.name!r} is not a remote")
        if self._is_mistyped():
            names = self.transport.remote_names()
            known = f"; it has {', '.join(names)}" if names else ""
            raise GitmemError(f"the repository has no remote {self.name}{known}")
        self.shown = without_credentials(self.name)
        url = self.transport.setting(f"remote.{self.name}.url") or self.name
        self.place = event_id(url, self.prefix)

    def tips(self) -> dict[str, str]:
        """What each ref under the prefix points at, by the rest of its name."""
        return self.transport.tips(self.name, self.prefix)

    def place_of(self, name: str) -> str:
        """An id for the ref of the clone with that name."""
        return f"{self.place} {name}"

    def _is_mistyped(self) -> bool:
        """A plain word that names neither a remote nor a folder. Git would blame access rights."""
        if not re.fullmatch(r"[\w-]+", self.name) or self.name in self.transport.remote_names():
            return False
        folder = os.path.join(self.repo.root or self.repo.git_dir, self.name)
        exists = os.path.exists(folder) or os.path.exists(folder + ".git")
        return not (exists or self.name.startswith(self.transport.url_aliases()))

    def _default(self) -> str:
        """Never the branch's own remote, which may be a stranger's fork."""
        names = self.transport.remote_names()
        if "origin" in names:
            return "origin"
        if len(names) == 1:
            return names[0]
        if not names:
            raise GitmemError("the repository has no remote; add one with `git remote add`")
        raise UsageError(f"name the remote to sync with: {', '.join(names)}")


def _checked(prefix: str) -> str:
    clean = prefix.strip().removesuffix("*").rstrip("/") + "/"
    if not re.fullmatch(_PREFIX, clean) or clean in ("refs/heads/", "refs/tags/"):
        raise GitmemError(
            f"sync.prefix must be like refs/gitmem/ or refs/heads/gitmem/, not {prefix[:60]!r}"
        )
    return clean
