"""The bearer token: the user's own, or one that lasts in a file that only its owner can read."""

import hmac
import os
import re
import secrets
import stat

from gitmem.base import files
from gitmem.base.errors import warn
from gitmem.base.store import Store

_FORM = re.compile(rb"[\w-]{32,200}")


class Token:
    """The file is looked at for each request, so that a renewal reaches a running server."""

    def __init__(self, store: Store, given: str = "") -> None:
        self._store, self._given = store, given
        # Each user of a shared repository has their own.
        self._path = store.path(f"token-{os.geteuid()}")
        self._stamp: tuple[int, ...] = ()
        self._stored = ""

    def lasting(self) -> str:
        """The stored token, made if need be. Where none can be stored, one for this run."""
        try:
            with self._store.lock("token", 10):
                return self._current() or self.renew()
        except OSError as error:
            warn(f"the token cannot be stored, so it ends with this server: {error.strerror}")
            self._given = secrets.token_urlsafe(24)
            return self._given

    def renew(self) -> str:
        token = secrets.token_urlsafe(24)
        if os.path.lexists(self._path) and os.lstat(self._path).st_uid != os.geteuid():
            os.unlink(self._path)  # or the new file would be given to that owner
        files.replace(self._path, f"{token}\n".encode(), mode=0o600)
        return token

    def matches(self, given: bytes) -> bool:
        token = self._current()
        return bool(token) and hmac.compare_digest(given, token.encode())

    def mask(self, text: str) -> str:
        token = self._current()
        return text.replace(token, "[token]") if token else text

    def _current(self) -> str:
        """Empty if the file is gone, or if someone else could have read or written it."""
        if self._given:
            return self._given
        try:
            found = os.lstat(self._path)
            if (stamp := (found.st_ino, found.st_ctime_ns, found.st_mode)) != self._stamp:
                self._stored, self._stamp = self._read(), stamp
        except OSError:
            self._stored, self._stamp = "", ()
        return self._stored

    def _read(self) -> str:
        with open(os.open(self._path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            found = os.fstat(file.fileno())
            owners = {os.geteuid()}
            if os.geteuid() == 0:  # root's files in another user's store are given to that user
                owners.add(os.stat(self._store.root).st_uid)
            private = found.st_uid in owners and not found.st_mode & 0o077
            content = file.read(256).strip() if private and stat.S_ISREG(found.st_mode) else b""
        return content.decode("ascii") if _FORM.fullmatch(content) else ""
