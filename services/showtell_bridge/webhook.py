"""Posts events to one address, in order, from a thread of its own."""

import asyncio
import threading
import time

import httpx

from showtell_bridge.backlog import Backlog
from showtell_bridge.trust import trusting
from showtell_common.config.bridge import WebhookSettings
from showtell_proto.events import ObjectEvent

CONNECT_SECONDS = 5.0
ANSWER_SECONDS = 30.0
"""For a whole try. A slower receiver has the event and may be acting on it, so it is not resent."""
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 8.0
"""The pause between two tries doubles up to this."""
ERROR_ANSWERS = 4
"""An event is given up after this many, so that it does not hold up the others."""


class Webhook:
    def __init__(self, settings: WebhookSettings) -> None:
        self.problem: str | None = None
        """How the last try failed. It never holds the address."""
        self._settings = settings
        self._trust = trusting()
        self._backlog: Backlog[ObjectEvent] = Backlog()
        self._given_up = 0
        self._arrived = threading.Event()
        self._closed = threading.Event()
        threading.Thread(target=self._run, name="webhook", daemon=True).start()

    @property
    def dropped(self) -> int:
        return self._backlog.dropped + self._given_up

    def send(self, event: ObjectEvent, now: float) -> None:
        if event.type in self._settings.types:
            self._backlog.add(event, now)
            self._arrived.set()

    def close(self) -> None:
        self._closed.set()
        self._arrived.set()

    def _run(self) -> None:
        while self._arrived.wait():
            self._arrived.clear()
            while not self._closed.is_set() and (taken := self._backlog.take(time.monotonic())):
                self._given_up += not self._deliver(*taken)
            if self._closed.is_set():
                return

    async def _post(self, event: ObjectEvent) -> httpx.Response:
        """It is asynchronous for the deadline, since each byte renews httpx's own limits."""
        url, limits = str(self._settings.url), httpx.Timeout(None, connect=CONNECT_SECONDS)
        async with (
            asyncio.timeout(ANSWER_SECONDS),
            # Events go to the address itself: through no proxy, and after no redirect.
            httpx.AsyncClient(timeout=limits, verify=self._trust, trust_env=False) as http,
            http.stream("POST", url, json=event.model_dump(mode="json")) as answer,
        ):
            return answer  # Its body is never read.

    def _deliver(self, event: ObjectEvent, deadline: float) -> bool:
        pause, errors = FIRST_PAUSE_SECONDS, 0
        while True:
            try:
                answer = asyncio.run(self._post(event))
            except TimeoutError:
                self.problem = "does not answer in time"
                return False
            except (httpx.ReadError, httpx.RemoteProtocolError):
                self.problem, errors = "hangs up without an answer", errors + 1
            except (httpx.HTTPError, httpx.InvalidURL, UnicodeError, OSError):
                self.problem = "cannot be reached, or its certificate is not trusted"
            else:
                if answer.is_success:
                    self.problem = None
                    return True
                status = answer.status_code
                self.problem, errors = f"answers with status {status}", errors + 1
                if not (answer.is_server_error or status in (408, 429)):
                    return False
            is_over = errors == ERROR_ANSWERS or time.monotonic() + pause > deadline
            if is_over or self._closed.wait(pause):
                return False
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
