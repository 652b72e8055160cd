import socket
import ssl
from contextlib import closing

import cv2
import pytest

from showtell_capture.cameras.camera import LOGIN_PAUSE
from showtell_capture.cameras.feed import Feed
from showtell_capture.cameras.stream import Stream
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.media.display import Display
from showtell_common.security.certificate import certificate_file
from tests import scenes
from tests.cameras.servers import BareJpegs, Mjpeg, Rtsp, Server, Sha256Mjpeg
from tests.waiting import wait_for


@pytest.fixture(params=["http", "rtsp"])
def scheme(request):
    return request.param


@pytest.fixture
def server(scheme):
    scenes.images("red cup", count=4)  # rendered now, and not while a client's patience runs
    with Server({"http": Mjpeg, "rtsp": Rtsp}[scheme]) as running:
        yield running


def failure(url):
    with pytest.raises(ShowtellError) as raised:
        Stream(url, patience=60)
    assert raised.value.__cause__ is None
    return str(raised.value)


@pytest.mark.slow
def test_a_stream_is_read_lost_and_found_again(server, scheme, feed_clock, capfd, caplog):
    feed = Feed(StationSettings(camera=server.url(scheme)), patience=0.5)
    try:
        image = feed.take(60).image
        assert max(cv2.PSNR(image, sent) for sent in scenes.images("red cup", count=4)) > 27
        assert (feed.opening, feed.problem) == (1, None)

        server.state = "down"
        assert f"127.0.0.1:{server.port}" in wait_for(lambda: feed.problem)
        server.state = "up"
        wait_for(lambda: feed.take(1) and feed.opening == 2)
        assert feed.problem is None
    finally:
        feed.close()
    assert caplog.text
    assert "s3cr" not in caplog.text
    assert capfd.readouterr().err == ""


@pytest.mark.slow
def test_a_stream_that_falls_silent_times_out(server, scheme):
    stream = Stream(server.url(scheme))  # A shorter patience could run out while it opens.
    stream.read()
    server.state = "silent"
    with pytest.raises(ShowtellError, match=r"does not answer|stopped sending"):
        while True:
            stream.read()
    stream.close()


def test_a_server_that_never_answers_times_out(server, scheme):
    server.state = "silent"
    with pytest.raises(ShowtellError, match="does not answer"):
        Stream(server.url(scheme), patience=0.05)


def test_a_wrong_password_is_named_and_not_shown(server, scheme):
    assert failure(server.url(scheme, password="guess")).startswith(
        f"The camera at {scheme}://127.0.0.1:{server.port} refuses the user name or password."
    )


def test_a_wrong_path_and_a_web_page_are_told_apart():
    with Server(Mjpeg) as server:
        assert "no stream at that path" in failure(server.url("http", "/other"))
        assert "sends no video" in failure(server.url("http", "/"))


def test_a_closed_port_is_named(scheme):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "cannot be read" in failure(f"{scheme}://127.0.0.1:{unused.getsockname()[1]}/live")


def which_picture(frame):
    likeness = [cv2.PSNR(frame.image, sent) for sent in scenes.images("red cup", count=4)]
    assert max(likeness) > 27
    return likeness.index(max(likeness))


@pytest.fixture
def tls(tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_file(Settings(data=tmp_path)))
    return context


def test_a_camera_may_sign_its_own_certificate(scheme, tls):
    with (
        Server({"http": Mjpeg, "rtsp": Rtsp}[scheme], tls) as server,
        closing(Stream(server.url(f"{scheme}s"), patience=60)) as stream,
    ):
        assert which_picture(stream.read()) in range(4)


def test_a_camera_is_reached_past_the_proxy(server, scheme, proxy):
    with closing(Stream(server.url(scheme), patience=60)) as stream:
        assert which_picture(stream.read()) in range(4)
    assert proxy.connections == 0


def test_https_goes_past_the_proxy_and_rtsps_says_how_to(proxy, tls, monkeypatch):
    with Server(Mjpeg, tls) as server, closing(Stream(server.url("https"), patience=60)) as stream:
        assert which_picture(stream.read()) in range(4)
    with Server(Rtsp, tls) as server:
        assert "add its host to no_proxy" in failure(server.url("rtsps"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with closing(Stream(server.url("rtsps"), patience=60)) as stream:
            assert which_picture(stream.read()) in range(4)
    assert proxy.connections == 0


@pytest.mark.parametrize("form", ["", "/unmeasured", "/chunked"])
@pytest.mark.parametrize("path", ["/capture", "/shot.jpg"])
def test_a_snapshot_address_is_polled_as_one_camera(path, form):
    with (
        Server(Mjpeg) as server,
        closing(Stream(server.url("http", form + path), patience=60)) as stream,
    ):
        assert [which_picture(stream.read()) for _ in range(3)] == [1, 2, 3]


@pytest.mark.parametrize("path", ["/live", "/unmeasured/shot.jpg"])
def test_digest_with_sha_256(path, proxy):
    with Server(Sha256Mjpeg) as server:
        with closing(Stream(server.url("http", path), patience=60)) as stream:
            assert which_picture(stream.read()) != which_picture(stream.read())
        assert "refuses the user name" in failure(server.url("http", path, password="guess"))
    assert proxy.connections == 0


def test_the_bare_stream_of_a_raspberry_pi():
    with (
        Server(BareJpegs) as server,
        closing(Stream(f"tcp://127.0.0.1:{server.port}", patience=60)) as stream,
    ):
        assert which_picture(stream.read()) != which_picture(stream.read())


def test_a_wrong_password_is_tried_again_only_after_a_long_pause(feed_clock):
    with Server(Mjpeg) as server:
        station = StationSettings(camera=server.url("http", password="guess"))
        with closing(Feed(station, patience=0.01)) as feed:
            assert "refuses" in wait_for(lambda: feed.problem)
            tries = server.connections
            feed_clock.now += LOGIN_PAUSE - 1
            assert feed.take(0.2) is None
            assert server.connections == tries
            feed_clock.now += 1
            wait_for(lambda: server.connections > tries)


def test_only_the_frames_that_are_taken_are_converted(monkeypatch, feed_clock):
    converted, received = [], []
    convert, receive = Display.frame, Stream.receive
    monkeypatch.setattr(Display, "frame", lambda *a: converted.append(1) or convert(*a))
    monkeypatch.setattr(Stream, "receive", lambda self: received.append(1) or receive(self))
    with (
        Server(Mjpeg) as server,
        closing(Feed(StationSettings(camera=server.url("http")))) as feed,
    ):
        wait_for(lambda: len(received) > 5)
        assert feed.take(60).captured
    assert len(converted) == 1
