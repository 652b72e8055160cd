"""Stands before every request: Host, Origin, token and size, before any body is read."""

import secrets
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from showtell_common.settings import Settings

MEGABYTE = 2**20
BODY_LIMIT = MEGABYTE
BODY_LIMITS = {"teach": 1024 * MEGABYTE, "recognize": 1024 * MEGABYTE}
"""By the path under /api."""
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, token: str) -> None:
        self._app = app
        self._token = token.encode()
        self._is_local = is_loopback(settings.host)
        own_name = socket.gethostname()
        own_names = [] if self._is_local else [settings.host, own_name, f"{own_name}.local"]
        self._names = {name.lower() for name in (*settings.allowed_hosts, *own_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        limit = BODY_LIMITS.get(scope["path"].removeprefix("/api/"), BODY_LIMIT)
        too_large = HTTPException(413, f"The request is larger than {limit // MEGABYTE} MB.")
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        connection = HTTPConnection(scope)
        refusal = self._refusal(connection)
        if refusal is None and int(connection.headers.get("content-length", 0)) > limit:
            refusal = too_large
        if refusal is None:
            await self._app(scope, counting, with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
            await answer(scope, receive, with_headers)

    def _refusal(self, connection: HTTPConnection) -> HTTPException | None:
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        if not self._is_own(host):
            return HTTPException(403, "That host name is not among the allowed_hosts.")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return HTTPException(403, "A page of another origin may not call this one.")
        if connection.scope["path"].startswith("/api") and not self._has_token(connection):
            sentence = "Send the token in the header Authorization: Bearer TOKEN."
            return HTTPException(401, sentence, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_own(self, host: str) -> bool:
        """A foreign name that resolves to this machine is how DNS rebinding gets in."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return (
            is_loopback(name) or name in self._names or (_is_address(name) and not self._is_local)
        )

    def _has_token(self, connection: HTTPConnection) -> bool:
        scheme, _, given = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            # A browser cannot set a header on a WebSocket.
            is_socket = connection.scope["type"] == "websocket"
            given = connection.query_params.get("token", "") if is_socket else ""
        return secrets.compare_digest(given.strip().encode(), self._token)
