"""The one thread in which the server asks a memory."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_QUICK_S = 0.02


class Runner:
    """The event loop stands still for a quick job, and goes on beside a slow one.

    Two running threads would hand the GIL back and forth at each of a search's system calls.
    """

    def __init__(self, wait_s: float = _QUICK_S) -> None:
        self._wait_s = wait_s
        self._thread = ThreadPoolExecutor(1)
        self._slow = 0

    def start(self, job: Callable[[], object]) -> None:
        self._thread.submit(job)

    async def run(self, job: Callable[[], T]) -> T:
        future = self._thread.submit(job)
        try:
            return future.result(0 if self._slow else self._wait_s)
        except TimeoutError:
            self._slow += 1
        try:
            return await asyncio.wrap_future(future)
        finally:
            self._slow -= 1
