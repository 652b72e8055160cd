"""A typed client for a running system's HTTP API."""

import json
import logging
import ssl
import time
from collections.abc import Generator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, get_args
from urllib.parse import quote

import httpx
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect

from showtell.api.failures import explained
from showtell.api.methods import Methods, Skipped, checked_name
from showtell.api.results import Answer, LiveObject, LivePercept
from showtell_common.config.loading import load_settings
from showtell_common.errors import STATUS_CODES, ShowtellError
from showtell_common.files import scratch_folder
from showtell_common.media.file import File
from showtell_common.security.keys import api_token
from showtell_proto.events import EventType, ObjectEvent
from showtell_proto.knowledge import Change, KnownObject, Lesson
from showtell_proto.percepts import Percept, Verdict
from showtell_proto.talk import Heard, Say
from showtell_proto.work import Found

__all__ = ["Client", "Event", "Heard", "ObjectEvent", "Percept", "Say", "ShowtellError", "Verdict"]

log = logging.getLogger(__name__)
Event = Percept | Heard | Say | ObjectEvent
RECONNECT_SECONDS = 1.0
_EVENTS: dict[str, type[Event]] = {"percept": LivePercept, "heard": Heard, "say": Say}
_EVENTS |= dict.fromkeys(get_args(EventType), ObjectEvent)
_REASONS = {code: reason for reason, code in reversed(STATUS_CODES.items())}


class Client(Methods):
    """A running system on any machine. Every failure is a `ShowtellError`.

        with showtell.Client("https://lab:8000", token) as client:
            print(client.recognize(frame)[0].name)

    Without a `token`, it takes that of the system on this machine. `trust` is for a console with
    a self-signed certificate.
    """

    _uploads = True

    def __init__(
        self,
        address: str = "http://127.0.0.1:8000",
        token: str | None = None,
        trust: ssl.SSLContext | None = None,
    ) -> None:
        if not str(address).startswith(("http://", "https://")):
            raise ShowtellError("The address must begin with http:// or https://.")
        with explained():
            token = str(token or api_token(load_settings({}))).strip()
        if not (token.isascii() and token.isprintable()):
            raise ShowtellError("That is no token; `showtell token` prints it.")
        self._address = str(address).rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}"}
        self._trust = trust or ssl.create_default_context()
        self._http = httpx.Client(
            headers=self._headers,
            verify=self._trust,
            timeout=httpx.Timeout(900, connect=10),  # a long video takes minutes
            trust_env=False,  # pictures go to no proxy
        )

    def close(self) -> None:
        self._http.close()

    def percept(self, station: str = "main") -> LivePercept:
        """What the station sees now."""
        return LivePercept(**self.call("GET", _at(station)))

    def name(
        self,
        name: str,
        station: str | Percept | LiveObject = "main",
        showing: str | None = None,
        *,
        track: str | None = None,
        replace: bool = False,
    ) -> Change:
        """Names what a station is being shown, what a percept shows, or one of its objects.

            client.name("red cup", "desk")
            client.name("stapler", percept.objects[1])  # or track=percept.objects[1].track

        One that has been given another name is refused, unless `replace` corrects that lesson.
        """
        showing = track or showing
        if isinstance(station, LiveObject):
            showing, station = station.track, station._station
        elif isinstance(station, Percept):
            showing, station = showing or station.showing, station.station
            if not showing:  # the server would take whatever is shown by now
                raise ShowtellError("Nothing is shown in that percept.", "conflict")
        elif not isinstance(station, str):
            raise ShowtellError("Give a station's name, a percept, or one of its objects.")
        body = {"name": checked_name(name), "showing": showing}
        more = {"replace": True} if replace else {}  # a 0.2.0 server refuses the key
        return Change(**self.call("POST", f"{_at(station)}/teach", json=body | more))

    def say(self, text: str, station: str = "main") -> str:
        """The reply to a typed sentence."""
        return str(self.call("POST", f"{_at(station)}/say", json={"text": text})["reply"])

    def objects(self) -> list[KnownObject]:
        return [KnownObject(**each) for each in self.call("GET", "/api/objects")]

    def lessons(self) -> list[Lesson]:
        return [Lesson(**each) for each in self.call("GET", "/api/lessons")]

    def events(self, *types: str) -> Generator[Event]:
        """Percepts and sentences of all stations, or only the given types.

            for event in client.events("recognized", "left"):
                print(event.type, event.name)

        It raises if it cannot connect at first, or if the token is refused. A connection that is
        lost later is made again, and what happened in between is missed.
        """
        if not all(isinstance(each, str) and each in _EVENTS for each in types):
            raise ShowtellError(f"The types of event are {', '.join(_EVENTS)}.")
        chosen = ",".join(types) or "percept,heard,say"
        address = f"ws{self._address.removeprefix('http')}/api/events?types={chosen}"
        options: dict[str, Any] = {"additional_headers": self._headers, "proxy": None}
        options["ssl"] = self._trust if address.startswith("wss") else None
        was_connected = False
        while True:
            try:
                with connect(address, **options) as line:
                    was_connected = True
                    for text in line:
                        event = json.loads(text)
                        yield _EVENTS[event["type"]].model_validate(event)
                        if self._http.is_closed:
                            return
            except (OSError, ValueError, WebSocketException) as error:
                if isinstance(error, InvalidStatus) and error.response.status_code in (401, 403):
                    sentence = f"{self._address} refuses this token, or this host name."
                    raise ShowtellError(sentence) from error
                if not was_connected:
                    raise self._unreachable(error) from error
                log.info("Connecting to %s again, after: %s", self._address, error)
            time.sleep(RECONNECT_SECONDS)
            if self._http.is_closed:
                return

    def call(self, method: str, path: str, **request: Any) -> Any:
        """The answer of any endpoint that gives JSON. `request` is as for `httpx.request`."""
        if self._http.is_closed:
            raise ShowtellError("This client is closed; make a new one.", "conflict")
        try:
            answer = self._http.request(method, self._address + path, **request)
            body = answer.json()
        except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
            raise self._unreachable(error) from error
        if answer.is_error:
            told = body if isinstance(body, dict) else {}  # a proxy may have answered
            sentence = told.get("detail") or " ".join(told.get("missing", []))
            sentence = sentence or f"{self._address} answers with error {answer.status_code}."
            raise ShowtellError(sentence, _REASONS.get(answer.status_code, "invalid"))
        return body

    def _teach(
        self, name: str, files: list[File], calibration: Path | None, skipped: Skipped
    ) -> list[Change]:
        lessons = self._upload("/api/teach", files, calibration, name)
        skipped += [sentence for each in lessons for sentence in each["skipped"]]
        return [Change(**each) for each in lessons]

    def _teach_collection(
        self, path: Path, name: str | None, calibration: Path | None, skipped: Skipped
    ) -> list[Change]:
        from showtell.api.inputs import zipped

        with scratch_folder() as scratch:
            file = zipped(path, scratch, skipped) if path.is_dir() else path
            report = self._upload(
                "/api/lessons", [File.at(file, shown=file.name)], calibration, name
            )
        skipped += report["notes"]
        stored, changes = {each.id: each for each in self.lessons()}, []
        for told in report["lessons"]:
            skipped += told["skipped"]
            if told["problem"]:
                skipped.append(f"{told['source']}: {told['problem']}")
            elif lesson := stored.get(told["lesson"]):
                facts = dict(lesson) | told | {"action": "teach", "source": "http"}
                changes.append(Change.model_validate(facts | {"name": lesson.name}))
        return changes

    def _recognize(
        self, files: list[File], calibration: Path | None, skipped: Skipped
    ) -> list[Answer]:
        answers = self._upload("/api/recognize", files, calibration)
        skipped += [sentence for each in answers for sentence in each["skipped"]]
        return [Answer(**each) for each in answers]

    def _find(self, file: File) -> tuple[list[Found], str | None]:
        (scene,) = self._upload("/api/find", [file])
        return [Found(**each) for each in scene["objects"]], scene.get("error")

    def _rename(self, object_id: int, name: str) -> Change:
        return Change(**self.call("PATCH", f"/api/objects/{object_id:d}", json={"name": name}))

    def _forget(self, object_id: int) -> Change:
        return Change(**self.call("DELETE", f"/api/objects/{object_id:d}"))

    def _undo(self, lesson_id: int | None) -> Change:
        if lesson_id is None:
            return Change(**self.call("POST", "/api/undo"))
        return Change(**self.call("DELETE", f"/api/lessons/{lesson_id:d}"))

    def _upload(
        self, path: str, files: list[File], calibration: Path | None = None, name: str | None = None
    ) -> Any:
        parts = [("files", file) for file in files]
        if calibration:
            parts.append(("calibration", File.at(calibration, shown=calibration.name)))
        with ExitStack() as stack:
            opened = [(key, (e.shown, stack.enter_context(e.stream()))) for key, e in parts]
            return self.call("POST", path, files=opened, data={"name": name} if name else None)

    def _unreachable(self, error: Exception) -> ShowtellError:
        return ShowtellError(f"There is no answer from {self._address}: {error}.", "unavailable")


def _at(station: str) -> str:
    return f"/api/stations/{quote(station, safe='')}"
