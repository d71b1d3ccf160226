"""What every request passes first: its Host, Origin, rate, token and size; and then the audit."""

import asyncio
import ipaddress
import math
import time
from collections.abc import Collection

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gitmem.serve.audit import Audit
from gitmem.serve.token import Token

MAX_BODY = 1 << 20
MAX_URL = 32 << 10
MAX_AT_ONCE = 128
STRANGERS_RATE = 50  # requests a second without the token, from everyone together
ASSETS_RATE = 500  # of the page's scripts, which a browser asks for without the token, many at once

_BODY_SECONDS = 10
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Refused(Exception):
    def __init__(self, status: int, reason: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"error": reason}, status, headers)


class _Bucket:
    """Allows `rate` requests a second, and two seconds' worth at once."""

    def __init__(self, rate: int) -> None:
        self._rate, self._left, self._at = rate, 2.0 * rate, time.monotonic()

    def take(self) -> None:
        now = time.monotonic()
        self._left = min(2.0 * self._rate, self._left + (now - self._at) * self._rate)
        self._at = now
        if self._left < 1:
            wait = str(math.ceil((1 - self._left) / self._rate))
            raise Refused(
                429, f"over the limit of {self._rate} requests a second", {"Retry-After": wait}
            )
        self._left -= 1


class Guard:
    """`public` paths hold no data and need no token. `hosts` are the names that we answer to."""

    def __init__(
        self,
        app: ASGIApp,
        token: Token,
        hosts: Collection[str],
        public: Collection[str],
        rate: int,
        audit: Audit,
    ) -> None:
        self._app, self._public, self._audit = app, public, audit
        self._token = token
        self._hosts = {"localhost", "127.0.0.1", "[::1]", *(host.lower() for host in hosts)}
        # Apart, so that someone without the token cannot use up the owner's share.
        self._owner, self._strangers = _Bucket(rate), _Bucket(STRANGERS_RATE)
        self._assets = _Bucket(ASSETS_RATE)
        self._running = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers: dict[bytes, bytes] = dict(scope["headers"])
        body = b""

        async def send_on(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
                if scope["path"] not in self._public or message["status"] >= 400:
                    self._audit.record(scope, headers, body, message["status"])
            await send(message)

        async def receive_again() -> Message:
            return replay.pop() if replay else await receive()

        self._running += 1
        try:
            self._admit(scope, headers)
            body = await _read(receive, headers)
            replay: list[Message] = [{"type": "http.request", "body": body}]
            await self._app(scope, receive_again, send_on)
        except Refused as refusal:
            await refusal.response(scope, receive, send_on)
        finally:
            self._running -= 1
        return None

    def _admit(self, scope: Scope, headers: dict[bytes, bytes]) -> None:
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        known = self._token.matches(given.strip()) and scheme.lower() == b"bearer"
        if scope["path"] in self._public and scope["path"].endswith(".js"):
            self._assets.take()
        elif known:
            self._owner.take()
        else:
            self._strangers.take()
        host = headers.get(b"host", b"").decode("latin-1").lower()
        if not self._is_ours(host):
            raise Refused(403, "the Host header is foreign")
        if headers.get(b"origin", b"").decode("latin-1").lower() not in ("", f"http://{host}"):
            raise Refused(403, "the Origin header is foreign")
        if not known and scope["path"] not in self._public:
            raise Refused(
                401, "the bearer token is missing or wrong", {"WWW-Authenticate": "Bearer"}
            )
        if len(scope["path"]) + len(scope["query_string"]) > MAX_URL:
            raise Refused(414, f"the URL is over the limit of {MAX_URL:,} bytes")
        if self._running > MAX_AT_ONCE:
            raise Refused(
                429, f"over the limit of {MAX_AT_ONCE} requests at once", {"Retry-After": "1"}
            )

    def _is_ours(self, host: str) -> bool:
        name, colon, port = host.rpartition(":")
        name = name if colon and port.isdigit() else host
        if name in self._hosts:
            return True
        if self._hosts.isdisjoint(("0.0.0.0", "::")):
            return False
        try:  # on every interface: any address will do, since only a name can be rebound
            return bool(ipaddress.ip_address(name.strip("[]")))
        except ValueError:
            return False


async def _read(receive: Receive, headers: dict[bytes, bytes]) -> bytes:
    if b"content-length" not in headers and b"transfer-encoding" not in headers:
        return b""
    declared, body, more = int(headers.get(b"content-length", 0)), bytearray(), True
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while more and max(declared, len(body)) <= MAX_BODY:
                message = await receive()
                body += message.get("body", b"")
                more = message.get("more_body", False)
    except TimeoutError:
        raise Refused(408, f"the body took over {_BODY_SECONDS} seconds to arrive") from None
    if max(declared, len(body)) > MAX_BODY:
        raise Refused(413, f"the body is over the limit of {MAX_BODY:,} bytes")
    return bytes(body)
