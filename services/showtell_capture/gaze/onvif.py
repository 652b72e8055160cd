"""An ONVIF pan-tilt head (the `onvif` extra)."""

import importlib.util
import logging
import math
import os
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote

from showtell_capture.cameras.address import parse_url, shown
from showtell_capture.cameras.camera import LOGIN_PAUSE, LoginRefusedError
from showtell_capture.gaze.pan_tilt import Pose
from showtell_common.errors import ShowtellError

log = logging.getLogger(__name__)
GENERIC_SPACE = "http://www.onvif.org/ver10/tptz/PanTiltSpaces/PositionGenericSpace"
DEGREES = {"pan": 350.0, "tilt": 90.0, "fov": 70.0}
"""ONVIF's positions run from -1 to 1, so the address has to say how many degrees that spans."""
REACH = Pose(math.radians(60), math.radians(30))
POLL_SECONDS = 0.1
TIMEOUT_SECONDS = 3
CLOSE_SECONDS = 2.0


@dataclass(frozen=True)
class Address:
    url: SplitResult
    pan_span: float
    tilt_span: float
    field_of_view: float


def check_head(address: str) -> Address:
    if importlib.util.find_spec("onvif") is None:
        raise ShowtellError("A pan-tilt head needs the extra showtell[onvif].", "unavailable")
    url = parse_url(address, ("http", "https"))
    try:
        degrees = DEGREES | {key: float(value) for key, value in parse_qsl(url.query)}
    except ValueError:
        degrees = {}
    if (
        degrees.keys() != DEGREES.keys()
        or not all(1 <= abs(value) <= 360 for value in degrees.values())
        or not 0 < degrees["fov"] < 180
    ):
        raise ShowtellError(
            "A head's address takes only pan, tilt and fov, in degrees: ?pan=350&tilt=90&fov=70."
        )
    return Address(url, *map(math.radians, degrees.values()))


class _Signature:
    """A zeep plug-in that signs by the camera's clock, since a camera refuses any other time."""

    def __init__(self, user: str, password: str) -> None:
        self._login = user, password
        self.offset: timedelta | None = None
        """How far the camera's clock is ahead. Nothing is signed until it is set."""

    def egress(self, envelope: Any, headers: Any, *_: Any, **__: Any) -> Any:
        zeep_login: Any = importlib.import_module("zeep.wsse.username")  # It has no types.

        if self.offset is None or not all(self._login):
            return envelope, headers
        now = datetime.now(UTC) + self.offset
        token = zeep_login.UsernameToken(*self._login, use_digest=True, created=now)
        return token.apply(envelope, headers)

    def ingress(self, envelope: Any, headers: Any, *_: Any, **__: Any) -> Any:
        return envelope, headers


class OnvifHead:
    """Straight ahead is where the head pointed when it was first reached."""

    def __init__(self, address: str, retry_seconds: float = 2.0) -> None:
        self._address = check_head(address)
        self._name = f"The pan-tilt head at {shown(address)}"
        self._retry_seconds = retry_seconds
        self.limits = Pose(-REACH.pan, -REACH.tilt), REACH
        self.field_of_view = self._address.field_of_view
        self.problem: str | None = None
        self._pose = Pose()
        self._target: Pose | None = None
        self._home: tuple[float, float] | None = None
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="head", daemon=True)
        self._thread.start()

    def pose(self) -> Pose:
        return self._pose

    def turn_to(self, pose: Pose) -> None:
        self._target = Pose(_clip(pose.pan, REACH.pan), _clip(pose.tilt, REACH.tilt))

    def close(self) -> None:
        """Sends the head home, since the next start takes where it points for straight ahead."""
        self._closed.set()
        self._thread.join(CLOSE_SECONDS)

    def _run(self) -> None:
        logging.getLogger("onvif").propagate = False  # It logs each failure, with the request.
        while not self._closed.is_set():
            try:
                self._steer(*self._connect())
            except Exception as error:  # zeep, requests and lxml each have their own.
                if isinstance(error, ShowtellError):
                    self._report(str(error))
                else:
                    self._report(f"{self._name} does not answer as an ONVIF pan-tilt head.")
                refused = isinstance(error, LoginRefusedError)
                self._closed.wait(LOGIN_PAUSE if refused else self._retry_seconds)

    def _log_in(self) -> dict[str, Any]:
        """The library's arguments for whichever of ONVIF's two logins works, with one try each."""
        from onvif import CacheMode
        from onvif.services import Device

        url = self._address.url
        secure, host = url.scheme == "https", url.hostname or ""
        user, password = unquote(url.username or ""), unquote(url.password or "")
        connection = {
            "host": f"[{host}]" if ":" in host else host,
            "port": url.port or (443 if secure else 80),
            "timeout": TIMEOUT_SECONDS,
            "cache": CacheMode.NONE,
            "use_https": secure,
            "verify_ssl": True,
        }
        signature = _Signature(user, password)
        signed = connection | {"plugins": [signature]}
        device = _direct(Device(**signed))
        signature.offset = _clock_offset(device)
        if _accepts(device):
            return signed
        digest = connection | {"username": user, "password": password, "http_digest": True}
        if _accepts(_direct(Device(**digest))):
            return digest
        raise LoginRefusedError(self._name)

    def _connect(self) -> tuple[Any, str]:
        client = _direct_client(self._log_in())
        for profile in _direct(client.media()).GetProfiles():
            if profile.PTZConfiguration:
                return _direct(client.ptz()), profile.token
        raise ShowtellError(f"{self._name} cannot pan and tilt.")

    def _steer(self, ptz: Any, profile: str) -> None:
        # Radians per unit of ONVIF's position, whose y is positive upwards.
        across, down = self._address.pan_span / 2, -self._address.tilt_span / 2
        sent = None
        while not self._closed.is_set():
            position = ptz.GetStatus(profile).Position
            if not (position and position.PanTilt):
                raise ShowtellError(f"{self._name} does not report where it points.")
            x, y = position.PanTilt.x, position.PanTilt.y
            home_x, home_y = self._home = self._home or (x, y)
            self._pose = Pose((x - home_x) * across, (y - home_y) * down)
            target = self._target
            if target and target != sent:
                _move(ptz, profile, home_x + target.pan / across, home_y + target.tilt / down)
                sent = target
            self.problem = None
            self._closed.wait(POLL_SECONDS)
        if self._home and self._target:
            _move(ptz, profile, *self._home)

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("%s", problem)
        self.problem = problem


def _direct(service: Any) -> Any:
    """Keeps its requests, and so the login, away from a proxy that the environment names."""
    session = service.operator.client.transport.session
    session.trust_env = False
    session.verify = os.getenv("REQUESTS_CA_BUNDLE") or os.getenv("CURL_CA_BUNDLE") or True
    return service


def _direct_client(login: dict[str, Any]) -> Any:
    from onvif import ONVIFClient

    class DirectClient(ONVIFClient):  # type: ignore[misc]
        def devicemgmt(self) -> Any:  # The constructor already sends requests through it.
            return _direct(super().devicemgmt())

    return DirectClient(**login)


def _clock_offset(device: Any) -> timedelta:
    """ONVIF tells the time without a login. Where a camera does not, our own clock has to do."""
    with suppress(Exception):
        told = device.GetSystemDateAndTime().UTCDateTime
        day, time = told.Date, told.Time
        then = datetime(day.Year, day.Month, day.Day, time.Hour, time.Minute, time.Second, 0, UTC)
        return then - datetime.now(UTC)
    return timedelta()


def _accepts(device: Any) -> bool:
    try:
        device.GetDeviceInformation()
    except Exception as error:
        if any(word in str(error).lower() for word in ("authoriz", "authentic", "status 401")):
            return False
        raise
    return True


def _move(ptz: Any, profile: str, x: float, y: float) -> None:
    position = {"x": _clip(x, 1), "y": _clip(y, 1), "space": GENERIC_SPACE}
    ptz.AbsoluteMove(profile, {"PanTilt": position})


def _clip(value: float, reach: float) -> float:
    return max(-reach, min(reach, value))
