"""Network cameras on loopback: MJPEG over HTTP, and H.264 over RTSP."""

import base64
import hashlib
import itertools
import socketserver
import struct
import threading
import time
from contextlib import suppress
from fractions import Fraction
from urllib.parse import quote
from urllib.request import parse_http_list, parse_keqv_list

import av

from tests import scenes
from tests.waiting import wait_for

USER, PASSWORD = "admin", "s3cr#t/p@ss"


class Server(socketserver.ThreadingTCPServer):
    """`state` is "up", "down" (it hangs up) or "silent" (it keeps connections and says nothing)."""

    def __init__(self, handler, tls=None):
        super().__init__(("127.0.0.1", 0), handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.port = self.server_address[1]
        self.state = "up"
        self.connections = self.shots = 0
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def url(self, scheme, path="/live", password=PASSWORD):
        return f"{scheme}://{USER}:{quote(password, safe='')}@127.0.0.1:{self.port}{path}"

    def is_up(self):
        wait_for(lambda: self.state != "silent")
        return self.state == "up"

    def server_close(self):
        self.state = "down"
        self.shutdown()
        super().server_close()


class Talker(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.connections += 1
        with suppress(OSError):
            while self.server.is_up() and (line := self.rfile.readline().decode()):
                lines = iter(lambda: self.rfile.readline().decode().strip(), "")
                pairs = (line.partition(":") for line in lines)
                self.headers = {key.lower(): value.strip() for key, _, value in pairs}
                if not self.answer(*line.split()[:2]):
                    return

    def logged_in(self):
        secret = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        return self.headers.get("authorization") == f"Basic {secret}"

    def send(self, *lines, body=b""):
        self.wfile.write("\r\n".join([*lines, "", ""]).encode() + body)

    def pictures(self):
        for picture in itertools.cycle(scenes.images("red cup", count=4)):
            if not self.server.is_up():
                return
            yield picture
            time.sleep(0.03)


class Mjpeg(Talker):
    CHALLENGE = 'WWW-Authenticate: Basic realm="camera"'

    def answer(self, method, path):
        if not self.logged_in():
            self.send("HTTP/1.0 401 Unauthorized", self.CHALLENGE)
        elif path == "/":
            self.send("HTTP/1.0 200 OK", "Content-Length: 20", body=b"<html>Welcome</html>")
        elif path.endswith(("/capture", "/shot.jpg")):
            self.server.shots += 1
            data = scenes.jpeg(scenes.images("red cup", count=4)[self.server.shots % 4])
            head = ["HTTP/1.0 200 OK", "Content-Type: image/jpeg", "Connection: close"]
            if path.startswith("/chunked"):  # as an ESP32 may answer
                head[0], data = "HTTP/1.1 200 OK", b"%x\r\n%b\r\n0\r\n\r\n" % (len(data), data)
                head.append("Transfer-Encoding: chunked")
            elif not path.startswith("/unmeasured"):  # mjpg-streamer states no length
                head.append(f"Content-Length: {len(data)}")
            self.send(*head, body=data)
        elif path != "/live":
            self.send("HTTP/1.0 404 Not Found")
        else:
            self.send("HTTP/1.0 200 OK", "Content-Type: multipart/x-mixed-replace; boundary=part")
            for picture in self.pictures():
                data = scenes.jpeg(picture)
                length = f"Content-Length: {len(data)}"
                self.send("--part", "Content-Type: image/jpeg", length, body=data + b"\r\n")


class Sha256Mjpeg(Mjpeg):
    CHALLENGE = 'WWW-Authenticate: Digest realm="camera", nonce="n", qop="auth", algorithm=SHA-256'

    def logged_in(self):
        def digest(*parts):
            return hashlib.sha256(":".join(parts).encode()).hexdigest()

        said = parse_keqv_list(parse_http_list(self.headers.get("authorization", "")[7:]))
        if not said:
            return False
        login, request = digest(USER, "camera", PASSWORD), digest("GET", said["uri"])
        return said["response"] == digest(login, "n", said["nc"], said["cnonce"], "auth", request)


class BareJpegs(Talker):
    """As `rpicam-vid --codec mjpeg --listen` sends them."""

    def handle(self):
        with suppress(OSError):
            for picture in self.pictures():
                self.wfile.write(scenes.jpeg(picture))


class Proxy(Talker):
    def answer(self, method, url):
        self.send("HTTP/1.0 502 Bad Gateway")


class Rtsp(Talker):
    DESCRIPTION = (
        b"v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\n"
        b"a=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\na=control:video\r\n"
    )

    def answer(self, method, url):
        number = f"CSeq: {self.headers['cseq']}"
        okay = ("RTSP/1.0 200 OK", number, "Session: 1")
        if not self.logged_in():
            self.send("RTSP/1.0 401 Unauthorized", number, 'WWW-Authenticate: Basic realm="camera"')
        elif method == "DESCRIBE":
            length = f"Content-Length: {len(self.DESCRIPTION)}"
            self.send(*okay, "Content-Type: application/sdp", length, body=self.DESCRIPTION)
        else:
            self.send(*okay, "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        if method == "PLAY":
            self.play()
        return method != "PLAY"

    def play(self):
        encoder = av.CodecContext.create("libx264", "w")
        encoder.width, encoder.height, encoder.pix_fmt = 480, 360, "yuv420p"
        encoder.time_base = Fraction(1, 30)
        encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "threads": "1", "g": "8"}
        encoder.options["x264-params"] = "slice-max-size=1200"  # So each unit fits one packet.
        numbers = itertools.count()
        for index, picture in enumerate(self.pictures()):
            frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
            frame.pts = index
            data = b"".join(map(bytes, encoder.encode(frame)))
            if index < 3:  # As on a real camera, a viewer joins between two key frames.
                continue
            units = [unit.rstrip(b"\0") for unit in data.split(b"\0\0\1")[1:]]
            for unit in units:
                kind = 96 | (unit is units[-1]) << 7
                head = struct.pack("!BBHII", 0x80, kind, next(numbers) % 65536, index * 3000, 1)
                self.wfile.write(struct.pack("!cBH", b"$", 0, len(head + unit)) + head + unit)
