"""With a filled model cache, nothing tries to leave the machine."""

import pytest

from tests.running import showtell
from tests.system import isolated
from tests.system.conftest import CUP
from tests.voices import speak, wav


@pytest.fixture(scope="module")
def attempts_of():
    if not isolated.is_possible():
        pytest.skip("needs Linux, with user namespaces and iproute2")
    return isolated.attempts_of


@pytest.mark.parametrize("scenario", [isolated.connect, isolated.look_up])
def test_an_attempt_is_noticed(attempts_of, tmp_path, scenario):
    assert attempts_of(scenario, tmp_path) > 0


def test_a_whole_run_with_speech_tries_no_connection_or_look_up(
    attempts_of, tmp_path, models, film
):
    showtell("models")
    recording = tmp_path / "banana.wav"
    recording.write_bytes(wav(speak("This is a banana.")))
    assert attempts_of(isolated.whole_run, tmp_path, models, film / "teach" / CUP, recording) == 0


def test_a_program_that_uses_the_library_reports_nothing(attempts_of, tmp_path, models, film):
    assert attempts_of(isolated.library, tmp_path, models, film / "teach" / CUP) == 0
    assert not (tmp_path / ".cache" / "Microsoft").exists()  # where ONNX Runtime queues reports
