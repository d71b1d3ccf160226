"""The HTTP server: the JSON API, MCP and the web page, all behind the guard."""

import errno
import gc
import socket
import threading
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from pathlib import Path

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from gitmem.base.errors import GitmemError, UsageError
from gitmem.memory import Memory
from gitmem.serve import functions, mcp, views
from gitmem.serve.audit import Audit
from gitmem.serve.endpoint import Endpoint, openapi
from gitmem.serve.guard import MAX_URL, Guard
from gitmem.serve.lanes import Lane, json_response, or_error
from gitmem.serve.runner import Runner
from gitmem.serve.simple_search import search_simple
from gitmem.serve.token import Token
from gitmem.workspace.workspace import Workspace

Handler = Callable[[Request], Awaitable[Response]]

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError(f"{port} is not a port; give 1 to 65535, or 0 for any free one")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        in_use = error.errno == errno.EADDRINUSE
        why = "it is in use; choose another with --port" if in_use else error.strerror
        raise GitmemError(f"cannot listen on {host} port {port}: {why}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # which connections inherit
    return listener


def run(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        h11_max_incomplete_event_size=2 * MAX_URL,
        timeout_graceful_shutdown=2,
    )
    gc.freeze()
    uvicorn.Server(config).run([listener])


def application(memory: Memory, workspace: Workspace, token: Token, host: str) -> ASGIApp:
    workspace.repo.work_tree = None  # so that nothing but git's objects can be read
    memory.stats()  # reads the history in before the first request, if need be
    lock, runner = threading.Lock(), Runner()

    def handler(endpoint: Endpoint) -> Handler:
        def answer(given: dict[str, str], uncached: bool) -> Response:
            arguments = endpoint.arguments(given)
            with lock:
                if uncached:
                    memory.clear_cache()
                return json_response(endpoint.function(memory, **arguments))

        async def handle(request: Request) -> Response:
            uncached = "no-cache" in request.headers.get("cache-control", "")
            job = partial(answer, dict(request.query_params), uncached)
            return await runner.run(partial(or_error, job))

        return handle

    offered = (tool for tools in workspace.plugins.each("gitmem_tools", list) for tool in tools)
    taken: set[str] = set()
    served = functions.claim_names("http", filter(functions.only_reads, offered), taken)
    built_in = functions.built_in("http", workspace.plugins)
    served += [function for function in built_in if function.__name__ not in taken]
    endpoints = [Endpoint("GET", f"/api/{function.__name__}", function) for function in served]
    endpoints.append(Endpoint("POST", "/search/simple/", search_simple))
    public = {"/openapi.json": json_response(openapi(endpoints)), **dict(_page())}
    tools = mcp.server(memory, workspace, lock).streamable_http_app(
        json_response=True,
        stateless_http=True,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )  # the guard checks Host and Origin, for every route alike
    main = Lane(memory, workspace, lock, runner)
    background, margins, summaries = (Lane.beside(workspace) for _ in range(3))
    margins.start(views.warm_up)
    app = Starlette(
        routes=[
            *map(main.view, views.AWAITED),
            *map(background.view, views.FILLED_IN),
            margins.view(views.margin),
            *map(summaries.view, views.SUMMARIES),
            *map(background.command, served),
            *(Route(each.path, handler(each), methods=[each.method]) for each in endpoints),
            *(Route(path, response, methods=["GET"]) for path, response in public.items()),
            *tools.routes,
        ],
        lifespan=tools.router.lifespan_context,
        exception_handlers={HTTPException: _no_route},
    )
    audit = Audit(workspace.repo.store, lambda text: workspace.redactor.text(token.mask(text)))
    hosts = [host, f"[{host}]"]
    if host in ("0.0.0.0", "::"):
        hosts.append(socket.gethostname())
    return Guard(app, token, hosts, public.keys(), workspace.config["serve.rate"], audit)


def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    response = json_response(
        {"error": f"{error.detail}; /openapi.json lists the routes"}, error.status_code
    )
    response.headers.update(error.headers or {})
    return response


def _page() -> Iterable[tuple[str, Response]]:
    """Read once, so that no request's path ever reaches the file system."""
    for file in Path(__file__).with_name("page").iterdir():
        if file.suffix in _TYPES:
            path = "/" if file.name == "index.html" else f"/{file.name}"
            yield path, Response(file.read_bytes(), media_type=_TYPES[file.suffix])
