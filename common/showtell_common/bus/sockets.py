"""One process's sockets to the hub."""

import socket
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import zmq

from showtell_common.bus.address import Port, endpoint
from showtell_common.security.keys import MachineKey
from showtell_proto.base import Message
from showtell_proto.topics import TOPIC_OF, Lane, topic_in

Frames = list[bytes]
Socket = zmq.Socket[bytes]
Subscription = type[Message] | tuple[type[Message], str]
"""A kind of message, alone or with the one subject that is wanted."""

QUEUE = {Lane.EVENT: 2000, Lane.STREAM: 64, Lane.WORK: 8}
LAST_WORDS_MS = 200


def drain(source: Socket, most: int) -> list[Frames]:
    waiting: list[Frames] = []
    with suppress(zmq.Again):
        while len(waiting) < most:
            waiting.append(source.recv_multipart(zmq.NOBLOCK))
    return waiting


def client_socket(context: zmq.Context[Socket], kind: int, hub: str, key: MachineKey) -> Socket:
    opened = context.socket(kind)
    opened.linger = 0
    opened.ipv6 = hub.startswith("[")
    opened.curve_serverkey = key.hub
    opened.curve_publickey = key.public
    opened.curve_secretkey = key.secret
    return opened


class Bus:
    """Belongs to one thread, except for `wake`."""

    def __init__(
        self, hub: str, key: MachineKey, instance: str, subscriptions: Iterable[Subscription]
    ) -> None:
        self.dropped = 0
        self._hub = hub
        self._key = key
        self._instance = instance
        self._subscriptions = list(subscriptions)
        self._context = zmq.Context()
        self._alarm, self._bell = socket.socketpair()
        self._bell.setblocking(False)
        self._connect()

    def send(self, lane: Lane, frames: Frames) -> None:
        try:
            self._outputs[lane].send_multipart(frames, zmq.NOBLOCK)
        except zmq.Again:
            self.dropped += 1

    def receive(self, timeout: float) -> list[Frames]:
        """All that has arrived, events first. Waits up to `timeout` seconds if nothing has."""
        if self._alarm.fileno() in dict(self._poller.poll(round(timeout * 1000))):
            self._alarm.recv(4096)
        events, streams, work = (drain(self._inputs[lane], 4 * QUEUE[lane]) for lane in Lane)
        return events + self._newest(streams) + work

    def wake(self) -> None:
        """Ends a `receive` that waits."""
        with suppress(OSError):  # it is ringing already, or closed
            self._bell.send(b"!")

    def reconnect(self) -> None:
        """A socket never notices a peer that vanished, so after silence it is built anew."""
        for each in {*self._inputs.values(), *self._outputs.values()}:
            each.close()
        self._connect()

    def close(self) -> None:
        self._outputs[Lane.EVENT].close(linger=LAST_WORDS_MS)
        self._context.destroy()
        self._alarm.close()
        self._bell.close()

    def _newest(self, streams: list[Frames]) -> list[Frames]:
        """ZeroMQ would keep the oldest, so the surplus of a stream is dropped here."""
        later = Counter(frames[0] for frames in streams)
        kept = []
        for frames in streams:
            later[frames[0]] -= 1
            topic = topic_in(frames[0])
            if topic and later[frames[0]] >= topic.backlog:
                self.dropped += 1
            else:
                kept.append(frames)
        return kept

    def _connect(self) -> None:
        work = self._open(zmq.DEALER, Lane.WORK, Port.WORK)
        self._outputs = {
            Lane.EVENT: self._open(zmq.PUB, Lane.EVENT, Port.EVENTS_IN),
            Lane.STREAM: self._open(zmq.PUB, Lane.STREAM, Port.STREAMS_IN),
            Lane.WORK: work,
        }
        self._inputs = {
            Lane.EVENT: self._open(zmq.SUB, Lane.EVENT, Port.EVENTS_OUT),
            Lane.STREAM: self._open(zmq.SUB, Lane.STREAM, Port.STREAMS_OUT),
            Lane.WORK: work,
        }
        for wanted in self._subscriptions:
            kind, subject = wanted if isinstance(wanted, tuple) else (wanted, None)
            topic = TOPIC_OF[kind]
            self._inputs[topic.lane].subscribe(topic.prefix(subject))
        self._poller = zmq.Poller()
        for source in (*self._inputs.values(), self._alarm.fileno()):
            self._poller.register(source, zmq.POLLIN)

    def _open(self, kind: int, lane: Lane, port: Port) -> Socket:
        opened = client_socket(self._context, kind, self._hub, self._key)
        opened.rcvhwm = QUEUE[lane]
        if kind != zmq.SUB:  # a SUB sends its subscriptions, and a limit there loses some
            opened.sndhwm = QUEUE[lane]
        if kind == zmq.DEALER:
            opened.routing_id = self._instance.encode()
            opened.immediate = True  # else jobs would pile up while the hub is away
        opened.connect(endpoint(self._hub, port))
        return opened
