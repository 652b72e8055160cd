import base64
import hashlib
import math
from contextlib import closing
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

import pytest

from showtell_capture.cameras.feed import Feed
from showtell_capture.gaze.onvif import OnvifHead
from showtell_capture.gaze.pan_tilt import Pose
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from tests.cameras.servers import PASSWORD, Server, Talker
from tests.waiting import wait_for

pytestmark = pytest.mark.slow
ENVELOPE = """<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"
 xmlns:d="http://www.onvif.org/ver10/device/wsdl" xmlns:m="http://www.onvif.org/ver10/media/wsdl"
 xmlns:p="http://www.onvif.org/ver20/ptz/wsdl" xmlns:t="http://www.onvif.org/ver10/schema"
 ><s:Body>{}</s:Body></s:Envelope>"""
REFUSAL = """<s:Fault><s:Code><s:Value>s:Sender</s:Value></s:Code>
<s:Reason><s:Text>Sender not Authorized</s:Text></s:Reason></s:Fault>"""
SERVICE = """<d:Service><d:Namespace>http://www.onvif.org/{}/wsdl</d:Namespace>
<d:XAddr>http://127.0.0.1:{}/soap</d:XAddr></d:Service>"""
MOTOR = """<t:PTZConfiguration token="c"><t:Name>c</t:Name><t:UseCount>1</t:UseCount>
<t:NodeToken>n</t:NodeToken></t:PTZConfiguration>"""

CLOCK = """<d:GetSystemDateAndTimeResponse><d:SystemDateAndTime><t:DateTimeType>Manual
</t:DateTimeType><t:DaylightSavings>false</t:DaylightSavings><t:UTCDateTime>
<t:Time><t:Hour>%H</t:Hour><t:Minute>%M</t:Minute><t:Second>%S</t:Second></t:Time>
<t:Date><t:Year>%Y</t:Year><t:Month>%m</t:Month><t:Day>%d</t:Day></t:Date>
</t:UTCDateTime></d:SystemDateAndTime></d:GetSystemDateAndTimeResponse>"""


class Soap(Talker):
    def answer(self, method, path):
        request = ElementTree.fromstring(self.rfile.read(int(self.headers["content-length"])))
        status, body = "400 Bad Request", REFUSAL
        call = request.find("{*}Body")[0]
        if call.tag.endswith("GetSystemDateAndTime") or self.signed(request):
            status, body = "200 OK", self.perform(call)
        else:
            self.server.refusals += 1
        data = ENVELOPE.format(body).encode()
        kind = "Content-Type: application/soap+xml"
        self.send(f"HTTP/1.0 {status}", kind, f"Content-Length: {len(data)}", body=data)

    def signed(self, request):
        nonce, created, digest = (
            request.findtext(f".//{{*}}{tag}", "") for tag in ("Nonce", "Created", "Password")
        )
        proof = hashlib.sha1(base64.b64decode(nonce) + (created + PASSWORD).encode()).digest()
        return base64.b64decode(digest) == proof and abs(
            datetime.fromisoformat(created) - self.now()
        ) < timedelta(minutes=2)

    def now(self):
        return datetime.now(UTC) - timedelta(days=400)  # A camera with no internet drifts.

    def perform(self, call):
        match call.tag.partition("}")[2]:
            case "GetSystemDateAndTime":
                return self.now().strftime(CLOCK)
            case "GetDeviceInformation":
                return "<d:GetDeviceInformationResponse/>"
            case "GetServices":
                kinds = ("ver10/media", "ver20/ptz")
                services = "".join(SERVICE.format(kind, self.server.port) for kind in kinds)
                return f"<d:GetServicesResponse>{services}</d:GetServicesResponse>"
            case "GetProfiles":
                return f"""<m:GetProfilesResponse>
                <m:Profiles token="still"><t:Name>a</t:Name></m:Profiles>
                <m:Profiles token="moving"><t:Name>b</t:Name>{self.server.motor}</m:Profiles>
                </m:GetProfilesResponse>"""
            case "GetStatus":
                return """<p:GetStatusResponse><p:PTZStatus><t:Position><t:PanTilt x="{}" y="{}"/>
                </t:Position></p:PTZStatus></p:GetStatusResponse>""".format(*self.server.position)
            case "AbsoluteMove":
                assert call.findtext("{*}ProfileToken") == "moving"
                self.server.position = [float(call.find(".//{*}PanTilt").get(key)) for key in "xy"]
                return "<p:AbsoluteMoveResponse/>"


@pytest.fixture
def server(monkeypatch):
    # A busy machine must not pass for a head that does not answer.
    for limit in ("TIMEOUT_SECONDS", "CLOSE_SECONDS"):
        monkeypatch.setattr(f"showtell_capture.gaze.onvif.{limit}", 60)
    with Server(Soap) as running:
        running.position, running.motor, running.refusals = [0.1, 0.5], MOTOR, 0
        yield running


def degrees(pan, tilt):
    return Pose(math.radians(pan), math.radians(tilt))


def points_at(head, pose):
    return math.dist((head.pose().pan, head.pose().tilt), (pose.pan, pose.tilt)) < 1e-6


def test_the_head_turns_from_where_it_was_and_survives_a_lost_connection(server, caplog):
    address = server.url("http", "?pan=360&tilt=80&fov=60")
    with closing(OnvifHead(address, retry_seconds=0.05)) as head:
        assert head.field_of_view == math.radians(60)
        head.turn_to(degrees(18, 10))
        wait_for(lambda: points_at(head, degrees(18, 10)))
        assert server.position == pytest.approx([0.2, 0.25])

        server.state = "down"
        assert "does not answer" in wait_for(lambda: head.problem)
        head.turn_to(degrees(-170, -80))
        assert points_at(head, degrees(18, 10))
        server.state = "up"
        wait_for(lambda: points_at(head, degrees(-60, -20)))  # Our limit, and the device's.
        assert head.problem is None
    assert "s3cr" not in caplog.text


def test_the_head_is_reached_past_the_proxy(server, proxy):
    with closing(OnvifHead(server.url("http", ""))) as head:
        head.turn_to(degrees(18, 10))
        wait_for(lambda: points_at(head, degrees(18, 10)) or proxy.connections)
    assert proxy.connections == 0


def test_the_head_goes_home_when_it_is_closed(server):
    with closing(OnvifHead(server.url("http", ""))) as head:
        head.turn_to(degrees(18, 10))
        wait_for(lambda: points_at(head, degrees(18, 10)))
    assert server.position == pytest.approx([0.1, 0.5])


def test_a_silent_head_blocks_nobody(server):
    server.state = "silent"
    with closing(OnvifHead(server.url("http", ""))) as head:
        wait_for(lambda: server.connections)
        head.turn_to(degrees(10, 0))
        assert head.pose() == Pose()
        server.state = "up"
        wait_for(lambda: points_at(head, degrees(10, 0)))


def test_a_wrong_password_is_named_and_the_camera_sees_all_the_same(server):
    station = StationSettings(camera="sim-mono", head=server.url("http", "", password="guess"))
    with closing(Feed(station)) as feed:
        assert wait_for(lambda: feed.head_problem) == (
            f"The pan-tilt head at http://127.0.0.1:{server.port} "
            "refuses the user name or password."
        )
        assert feed.take(60)


def test_a_wrong_password_is_tried_once_for_each_kind_of_login(server):
    with closing(OnvifHead(server.url("http", "", password="guess"), retry_seconds=0)) as head:
        wait_for(lambda: head.problem)
        head._thread.join(1.0)  # Time enough for the tries that must not come.
    assert server.refusals == 2


def test_a_fixed_camera_is_named(server):
    server.motor = ""
    with closing(OnvifHead(server.url("http", ""))) as head:
        assert "cannot pan and tilt" in wait_for(lambda: head.problem)


@pytest.mark.parametrize("query", ["zoom=3", "pan=wide", "tilt=0", "fov=nan", "fov=200"])
def test_a_bad_address_is_refused(server, query):
    with pytest.raises(ShowtellError, match="only pan, tilt and fov"):
        OnvifHead(server.url("http", f"?{query}"))
