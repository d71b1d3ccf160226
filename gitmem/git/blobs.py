"""Reading many blobs through one `git cat-file`."""

from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import Popen

from gitmem.git.repo import GitError, Repo


class BlobReader:
    def __init__(self, process: Popen[bytes]) -> None:
        self._process = process

    def read(self, id: str) -> bytes:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        requests.write(id.encode() + b"\n")
        requests.flush()
        if len(header := replies.readline().split()) != 3:
            raise GitError(f"git cannot read the object {id}")
        _, _, size = header
        return replies.read(int(size) + 1)[:-1]


@contextmanager
def reading_blobs(repo: Repo) -> Iterator[BlobReader]:
    with repo.spawn("cat-file", "--batch", env={"GIT_FLUSH": "1"}) as process:
        yield BlobReader(process)
