"""What `Client` sends."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from showtell.api.results import LivePercept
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


def test_name_takes_a_percept_an_object_a_track_or_a_station_and_a_showing(monkeypatch):
    def call(self, method, path, json):
        raise ShowtellError(f"{path.split('/')[3]} {json['showing']}")

    monkeypatch.setattr(Client, "call", call)
    things = [{"track": "lying", "box": (1, 2, 3, 4)}]
    percept = LivePercept(station="desk", state="unknown", showing="held", objects=things)
    for given, keywords, wanted in [
        ([percept], {}, "desk held"),
        ([percept.objects[0]], {}, "desk lying"),
        ([percept], {"track": "lying"}, "desk lying"),
        ([], {"track": "lying"}, "main lying"),
        (["desk", "held"], {}, "desk held"),
        ([], {"station": "desk", "showing": "held"}, "desk held"),
        ([LivePercept(station="desk", state="nothing")], {}, "Nothing is shown"),
        ([percept.objects], {}, "Give a station's name"),
    ]:
        with Client(token="token") as client, pytest.raises(ShowtellError, match=wanted):
            client.name("cup", *given, **keywords)
