"""Calls and sockets to showtell. They use no proxy and follow no redirect."""

import http.client
import json
import os
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import websocket

from showtell_ros import Problem

PATIENCE = 10.0
"""Seconds of silence after which a connection counts as lost."""


class Api:
    def __init__(self, address: str, token_file: str, certificate: str) -> None:
        self._token_file, self._certificate = token_file, certificate
        try:
            self._address = urlsplit(address)
            scheme, host, _ = self._address.scheme, self._address.hostname, self._address.port
        except ValueError:
            scheme = host = ""
        if scheme not in ("http", "https") or not host or "@" in address or self._address.query:
            raise Problem("The address must look like http://127.0.0.1:8000.")

    def call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        """A GET, or with a body a POST."""
        headers = {"Authorization": f"Bearer {self._token()}", "Content-Type": "application/json"}
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body))
        with self._connection() as connection:
            connection.request(method, f"/api/{path}", data, headers)
            response = connection.getresponse()
            text = response.read()
        if response.status == 401:
            raise Problem("The token is not this showtell's; `showtell token` prints it.")
        try:
            answer = json.loads(text)
            if response.status != 200:
                raise Problem(answer["detail"])
        except (ValueError, LookupError, TypeError):
            raise Problem(
                f"The answer, with status {response.status}, is not showtell's."
            ) from None
        return answer

    @contextmanager
    def socket(self, path: str) -> Iterator[websocket.WebSocket]:
        with self._connection() as connection:
            yield websocket.create_connection(
                f"ws://{self._address.netloc}/api/{path}",
                socket=connection.sock,  # which has its TLS already
                timeout=PATIENCE,
                header={"Authorization": f"Bearer {self._token()}"},
                suppress_origin=True,
                redirect_limit=0,
                skip_utf8_validation=True,  # it is done in pure Python, and json does it again
            )

    @contextmanager
    def _connection(self) -> Iterator[http.client.HTTPConnection]:
        place = self._address.netloc
        connection = (
            http.client.HTTPSConnection(place, timeout=PATIENCE, context=self._trust())
            if self._address.scheme == "https"
            else http.client.HTTPConnection(place, timeout=PATIENCE)
        )
        try:
            with closing(connection):
                connection.connect()
                yield connection
        except ssl.SSLCertVerificationError as error:
            raise Problem(
                f"showtell's certificate is not trusted ({error.verify_message}). Save what "
                "`showtell keys certificate` prints, and name that file in `certificate`."
            ) from None
        except websocket.WebSocketBadStatusException:
            raise Problem("showtell refuses this. Is the token the read-only one?") from None
        except (OSError, http.client.HTTPException, websocket.WebSocketException):
            raise Problem(f"showtell does not answer at {self._address.geturl()}.") from None

    # Both files are read for each connection, so that replacing one needs no restart.
    def _trust(self) -> ssl.SSLContext:
        file = Path(self._certificate).expanduser() if self._certificate else None
        try:
            trust = ssl.create_default_context(cafile=file)
        except OSError:
            raise Problem(f"{file} is no readable certificate.") from None
        if file:  # it may be the console's own, without an authority
            trust.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        return trust

    def _token(self) -> str:
        token = "" if self._token_file else os.environ.get("SHOWTELL_TOKEN", "")
        data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
        path = Path(self._token_file or f"{data}/showtell/keys/token").expanduser()
        try:
            token = (token or path.read_text()).strip()
        except (OSError, ValueError):
            # It does not quote the parameter, which may be a token that was put there by mistake.
            raise Problem(
                "The token's file cannot be read. Save what `showtell token` prints and name that "
                "file in `token_file`, or set SHOWTELL_TOKEN."
            ) from None
        if not (token and token.isascii() and token.isprintable()):
            raise Problem("That is no token; `showtell token` prints it.")
        return token
