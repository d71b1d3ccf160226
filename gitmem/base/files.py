"""Working with files. `replace` is the one way to replace a file: whole or not at all."""

from __future__ import annotations

import errno
import fcntl
import os

from gitmem.base import crash

_UNSUPPORTED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL, errno.ENODEV)


def replace(
    path: str,
    content: bytes,
    *,
    mode: int | None = None,
    durable: bool = False,
    scratch: str | None = None,
    crash_prefix: str = "replace",
) -> None:
    """Put `content` at `path` in one step. A link at that path is replaced, not followed.

    The file keeps its owner, and its mode unless `mode` is given. A new one takes the umask, and
    if root makes it, the folder's owner.
    `durable` also waits for the disk.

    The content is first written to a file with a random name. A caller that holds a lock can give
    a fixed `scratch` path instead, so that killed writers leave one copy behind at most.
    `crash_prefix` names the two crash points, before and after the rename.
    """
    try:
        old = None if os.path.islink(path) else os.stat(path)
    except FileNotFoundError:
        old = None
    if mode is None and old:
        mode = old.st_mode & 0o7777
    if scratch is None:
        scratch = f"{path}.{os.urandom(4).hex()}.tmp"
    else:
        remove_if_present(scratch)
    fd = os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if mode is None else 0o600)
    try:
        with open(fd, "wb") as file:
            file.write(content)
            file.flush()
            if old or os.geteuid() == 0:
                copy_owner(fd, old or os.stat(os.path.dirname(path) or "."))
            if mode is not None:
                os.fchmod(fd, mode)
            if durable:
                sync(fd)
        crash.point(f"{crash_prefix}-written")
        os.replace(scratch, path)
    except BaseException:
        remove_if_present(scratch)
        raise
    crash.point(f"{crash_prefix}-renamed")
    if durable:
        sync_folder(os.path.dirname(path))


def copy_owner(target: int | str, like: os.stat_result) -> None:
    """As far as this user may: only root can give a file away, but others can set its group."""
    try:  # noqa: SIM105 (contextlib would slow every hook)
        os.chown(target, like.st_uid if os.geteuid() == 0 else -1, like.st_gid)
    except OSError:
        pass  # not a member of that group, or a file system without owners


def make_folder(path: str, mode: int | None = None) -> None:
    """Make a folder and any above it. If root makes one, it takes the owner of the one above."""
    parent = os.path.dirname(path)
    if not os.path.isdir(parent) and mode is None:
        make_folder(parent)
    try:
        os.mkdir(path, 0o777 if mode is None else mode & 0o777)
    except FileExistsError:
        return
    if os.geteuid() == 0:
        copy_owner(path, os.stat(parent))
    if mode is not None:
        os.chmod(path, mode)


def read_if_present(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def remove_if_present(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def sync(fd: int) -> None:
    """Wait until the disk has the file. On macOS, `fsync` leaves it in the drive's cache."""
    if command := getattr(fcntl, "F_FULLFSYNC", None):
        try:
            fcntl.fcntl(fd, command)
            return
        except OSError as error:
            if error.errno not in _UNSUPPORTED:  # as on a network share
                raise
    os.fsync(fd)


def sync_folder(path: str) -> None:
    """Make a folder's new or renamed entries survive a power cut."""
    fd = os.open(path, os.O_RDONLY)
    try:
        sync(fd)
    finally:
        os.close(fd)
