"""Serves the web application while the service's loop runs beside it."""

import time
from functools import partial
from pathlib import Path

import uvicorn

from showtell_common.config.settings import Settings
from showtell_common.ports import listen
from showtell_common.web import invitation, uses_tls, uses_tls_at
from showtell_status.api.app import create_app
from showtell_status.api.login import Tickets
from showtell_status.connections import Connection, WebServer
from showtell_status.service import StatusService

MAX_SOCKET_MESSAGE = 8 * 2**20


class StatusServer:
    def __init__(self, settings: Settings) -> None:
        listener = listen(settings.host, settings.port)
        self._service = StatusService(settings)
        self._tickets = Tickets()
        config = uvicorn.Config(
            create_app(settings, self._service, self._tickets),
            log_config=None,
            log_level="warning",
            access_log=False,  # an address may hold the token
            ssl_certfile=_certificate(settings) if uses_tls(settings) else None,
            ws_max_size=MAX_SOCKET_MESSAGE,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
            # httpx reuses a connection for 5 s, and would race with uvicorn's default of 5 s.
            timeout_keep_alive=round(Connection.stall_seconds),
        )
        config.load()
        if config.ssl:
            # TLS session tickets arrive while a threaded WebSocket client, such as ours, writes
            # its request, and now and then that hangs it.
            config.ssl.num_tickets = 0
        self._server = WebServer(config, listener, partial(uses_tls_at, settings))
        self._settings = settings

    def run(self) -> None:
        if self._settings.console:  # in a container; `up` prints its own
            print(invitation(self._settings, self._tickets.issue(time.monotonic())), flush=True)
        with self._service.in_background():
            self._server.run()

    def stop(self) -> None:
        self._server.should_exit = True


def _certificate(settings: Settings) -> Path:
    from showtell_common.security.certificate import certificate_file  # its library takes 9 MB

    return certificate_file(settings)
