"""The hub's sockets. It reads topic frames and never a body."""

import threading
import time
from contextlib import suppress

import zmq
from zmq.auth.thread import ThreadAuthenticator

from showtell_common.address import Port, endpoint
from showtell_common.bus import QUEUE, Socket, drain
from showtell_common.errors import ShowtellError
from showtell_common.keys import hub_key
from showtell_common.node import Node
from showtell_common.settings import Settings
from showtell_hub.dispatch import Dispatcher
from showtell_proto.codec import MAX_BYTES
from showtell_proto.sight import Roi
from showtell_proto.topics import Lane, topic_in
from showtell_proto.work import Free, Job


class _AllowedKeys:
    """Without an authenticator, CURVE lets any client key in."""

    def __init__(self, keys: list[str]) -> None:
        self._keys = keys

    def callback(self, domain: str, key: bytes) -> bool:
        return key.decode() in self._keys


class HubService(Node):
    """It is also its own client: its heartbeat goes through the proxy like any other."""

    pace = 0.0

    def __init__(self, settings: Settings) -> None:
        super().__init__("hub", settings)
        self._key = hub_key(settings)
        self._address = f"{settings.host}:{settings.hub.rpartition(':')[2]}"
        self._context = zmq.Context()
        self._dispatcher = Dispatcher()
        self._authenticator = ThreadAuthenticator(self._context)
        self._authenticator.start()
        self._authenticator.configure_curve_callback("*", _AllowedKeys(self._key.allowed))
        self._work = self._bind(zmq.ROUTER, Lane.WORK, Port.WORK)
        for lane, inlet, outlet in (
            (Lane.EVENT, Port.EVENTS_IN, Port.EVENTS_OUT),
            (Lane.STREAM, Port.STREAMS_IN, Port.STREAMS_OUT),
        ):
            ends = self._bind(zmq.XSUB, lane, inlet), self._bind(zmq.XPUB, lane, outlet)
            threading.Thread(target=_proxy, args=ends, name=lane.value, daemon=True).start()

    def tick(self, now: float) -> None:
        self._work.poll(50)
        now = time.monotonic()
        for peer, *frames in drain(self._work, 256):
            topic = topic_in(frames[0])
            kind = topic.message if topic else None
            if kind is Free:
                self._dispatcher.add_worker(peer, now)
            elif kind is Roi:
                self._dispatcher.add_roi(frames, now)
            elif kind is Job:
                self._dispatcher.add_job(frames, now)
            else:
                self.counts["malformed"] += 1
        for worker, frames in self._dispatcher.assignments(now):
            with self.working():
                self._work.send_multipart([worker, *frames])
        self.counts["dropped"] = self._dispatcher.dropped

    def close(self) -> None:
        super().close()
        self._authenticator.stop()
        self._work.close()
        self._context.term()

    def _bind(self, kind: int, lane: Lane, port: Port) -> Socket:
        bound = self._context.socket(kind)
        bound.linger = 0
        bound.maxmsgsize = MAX_BYTES
        if kind != zmq.XSUB:  # subscriptions leave by the XSUB and come in by the XPUB
            bound.sndhwm = QUEUE[lane]
        if kind != zmq.XPUB:
            bound.rcvhwm = QUEUE[lane]
        bound.tcp_keepalive = 1  # frees the queues of peers that vanished
        bound.curve_server = True
        bound.curve_secretkey = self._key.secret.encode()
        address = endpoint(self._address, port)
        try:
            bound.bind(address)
        except zmq.ZMQError as error:
            bound.close()
            cause = zmq.strerror(error.errno or 0).lower()
            raise ShowtellError(f"The hub cannot listen on {address}: {cause}.") from error
        return bound


def _proxy(inlet: Socket, outlet: Socket) -> None:
    with inlet, outlet, suppress(zmq.ContextTerminated):
        zmq.proxy(inlet, outlet)
