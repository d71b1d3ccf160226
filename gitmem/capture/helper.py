"""A second process for long jobs, which prepares the next batches while one is indexed."""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from queue import SimpleQueue
from typing import IO, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_SHORT = 2  # batches; fewer are done before a process could start
_AHEAD = 6  # batches; enough to keep the helper busy while the index commits
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def mapped(function: Callable[[T], R], batches: Iterable[T]) -> Iterator[R]:
    """`map(function, batches)`. The function must have no effects, and all of it must pickle.

    Whatever the helper cannot do is done here, so errors and warnings are raised as usual.
    """
    batches = iter(batches)
    first = list(islice(batches, _SHORT + 1))
    batches = chain(first, batches)
    if len(first) <= _SHORT or (os.cpu_count() or 1) < 2:
        yield from map(function, batches)
        return
    with contextlib.closing(_Helper(function)) as helper:
        sent = deque(map(helper.send, islice(batches, _AHEAD)))
        while sent:
            batch, done = sent.popleft(), helper.receive()
            sent.extend(map(helper.send, islice(batches, 1)))
            yield pickle.loads(done) if done else function(batch)


class _Sender:
    """Writes to a pipe from a thread, so that neither process waits for the other to read."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._queue: SimpleQueue[bytes] = SimpleQueue()
        self._thread = threading.Thread(target=self._write, daemon=True)
        self._thread.start()

    def send(self, value: object) -> None:
        self._queue.put(pickle.dumps(value))

    def close(self) -> None:
        self._queue.put(b"")
        self._thread.join()

    def _write(self) -> None:
        with contextlib.suppress(OSError):  # the reader has gone
            while data := self._queue.get():
                self._pipe.write(data)
                self._pipe.flush()


class _Helper:
    def __init__(self, function: object) -> None:
        self._running: tuple[subprocess.Popen[bytes], _Sender] | None = None
        with contextlib.suppress(OSError, RuntimeError):  # no process or no thread is to be had
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )
            assert process.stdin
            self._running = process, _Sender(process.stdin)
        self.send(function)

    def send(self, value: T) -> T:
        if self._running:
            self._running[1].send(value)
        return value

    def receive(self) -> bytes:
        """The next result, still pickled. Empty if the helper failed at it."""
        if self._running and (output := self._running[0].stdout):
            try:
                return bytes(pickle.load(output))
            except (EOFError, OSError, pickle.UnpicklingError):
                self.close()
        return b""

    def close(self) -> None:
        if self._running:
            (process, sender), self._running = self._running, None
            with contextlib.suppress(OSError), process:
                process.kill()
                sender.close()


def _serve() -> None:
    """Runs until its input closes."""
    warnings.simplefilter("error", UserWarning)
    function, sender = pickle.load(sys.stdin.buffer), _Sender(sys.stdout.buffer)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    while True:
        batch, done = pickle.load(sys.stdin.buffer), b""
        with contextlib.suppress(Exception):  # the first process does this batch again, and reports
            done = pickle.dumps(function(batch))
        sender.send(done)


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(0)  # the sender may be in the middle of a write
