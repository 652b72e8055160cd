"""Serves the web application while the service's loop runs beside it."""

import uvicorn

from showtell_common.ports import listen
from showtell_common.settings import Settings
from showtell_status.app import create_app
from showtell_status.routes.uploads import WatchFolder
from showtell_status.service import StatusService

MAX_SOCKET_MESSAGE = 8 * 2**20


class StatusServer:
    def __init__(self, settings: Settings, watch_folder: WatchFolder) -> None:
        self._socket = listen(settings.host, settings.port)
        self._service = StatusService(settings)
        config = uvicorn.Config(
            create_app(settings, self._service, watch_folder),
            log_config=None,
            log_level="warning",
            access_log=False,  # an address may hold the token
            ws_max_size=MAX_SOCKET_MESSAGE,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        with self._service.in_background():
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
