"""Text to audio, with Piper or espeak-ng."""

import json
import shutil
import subprocess
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np

from showtell_common.errors import ShowtellError
from showtell_common.media.sound import Resampler, Samples, read_wav
from showtell_common.models import HubFile, downloads_of, fetch
from showtell_common.telemetry import load_onnxruntime

if TYPE_CHECKING:
    from piper import PiperVoice

PIPER_REPOSITORY = "rhasspy/piper-voices"
PIPER_REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"
PIPER_INDEX = HubFile(
    PIPER_REPOSITORY,
    PIPER_REVISION,
    "sha256:d842a182959bdff6014a726b25e4b9dc882ed745ca5419b33bfb3b80007fcde4",
    "voices.json",
)
"""It lists each voice's files with their checksums."""


class Voice(Protocol):
    name: str

    def speak(self, text: str) -> Samples: ...


class Espeak:
    name = "espeak"

    def __init__(self, language: str) -> None:
        program = shutil.which("espeak-ng")
        if program is None:
            raise ShowtellError(
                "There is no voice; install espeak-ng, or showtell's extra named piper.",
                "unavailable",
            )
        self._command = [program, "-v", language, "-b", "1", "--stdin", "--stdout"]

    def speak(self, text: str) -> Samples:
        # On the command line a name could pass for an option.
        done = subprocess.run(
            self._command, input=_plain(text).encode(), capture_output=True, check=False
        )
        if done.returncode:
            raise ShowtellError(f"espeak-ng ended with {done.returncode}.", "unavailable")
        return read_wav(done.stdout, longest=600)


class Piper:
    """Speaks without random variation, so that one text always gives one sound."""

    name = "piper"

    def __init__(self, voice: str, models: Path) -> None:
        """`voice` is a name such as en_US-john-medium, or the path of an .onnx file."""
        if find_spec("piper") is None:
            raise ShowtellError("Piper is missing; install showtell's extra named piper.")
        load_onnxruntime()
        import piper

        is_file = voice.endswith(".onnx")
        self._voice = _loaded(Path(voice).expanduser()) if is_file else _named(voice, models)
        self._steady = piper.SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0, volume=0.8)

    def speak(self, text: str) -> Samples:
        rate = self._voice.config.sample_rate
        pause = np.zeros(rate // 5, np.float32)
        pieces = [pause]
        for sentence in self._voice.synthesize(_plain(text), self._steady):
            pieces += [sentence.audio_float_array, pause]
        return Resampler(rate)(np.concatenate(pieces), last=True)


def fetch_piper(voice: str, models: Path) -> Path:
    """Checks the voice's two files, and downloads what is missing or damaged."""
    listed = json.loads(fetch(PIPER_INDEX, models).read_bytes())
    if voice not in listed:
        raise ShowtellError(f"{PIPER_REPOSITORY} has no voice named {voice}.")
    for name in (f"{_file_of(voice)}.json", _file_of(voice)):
        checksum = f"md5:{listed[voice]['files'][name]['md5_digest']}"
        path = fetch(HubFile(PIPER_REPOSITORY, PIPER_REVISION, checksum, name), models)
    return path


def _file_of(voice: str) -> str:
    return f"{voice.partition('_')[0]}/{voice.replace('-', '/')}/{voice}.onnx"


def _named(voice: str, models: Path) -> "PiperVoice":
    with suppress(ShowtellError):
        return _loaded(downloads_of(PIPER_REPOSITORY, PIPER_REVISION, models) / _file_of(voice))
    return _loaded(fetch_piper(voice, models))


def _loaded(file: Path) -> "PiperVoice":
    from piper import PiperVoice

    try:
        return PiperVoice.load(file)
    except Exception as error:  # of the disk, of JSON and of ONNX Runtime
        raise ShowtellError(f"{file} and its .json file are not a Piper voice.") from error


def _plain(text: str) -> str:
    """Both programs take what stands in [[ ]] for phonemes."""
    return text.replace("[", " ").replace("]", " ")
