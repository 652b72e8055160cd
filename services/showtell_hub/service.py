"""The hub: takes `heartbeat`, `free`, `live` and `job`. It reads the body of no job."""

import logging
import time

from showtell_common.bus.node import Node
from showtell_common.bus.sockets import Frames
from showtell_common.config.settings import Settings
from showtell_common.ports import bracketed
from showtell_common.security.keys import LOCAL, hub_key
from showtell_common.timing import Every
from showtell_hub.dispatch import Dispatcher
from showtell_hub.switchboard import Switchboard, key_of
from showtell_hub.workers import Workers
from showtell_proto.base import Message
from showtell_proto.codec import WireError, check_size, decode
from showtell_proto.health import Heartbeat
from showtell_proto.topics import topic_in
from showtell_proto.work import Free, Job, LiveJob

log = logging.getLogger(__name__)


class HubService(Node):
    """It is also its own client: its heartbeat goes through the proxy like any other."""

    pace = 0.0

    def __init__(self, settings: Settings) -> None:
        self._keyring = hub_key(settings)
        self._address = f"{bracketed(settings.host)}:{settings.hub.rpartition(':')[2]}"
        self._let_in: set[bytes] = set()
        self._strangers = self._strangers_logged = 0
        self._refusal_line = Every(60.0)  # a refused peer tries again many times a second
        self._key_check = Every(1.0)
        self._workers = Workers()
        self._dispatcher = Dispatcher(self._workers.admits)
        self._switchboard = Switchboard(self._address, self._keyring.secret, self._admits)
        super().__init__("hub", settings, [Heartbeat])

    def handle(self, message: Message, now: float) -> None:
        if isinstance(message, Heartbeat):
            self._workers.note(message, now)
            self.machines = {
                instance: name
                for instance, name in self.machines.items()
                if self._workers.has_refused(instance.encode())
            }

    def tick(self, now: float) -> None:
        if self._key_check.due(now) and self._let_in - set(self._keyring.machines().values()):
            self._cut_all_connections()
        work = self._switchboard.work
        work.poll(50)
        now = time.monotonic()
        for sender, frames in self._switchboard.receive_work(256):
            peer = sender.bytes
            if self._workers.has_refused(peer):
                self._name_machine(peer.decode(), key_of(sender))
            try:
                self._take_work(peer, frames, now)
            except WireError as error:
                self.note_malformed(error)
        for worker, frames in self._dispatcher.assignments(now):
            with self.working():
                work.send_multipart([worker, *frames])
        self.counts["dropped"] = self._dispatcher.dropped
        if self._strangers > self._strangers_logged and self._refusal_line.due(now):
            self._strangers_logged = self._strangers
            log.warning("Refused a connection with an unknown key, %d so far.", self._strangers)
        self.counts["refused"] = self._strangers

    def close(self) -> None:
        super().close()
        self._switchboard.close()

    def _take_work(self, peer: bytes, frames: Frames, now: float) -> None:
        check_size(frames)
        topic = topic_in(frames[0])
        kind = topic.message if topic else None
        if kind in (Job, LiveJob):
            self._dispatcher.add_job(frames, now, live=kind is LiveJob)
        elif isinstance(decode(frames), Free):
            self._dispatcher.add_worker(peer, now)
        else:
            raise WireError("a message that is not for the work lane")

    def _name_machine(self, instance: str, key: bytes) -> None:
        """In a container, version 0.1.0 gives the container's id as its machine."""
        if instance not in self.machines:
            for name, public in self._keyring.machines().items():
                if public == key:
                    self.machines[instance] = self.host if name == LOCAL else name

    def _admits(self, key: bytes) -> bool:
        """Runs in the authenticator's thread, for each new connection."""
        if key not in self._keyring.machines().values():
            self._strangers += 1
            return False
        self._let_in = self._let_in | {key}
        return True

    def _cut_all_connections(self) -> None:
        """ZeroMQ cannot close one connection. Those whose keys are still good are back at once."""
        log.warning("A key was withdrawn, so all connections are made anew.")
        self._switchboard.close()
        self._let_in = set()
        try:
            self._switchboard = Switchboard(self._address, self._keyring.secret, self._admits)
        except Exception:
            self.stop()  # a hub without its ports is better restarted
            raise
