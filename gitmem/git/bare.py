"""A bare repository of gitmem's own: making it, reading its files and committing to it."""

import os
import time
from collections.abc import Iterable, Iterator

from gitmem.base.text import decode_exactly, encode_exactly
from gitmem.git.blobs import reading_blobs
from gitmem.git.repo import GitError, Repo

# Whatever the user's settings say: no hooks, packs only, and no work left running behind.
_SETTINGS = """
[core]
hooksPath = /dev/null
bigFileThreshold = 8m
logAllRefUpdates = false
[fetch]
unpackLimit = 1
prune = false
[fastimport]
unpackLimit = 1
[gc]
autoDetach = false
autoPackLimit = 30
pruneExpire = now
[maintenance]
auto = false
"""


class BareRepo(Repo):
    def __init__(self, path: str) -> None:
        super().__init__(None, path, path)

    def create(self, file_mode: int, object_format: str) -> None:
        """Make the repository in its folder, which must exist."""
        options = ("--template=", f"--shared=0{file_mode:o}", f"--object-format={object_format}")
        self.git("init", "--quiet", "--bare", *options)
        with open(os.path.join(self.git_dir, "config"), "a") as file:
            file.write(_SETTINGS)

    def tips(self, prefix: str) -> dict[str, str]:
        """What each ref under the prefix points at, by the rest of its name."""
        listing = self.git("for-each-ref", "--format=%(refname) %(objectname)", prefix)
        pairs = map(str.split, decode_exactly(listing).splitlines())
        return {ref.removeprefix(prefix): tip for ref, tip in pairs}

    def tree_listing(self, commit: str, max_bytes: int) -> bytes | None:
        """A commit's top folder, as `git ls-tree -lz` prints it. None if that reaches the limit."""
        with self.spawn("ls-tree", "-lz", commit + "^{commit}") as process:
            assert process.stdout
            listing = process.stdout.read(max_bytes)
            if len(listing) == max_bytes:
                process.kill()
                return None
        return listing

    def read_blobs(self, blobs: Iterable[str]) -> Iterator[bytes]:
        try:
            with reading_blobs(self) as reader:
                yield from map(reader.read, blobs)
        except GitError:
            raise GitError("git cannot read what it has fetched; sync again") from None

    def commit(
        self,
        ref: str,
        parent: str | None,
        files: Iterable[tuple[str, bytes]],
        committer: str,
        message: str,
        *,
        inherit: bool = True,
    ) -> str:
        """Point the ref at a new commit with these files, and the parent's. Returns its id."""
        head = f"commit {ref}\nmark :1\ncommitter {committer} {int(time.time())} +0000\n"
        head += f"data {len(message.encode())}\n{message}"
        if parent:
            head += f"from {parent}\n" if inherit else f"from {parent}\ndeleteall\n"
        stream = [encode_exactly(head)]
        for path, content in files:
            stream.append(
                b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content)
            )
        stream.append(b"\nget-mark :1\n")
        printed = self.git("fast-import", "--quiet", "--force", input=b"".join(stream))
        return decode_exactly(printed).strip()

    def message(self, commit: str, max_bytes: int) -> str:
        """Empty for a commit that is larger than that."""
        if int(self.git("cat-file", "-s", commit)) > max_bytes:
            return ""
        return decode_exactly(self.git("cat-file", "-p", commit)).partition("\n\n")[2]

    def changes_to(self, commit: str, path: str) -> int:
        """How many commits in the history changed that file."""
        return int(self.git("rev-list", "--count", commit, "--", path))

    def erase(self, refs: Iterable[str]) -> None:
        """Delete the refs, and the objects that only they reach."""
        orders = "".join(f"delete {ref}\n" for ref in refs)
        self.git("update-ref", "--stdin", input=encode_exactly(orders))
        self.git("gc", "--quiet", "--prune=now")

    def pack_if_due(self) -> None:
        self.git("gc", "--quiet", "--auto")
