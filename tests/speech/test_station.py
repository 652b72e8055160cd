"""Teaching by voice through a running system."""

import json
from contextlib import contextmanager
from itertools import count

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from showtell_common.bus.node import Node
from showtell_common.config.settings import Settings
from showtell_common.timing import Every
from showtell_memory.storage.lock import FolderLock
from showtell_proto.sight import FrameHeader, Track, View
from tests.memory.made_up import detection_of
from tests.running import up
from tests.voices import JOHN, pause, pcm, speak, wav
from tests.waiting import wait_for

pytestmark = pytest.mark.slow


def speech_of(system):
    return next(each for each in system.get("/status")["services"] if each["service"] == "speech")


def hear(system, body, station="main"):
    return system.http.post(f"/api/stations/{station}/hear", content=body)


def socket(system, path):
    headers = {"Authorization": f"Bearer {system.token}"}
    address = f"ws://127.0.0.1:{system.port}/api/{path}"
    return connect(address, additional_headers=headers, proxy=None, max_queue=None)


@contextmanager
def microphone(system, mode):
    """The socket, and a function that waits for the next sentence heard or reply."""

    def next_event(kind):
        while (event := json.loads(events.recv(60)))["type"] != kind or (
            kind == "say" and not event["reply_to"]
        ):
            pass
        return event

    with socket(system, "events") as events:
        events.recv(60)
        with socket(system, f"stations/main/microphone?rate=48000&mode={mode}") as sender:
            yield sender, next_event


def send(sender, *sounds):
    data = pcm(np.concatenate(sounds), 48000)
    for start in range(0, len(data), 4096):
        sender.send(data[start : start + 4096])


class HeldObject(Node):
    """Sends memory made-up views, so that these tests do not depend on what vision finds."""

    thing = "first"

    def __init__(self, data):
        super().__init__("client", Settings(data=data, hub=FolderLock(data).running().hub))
        self._frames = count(1)
        self._next = Every(0.2)

    def tick(self, now):
        if self._next.due(now):
            header = FrameHeader(
                station="main", run="held", seq=next(self._frames), frame_size=(9, 9), time=now
            )
            found = detection_of(self.thing)
            held = Track(id=1, state="held", box=found.box, detection=found)
            self.send(View(header=header, tracks=[held]))


@pytest.fixture(scope="module")
def said():
    """Made before the system starts: Piper would hold up the views, and so end the showing."""
    return {
        "yes": speak("Yes, this is correct.", JOHN),
        "no": speak("No, this is wrong."),
        "banana": speak("This is a banana."),
        "hammer": speak("That is a hammer."),
        "chatter": speak("Can somebody close the window?"),
        "red car": np.concatenate([speak("This is"), pause(1), speak("a red car.")]),
    }


@pytest.fixture(scope="module")
def listening(tmp_path_factory, said):
    """Vosk's address refuses the connection, so Whisper listens."""
    data = tmp_path_factory.mktemp("station") / "data"
    settings = {"SHOWTELL_SPEECH__ENGINE": "auto", "SHOWTELL_SPEECH__THREADS": "1"}
    with up(data, speech=True, **settings) as system, HeldObject(data).in_background():
        wait_for(lambda: speech_of(system)["facts"].get("engine") == "whisper", timeout=240)
        yield system


@pytest.fixture
def system(listening):
    listening.wait_for_percept("unknown")
    return listening


def test_a_recording_teaches_after_a_yes(system, said):
    asked = hear(system, wav(said["banana"], 44100)).json()
    assert asked == {"text": "This is a banana.", "reply": "Did you say: banana?"}
    assert system.names() == []
    assert hear(system, wav(pause(1))).json() == {"text": "", "reply": ""}
    answer = hear(system, wav(said["yes"], 8000)).json()
    assert answer["reply"] == "Okay, this is “banana”."
    assert system.names() == ["banana"]
    system.say("undo")


def test_an_open_microphone_teaches_and_ignores_chatter_and_its_own_voice(system, said):
    with microphone(system, "open") as (sender, next_event):
        send(sender, said["chatter"], pause(1))
        heard = next_event("heard")
        assert heard["spoken"] and heard["delay"] > 0
        assert next_event("say")["text"] == ""
        send(sender, said["hammer"], pause(1))
        question = next_event("say")
        assert question["text"] == "Did you say: hammer?"
        assert question["yes_or_no"] and question["aloud"]
        sender.send("speaking")
        send(sender, said["no"], pause(1))
        sender.send("quiet")
        send(sender, said["yes"], pause(1))
        assert next_event("say")["text"] == "Okay, this is “hammer”."
        with socket(system, "stations/main/microphone") as second:
            with pytest.raises(ConnectionClosed) as closed:
                second.recv(60)
            assert closed.value.rcvd.code == 4409
    system.say("undo")


def test_push_to_talk_ends_with_the_button_and_not_with_a_pause(system, said):
    with microphone(system, "push") as (sender, next_event):
        send(sender, said["red car"])
        sender.send("end")
        assert next_event("say")["text"] == "Did you say: red car?"
        assert system.say("no") == "Okay. What is it, then?"
        sender.send(b"odd")
        with pytest.raises(ConnectionClosed) as closed:
            sender.recv(60)
        assert closed.value.rcvd.code == 1003


def test_everything_is_forgotten_after_a_yes(system, monkeypatch):
    assert system.say("this is a fork") == "Okay, this is “fork”."
    monkeypatch.setattr(HeldObject, "thing", "second")
    system.wait_for_percept("unknown")
    assert system.say("this is a spoon") == "Okay, this is “spoon”."
    wait_for(lambda: "“spoon”" in system.say("list everything"), "the dialogue to learn the name")
    assert system.say("where is my spoon?").startswith("I can see “spoon” now")
    assert system.say("forget everything").endswith("That can't be undone.")
    assert system.say("yes") == "Okay, I have forgotten everything."
    assert system.names() == []


def test_what_is_no_sentence_in_a_wav_file_is_refused(system):
    for body, code in [(b"", 422), (b"RIFF no sound", 422), (wav(pause(31), 48000), 413)]:
        answer = hear(system, body)
        assert (answer.status_code, answer.json()["detail"][-1]) == (code, ".")
    assert hear(system, wav(pause(1)), "nowhere").status_code == 404
    assert speech_of(system)["counts"]["errors"] == 0


def test_without_an_engine_or_devices_typing_still_works(tmp_path):
    missing = {"SHOWTELL_SPEECH__ENGINE": "vosk", "SHOWTELL_MICROPHONE": "no such device"}
    missing |= {"SHOWTELL_SPEAKER": "no such device", "SHOWTELL_SPEECH__VOICE": "espeak"}
    with up(tmp_path / "data", speech=True, **missing) as system:
        system.wait_until_ready()
        causes = ("No speech model", "microphone", "speaker")
        wait_for(lambda: all(each in (speech_of(system)["problem"] or "") for each in causes))
        assert speech_of(system)["facts"].items() >= {("engine", "none"), ("voice", "browser")}
        assert system.say("what do you know") == "I don't know any object yet."
        answer = hear(system, wav(pause(1)))
        assert (answer.status_code, "downloaded" in answer.json()["detail"]) == (503, True)
