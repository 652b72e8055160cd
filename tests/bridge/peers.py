"""A real Mosquitto, an HTTP receiver, and a stand-in for memory, all on loopback."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from showtell_common.bus.node import Node
from showtell_common.timing import Every
from showtell_proto.events import ObjectEvent
from showtell_proto.percepts import ObjectInView, Percept
from tests.running import free_port
from tests.waiting import wait_for

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


class Broker:
    """`port` is open to all. `guarded_port` asks for a password, over TLS."""

    def __init__(self, folder, stack):
        self.port, self.guarded_port = free_port(), free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._folder, self._stack, self._process = folder, stack, None
        self._lines = [f"user {getpass.getuser()}", "per_listener_settings true"]
        self._lines += [f"listener {self.port} 127.0.0.1", "allow_anonymous true"]
        stack.callback(self.kill)

    def guard(self, pem, username, password):
        passwords = self._folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, username, password], check=True)
        self._lines += [f"listener {self.guarded_port} 127.0.0.1", f"password_file {passwords}"]
        self._lines += [f"certfile {pem}", f"keyfile {pem}"]

    def start(self):
        def listens():
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return True

        config = self._folder / "mosquitto.conf"
        config.write_text("\n".join(self._lines) + "\n")
        self._process = subprocess.Popen([MOSQUITTO, "-c", config], stderr=subprocess.DEVNULL)
        wait_for(listens, "Mosquitto")
        return self

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def subscribe(self):
        subscriber = Subscriber(self.port)
        self._stack.callback(subscriber.close)
        return subscriber

    def retained(self):
        return {each.topic: each.payload.decode() for each in self.subscribe().heard if each.retain}


class Subscriber:
    """To every topic. When it is made, it has heard all that is retained."""

    def __init__(self, port):
        heard = self.heard = []
        self.client = Client(CallbackAPIVersion.VERSION2)
        self.client.on_message = lambda _client, _data, message: heard.append(message)
        self.client.connect("127.0.0.1", port)
        self.client.subscribe("#", qos=1)
        self.client.loop_start()
        marker = f"marker/{id(self)}"
        self.client.publish(marker, "x")
        wait_for(lambda: self.payloads(marker), "the subscription")

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()

    def payloads(self, topic):
        return [each.payload for each in list(self.heard) if each.topic == topic]

    def parsed(self, topic):
        return [json.loads(payload) for payload in self.payloads(topic)]

    def wait_for(self, topic, text):
        """Until the latest payload holds the text."""
        wait_for(lambda: text.encode() in b"".join(self.payloads(topic)[-1:]), (topic, text))


class Receiver(ThreadingHTTPServer):
    """It answers with `statuses` in turn, and then with 204.

    A status may also be "silent", "trickle", "hang up", or an event that it waits for.
    """

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.statuses, self.posts = [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def server_close(self):
        self.closing.set()
        self.shutdown()
        super().server_close()

    def events(self, path="/"):
        return [event for at, event in list(self.posts) if at == path]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.statuses.pop(0) if self.server.statuses else 204
        self.server.posts.append((self.path, json.loads(body)))
        if isinstance(status, threading.Event):
            status = status.wait(60) and 204
        if status == "silent":
            self.server.closing.wait()
        elif status == "trickle":
            with suppress(OSError):
                self.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b"x")
        elif status != "hang up":
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    def log_message(self, *_):
        pass


class StandIn(Node):
    """Repeats a percept, as memory does."""

    def __init__(self, settings):
        super().__init__("stand-in", settings)
        self._often = Every(0.05)
        self.lower()

    def show(self, name):
        state = "known" if name else "unknown"
        shown = ObjectInView(track="s1", name=name, confidence=1, box=(0, 0, 9, 9), settled=True)
        self.percept = Percept(
            station="main", state=state, name=name, showing="s1", settled=True, objects=[shown]
        )

    def lower(self):
        self.percept = Percept(station="main", state="nothing")

    def announce(self, type, name="cup", station="main"):
        self.send(ObjectEvent(type=type, time=1.5, station=station, track="s1", name=name))

    def tick(self, now):
        if self._often.due(now):
            self.send(self.percept)
