"""The threads that answer the page, so that what fills a view in later holds up no search."""

import asyncio
import threading
from collections.abc import Callable
from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gitmem.base.errors import GitmemError, UsageError
from gitmem.base.event import dump_json
from gitmem.git.repo import Repo
from gitmem.memory import Memory
from gitmem.serve.endpoint import Endpoint
from gitmem.serve.functions import Function
from gitmem.serve.runner import Runner
from gitmem.serve.views import Opened
from gitmem.workspace.workspace import Workspace

_ABANDONED = 499


class Lane:
    """A memory, and the one thread in which it answers."""

    def __init__(
        self, memory: Memory, workspace: Workspace, lock: threading.Lock, runner: Runner
    ) -> None:
        self._memory, self._workspace, self._lock, self._runner = memory, workspace, lock, runner
        self._turn = asyncio.Lock()

    @classmethod
    def beside(cls, workspace: Workspace) -> "Lane":
        """One that shares nothing with that workspace, and opens its parts when first asked."""
        repo = Repo(workspace.repo.root, workspace.repo.git_dir, workspace.repo.common_dir)
        repo.work_tree = None
        own = Workspace(repo)
        return cls(Memory(own), own, threading.Lock(), Runner(wait_s=0))

    def start(self, job: Callable[[Opened], object]) -> None:
        """Begin a job that nobody waits for. If it fails, so will the request that needs it."""
        self._runner.start(partial(self._with_memory, job))

    def view(self, function: Function) -> Route:
        return self._route(f"/page/{function.__name__}", function, lambda opened: opened)

    def command(self, function: Function) -> Route:
        """The route `/api/NAME` once more, answered in this lane."""
        return self._route(f"/page/api/{function.__name__}", function, lambda opened: opened.memory)

    def _with_memory(self, job: Callable[[Opened], object]) -> object:
        with self._lock, self._workspace.current() as snapshot:
            return job(Opened(self._memory, self._workspace, snapshot))

    def _route(self, path: str, function: Function, subject: Callable[[Opened], object]) -> Route:
        endpoint = Endpoint("GET", path, function)

        def answer(given: dict[str, str]) -> Response:
            arguments = endpoint.arguments(given)
            return json_response(self._with_memory(lambda it: function(subject(it), **arguments)))

        async def handle(request: Request) -> Response:
            await request.body()
            async with self._turn:
                if await request.is_disconnected():  # the reader has gone on to another place
                    return Response(status_code=_ABANDONED)
                job = partial(answer, dict(request.query_params))
                return await self._runner.run(partial(or_error, job))

        return Route(path, handle, methods=["GET"])


def or_error(answer: Callable[[], Response]) -> Response:
    try:
        return answer()
    except (GitmemError, OSError) as error:
        return json_response({"error": str(error)}, 400 if isinstance(error, UsageError) else 422)
    except BaseException as error:  # a panic in tantivy is no Exception
        return json_response({"error": f"unexpected {type(error).__name__}: {error}"}, 500)


def json_response(data: object, status: int = 200) -> Response:
    return Response(dump_json(data), status, media_type="application/json")
