"""The speech service: takes `audio`, `recording`, `say`, `percept` and `vocabulary`; sends
`heard`, `speaking` and `transcript`."""

import logging
from collections import deque
from concurrent.futures import Future

from showtell_common.bus.node import Node
from showtell_common.bus.remote import COMMAND_PATIENCE
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.language.phrases import load_phrases
from showtell_common.media.sound import from_pcm
from showtell_common.timing import Every
from showtell_proto.base import Message
from showtell_proto.knowledge import Vocabulary
from showtell_proto.outcomes import Refusal
from showtell_proto.percepts import Percept
from showtell_proto.talk import Audio, Heard, Recording, Say, Speaking, Transcript
from showtell_proto.topics import period_of
from showtell_speech.audio.devices import Microphone
from showtell_speech.audio.listener import Listener
from showtell_speech.audio.segmenter import Segmenter, Utterance
from showtell_speech.engines.engine import Expected
from showtell_speech.engines.transcriber import Transcriber
from showtell_speech.voices.playback import Playback

log = logging.getLogger(__name__)
UTTERANCES_WAITING = 3
RECORDINGS_WAITING = 32
REPLIES_KEPT = 200
REOPEN_SECONDS = 5.0


class SpeechService(Node):
    pace = 0.05

    def __init__(self, settings: Settings, station: StationSettings) -> None:
        code = load_phrases(settings.language).language.code
        own = [(kind, station.name) for kind in (Audio, Recording, Say, Percept)]
        super().__init__("speech", settings, [*own, Vocabulary], station.name)
        self._fixed_facts = {"language": code}
        self.language = code
        self._station = station
        self._listener = Listener()
        self._transcriber = Transcriber(settings, self.working)
        speaker = station.speaker or ("browser" if station.microphone == "browser" else "default")
        self._playback = None if speaker == "browser" else Playback(settings, speaker)
        self._microphone: Microphone | None = None
        self._microphone_problem: str | None = None
        self._reopening = Every(REOPEN_SECONDS)
        self._announcing = Every(period_of(Speaking))
        self._utterances: deque[Utterance] = deque(maxlen=UTTERANCES_WAITING)
        self._writing: tuple[Utterance, Future[str]] | None = None
        self._recordings: dict[str, tuple[str, Future[str]]] = {}
        """Those being written down, by id, each with its sender."""
        self._transcripts: dict[str, Transcript] = {}
        self._replies: deque[str] = deque(maxlen=REPLIES_KEPT)

    def handle(self, message: Message, now: float) -> None:
        match message:
            case Audio():
                self._queue(self._listener.from_browser(message, now, self._is_audible(now)))
            case Percept():
                self._listener.showing = message.showing
            case Vocabulary():
                self._transcriber.expected = Expected.of(message)
            case Recording():
                self._take_recording(message)
            case Say() if message.text and message.reply_to not in self._replies:
                if message.reply_to:  # a reply comes again when its sentence was resent
                    self._replies.append(message.reply_to)
                self._listener.note(message, now)
                if self._playback:
                    self._playback.say(message.text)

    def tick(self, now: float) -> None:
        listener = self._listener
        if listener.segmenter is None and self._transcriber.listening:
            listener.segmenter = Segmenter(self._transcriber.listening[1])
        if self._station.microphone != "browser":
            self._record(now)
        self._queue(listener.after_gap(now))
        self._report()
        self._pass_on_utterances(now)
        self._pass_on_transcripts()
        is_speaking = self._writing or (listener.segmenter and listener.segmenter.hears_speech)
        if is_speaking and self._announcing.due(now):
            self.send(Speaking(station=self._station.name))

    def close(self) -> None:
        super().close()
        if self._microphone:
            self._microphone.close()

    def _is_audible(self, now: float) -> bool:
        return self._playback is not None and self._playback.is_audible(now)

    def _record(self, now: float) -> None:
        try:
            if self._microphone:
                samples = self._microphone.take(now)
                self._queue(self._listener.from_station(samples, now, self._is_audible(now)))
            elif self._reopening.due(now):
                self._microphone = Microphone(self._station.microphone)
                self._microphone_problem = None
        except ShowtellError as error:
            if self._microphone:
                self._microphone.close()
            if str(error) != self._microphone_problem:
                log.warning("%s", error)
            self._microphone, self._microphone_problem = None, str(error)

    def _queue(self, utterances: list[Utterance]) -> None:
        self.counts["dropped"] += max(
            0, len(self._utterances) + len(utterances) - UTTERANCES_WAITING
        )
        self._utterances.extend(utterances)

    def _pass_on_utterances(self, now: float) -> None:
        if self._writing and self._writing[1].done():
            (utterance, text), self._writing = self._writing, None
            if text.result():
                heard = Heard(
                    sender=self.instance,
                    station=self._station.name,
                    text=text.result(),
                    showing=utterance.began.showing,
                    spoken=True,
                    direct=utterance.push,
                    early=utterance.began.questions != self._listener.questions,
                    delay=max(now - utterance.began.time, 0),
                )
                self.request(heard, Say, COMMAND_PATIENCE + 1)
        if not self._writing and self._utterances:
            utterance = self._utterances.popleft()
            self._writing = utterance, self._transcriber.write_down(utterance.samples)

    def _take_recording(self, recording: Recording) -> None:
        if transcript := self._transcripts.get(recording.id):
            self.send(transcript)
        elif recording.id not in self._recordings:
            if len(self._recordings) < RECORDINGS_WAITING:
                text = self._transcriber.search_and_write_down(from_pcm(recording.pcm))
                self._recordings[recording.id] = recording.sender, text
            else:
                busy = Refusal(reason="unavailable", sentence="Too many recordings are waiting.")
                self.send(Transcript(id=recording.id, to=recording.sender, refusal=busy))

    def _pass_on_transcripts(self) -> None:
        for recording, (sender, text) in list(self._recordings.items()):
            if not text.done():
                continue
            try:
                transcript = Transcript(id=recording, to=sender, text=text.result())
            except ShowtellError as error:
                refusal = Refusal(reason=error.reason, sentence=str(error))
                transcript = Transcript(id=recording, to=sender, refusal=refusal)
            del self._recordings[recording]
            if len(self._transcripts) >= REPLIES_KEPT:
                del self._transcripts[next(iter(self._transcripts))]
            self._transcripts[recording] = transcript
            self.send(transcript)

    def _report(self) -> None:
        """Only the detail may name a file, a device or an address."""
        transcriber, playback = self._transcriber, self._playback
        facts = self._fixed_facts | {
            "microphone": "station" if self._microphone else "browser",
            "voice": (playback and playback.voice) or "browser",
        }
        if transcriber.listening:
            facts["engine"] = transcriber.listening[0].name
        elif transcriber.failure:
            facts["engine"] = "none"
        else:
            facts |= {"engine": "loading", "progress": transcriber.progress}
        troubles = {
            "No speech model could be loaded; typing still works.": transcriber.failure,
            "The station's microphone cannot be used.": self._microphone_problem,
            "The station's speaker or its voice cannot be used.": playback and playback.problem,
        }
        self.facts, self.loading = facts, facts.get("progress")
        self.abilities = {"own_microphone"} if self._microphone else set()
        if playback and playback.voice:
            self.abilities.add("own_voice")
        self.problem = " ".join(trouble for trouble in troubles if troubles[trouble]) or None
        self.detail = " ".join(str(cause) for cause in troubles.values() if cause) or None
