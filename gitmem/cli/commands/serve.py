"""`git mem serve`."""

import os
import sys
from argparse import Namespace

from gitmem.base.errors import UsageError, warn
from gitmem.contract.plugin_types import Reply
from gitmem.display import terminal
from gitmem.git.repo import Repo
from gitmem.memory import Memory
from gitmem.operations.declaration import Argument, Operation
from gitmem.workspace.workspace import Workspace


def _run(args: Namespace) -> Reply:
    from gitmem.serve.token import Token

    given = os.environ.pop("GITMEM_TOKEN", "").strip()
    if not (given.isascii() and given.isprintable()):
        raise UsageError("GITMEM_TOKEN must be printable ASCII, to fit in an HTTP header")
    if given and args.renew_token:
        raise UsageError("GITMEM_TOKEN is set, so there is no stored token in use to renew")
    repo = Repo.find()
    repo.make_store()
    token = Token(repo.store, given)
    if args.renew_token:
        link = f"{_url(args.host, args.port)}#token={token.renew()}"
        return Reply(None, f"The old token no longer works. The link is now {link}")
    fragment = "" if given else f"#token={token.lasting()}"
    from gitmem.serve import http

    with (
        http.listen(args.host, args.port) as listener,
        Memory(workspace := Workspace(repo)) as memory,
    ):
        app = http.application(memory, workspace, token, args.host)
        address, port = listener.getsockname()[:2]
        if not address.startswith("127.") and address != "::1":
            warn("this is plain HTTP: anyone on the network path can read the token and the memory")
        terminal.write(f"Serving the memory at {_url(address, port)}{fragment}\n")
        sys.stdout.flush()
        http.run(app, listener)
    return Reply(None, "")


def _url(address: str, port: int) -> str:
    host = f"[{address}]" if ":" in address else address
    return f"http://{host}:{port}/"


OPERATION = Operation(
    "serve",
    "serve the web page and the HTTP API",
    group="connect",
    arguments=[
        Argument("port", int, "the port (7363; 0 for any free one)", default=7363),
        Argument(
            "host", str, "the address to bind (loopback)", cli="--host ADDRESS", default="127.0.0.1"
        ),
        Argument("renew_token", bool, "replace the stored token, print the new link, and exit"),
    ],
    standalone=_run,
    takes_json=False,
    epilog="The bearer token is GITMEM_TOKEN, or else is made once and kept in the store.",
)
