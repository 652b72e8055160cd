"""The camera's socket, from a program to the bus."""

import pytest
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect

from showtell_common.security.keys import api_token
from showtell_proto.media import BrowserFrame
from tests.bus.peers import Listener
from tests.waiting import wait_for

pytestmark = pytest.mark.slow
WITH_DEPTH = '{"seq": 7, "intrinsics": [500, 501, 320, 240]}'


def camera_of(settings, station="main"):
    address = f"ws://127.0.0.1:{settings.port}/api/stations/{station}/camera"
    return connect(f"{address}?token={api_token(settings)}", proxy=None)


def test_a_frame_may_come_alone_or_with_its_number_and_depth(served_hub):
    capture = Listener(served_hub, BrowserFrame)

    def arrived(*parts):
        assert camera.recv(30) == "next"
        for part in parts:
            camera.send(part)
        heard = (each for each in list(capture.heard) if isinstance(each, BrowserFrame))
        return next((each for each in heard if each.jpeg in parts), None)

    with capture.in_background(), camera_of(served_hub) as camera:
        plain = wait_for(lambda: arrived(b"plain"))
        assert (plain.seq, plain.depth, plain.intrinsics) == (None, None, None)
        arrived(WITH_DEPTH, b"picture", b"depth")
        wait_for(lambda: any(getattr(each, "seq", None) for each in capture.heard))
    (full,) = [each for each in capture.heard if isinstance(each, BrowserFrame) and each.seq]
    assert (full.jpeg, full.seq, full.depth) == (b"picture", 7, b"depth")
    assert full.intrinsics == (500, 501, 320, 240)


def test_a_wrong_text_ends_the_socket_with_its_cause(served_hub):
    cases = [
        (["hello"], "must be JSON"),
        (['{"seq": -1}'], "must be JSON"),
        (['{"stamp": 1}'], "must be JSON"),
        (['{"intrinsics": [0, 0, 0, 0]}'], "must be JSON"),
        (['{"intrinsics": [NaN, 1, 1, 1]}'], "must be JSON"),
        ([WITH_DEPTH, b"picture", "{}"], "also a PNG"),
        (['{"seq": 2}', b"picture"] * 2, "higher than the last"),
    ]
    for number, (parts, cause) in enumerate(cases):
        with camera_of(served_hub, f"station-{number}") as camera:
            for part in parts:
                camera.send(part)
            with pytest.raises(ConnectionClosedError, match=f"4422.*{cause}"):
                list(camera)
