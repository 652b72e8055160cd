"""One connection to the MQTT broker. paho's thread does all the waiting and reconnecting."""

import ssl
import sys
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from urllib.parse import unquote

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from showtell_bridge.backlog import CAPACITY, Backlog
from showtell_bridge.trust import trusting
from showtell_common.config.bridge import MqttSettings

KEEPALIVE_SECONDS = 15
"""After a power cut, the broker publishes the last will within one and a half times this."""
LONGEST_PAUSE_SECONDS = 10
"""Between two tries to connect."""
GOODBYE_SECONDS = 0.5
"""How long closing waits for the last messages to go out."""


class _TlsSocket(ssl.SSLSocket):
    """paho leaves a socket open if its handshake fails."""

    def do_handshake(self, block: bool = False) -> None:
        try:
            super().do_handshake(block)
        except OSError:
            self.close()
            raise


def trust_for(settings: MqttSettings) -> ssl.SSLContext | None:
    """None without TLS."""
    if settings.url is None or settings.url.scheme != "mqtts":
        return None
    trust = trusting(settings.ca_file)
    trust.sslsocket_class = _TlsSocket
    return trust


class Connection:
    """Its last will sets `availability` to `offline`. It receives the topics in `listen`."""

    def __init__(
        self,
        settings: MqttSettings,
        trust: ssl.SSLContext | None,
        availability: str,
        listen: Sequence[str] = (),
    ) -> None:
        url = settings.url
        assert url and url.host
        self.problem: str | None = None
        """It never holds the address."""
        self.found: deque[MQTTMessage] = deque(maxlen=CAPACITY)
        """The messages that have come under `listen`."""
        self.outages = 0
        """How often it has been lost, or could not be made."""
        self._listen = listen
        self._backlog: Backlog[tuple[str, str]] = Backlog()
        self._overflowed = 0
        self._retained: dict[str, str] = {}
        """What the broker has got on this connection. It may have lost all that came before."""
        self._down = threading.Event()
        self._down.set()
        self._is_closed = False
        # Under the same id, the broker ends a dead connection at once, and not with a late will.
        client_id = availability.rpartition("/")[0].replace("/", ".")
        client = self._client = Client(CallbackAPIVersion.VERSION2, client_id)
        if username := settings.username or unquote(url.username or ""):
            client.username_pw_set(username, settings.password or unquote(url.password or ""))
        if trust:
            client.tls_set_context(trust)
        client.will_set(availability, "offline", qos=1, retain=True)
        client.max_queued_messages_set(CAPACITY)
        client.reconnect_delay_set(max_delay=LONGEST_PAUSE_SECONDS)
        client.on_connect = lambda _client, _data, _flags, reason, _more: self._on_answer(reason)
        client.on_connect_fail = lambda *_: self._on_failure(sys.exception())
        client.on_disconnect = lambda *_: self._on_end()
        client.on_message = lambda _client, _data, message: self.found.append(message)
        port = url.port or (8883 if trust else 1883)
        client.connect_async(url.host.strip("[]"), port, KEEPALIVE_SECONDS)
        client.loop_start()

    @property
    def is_up(self) -> bool:
        return not self._down.is_set()

    @property
    def dropped(self) -> int:
        return self._backlog.dropped + self._overflowed

    def send(self, topic: str, payload: str, now: float) -> None:
        """It goes out with the next `flush` that finds the broker there."""
        self._backlog.add((topic, payload), now)

    def send_or_drop(self, topic: str, payload: bytes) -> None:
        if self.is_up:
            self._client.publish(topic, payload)

    def flush(self, retained: Mapping[str, str], now: float) -> None:
        """Brings the retained topics up to date, and then sends what has waited."""
        if self.is_up:
            self._retain(retained)
        while self.is_up and (taken := self._backlog.take(now)):
            sent = self._client.publish(*taken[0], qos=1)
            self._overflowed += sent.rc == MQTTErrorCode.MQTT_ERR_QUEUE_SIZE

    def repeat_retained(self) -> None:
        """With the next `flush`."""
        self._retained = {}

    def close(self, retained: Mapping[str, str]) -> None:
        self._is_closed = True
        if self.is_up:
            self._retain(retained)
        self._client.disconnect()
        if self.is_up and self._down.wait(GOODBYE_SECONDS):
            self._client.loop_stop()  # at any other time, it would wait for a dead broker

    def _retain(self, wanted: Mapping[str, str]) -> None:
        known = self._retained
        for topic, payload in wanted.items():
            if known.get(topic) != payload:
                known[topic] = payload
                # With QoS 1, paho would resend an outdated state after an outage.
                self._client.publish(topic, payload, qos=0, retain=True)

    def _on_answer(self, reason: ReasonCode) -> None:
        if self._is_closed:
            self._client.disconnect()
        elif reason.is_failure:
            self.problem = f"refuses the connection ({str(reason).lower()})"
        else:
            self.problem, self._retained = None, {}
            for topic in self._listen:
                self._client.subscribe(topic)
            self._down.clear()

    def _on_failure(self, error: BaseException | None) -> None:
        self.outages += 1
        if isinstance(error, ssl.SSLCertVerificationError):
            self.problem = "has a certificate that is not trusted, or is for another name"
        else:
            self.problem = "cannot be reached"

    def _on_end(self) -> None:
        self.outages += 1
        self._down.set()
        if not (self.problem or "").startswith("refuses"):
            self.problem = "has closed the connection"
