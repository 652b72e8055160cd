"""What `Client` sends."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from showtell.client import Client, ShowtellError


def test_replace_is_sent_only_when_asked_for_since_an_older_server_refuses_it():
    bodies = []

    class Recorder(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_error(409)

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        for replace in (False, True):
            threading.Thread(target=server.handle_request, daemon=True).start()
            address = f"http://127.0.0.1:{server.server_port}"
            with Client(address, "token") as client, pytest.raises(ShowtellError):
                client.name("cup", replace=replace)
    plain = {"name": "cup", "showing": None}
    assert bodies == [plain, plain | {"replace": True}]
