import hashlib
import random
import shutil
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import showtell_vision
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.models import HubFile, fetch
from showtell_common.security.certificate import certificate_file, public_part
from showtell_speech.engines.whisper_model import whisper_folder
from showtell_speech.voices.synthesis import Piper, fetch_piper
from showtell_vision.networks.loading import FOLDER
from showtell_vision.networks.runtime import prepare
from tests.running import free_port, one_sentence, showtell

WEIGHTS, PAGE = bytes(range(256)) * 4, b"<html>Log in to use this network.</html>"
FILE = HubFile("some/model", "0" * 40, f"sha256:{hashlib.sha256(WEIGHTS).hexdigest()}")
VOICE = "en_US-ljspeech-medium"


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = self.headers.get("Range") if self.server.knows_ranges else None
        first, last = (asked or "bytes=0-").removeprefix("bytes=").split("-")
        self.server.starts.append(int(first))
        if (body := self.server.content(self.path.rpartition("/")[2])) is None:
            self.send_error(403)
        else:
            body = body[int(first) : int(last) + 1 if last else None]
            self.send_response(206 if asked else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: self.server.breaks_after])


@contextmanager
def serving(monkeypatch, tls=None):
    """A model hub whose `content` gives a file's bytes by its name."""
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.starts, server.content = [], lambda name: WEIGHTS
        server.knows_ranges, server.breaks_after = True, None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        scheme = "https" if tls else "http"
        monkeypatch.setenv("HF_ENDPOINT", f"{scheme}://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


@pytest.fixture
def hub(monkeypatch):
    with serving(monkeypatch) as server:
        yield server


@pytest.mark.parametrize(("part", "starts"), [(WEIGHTS[:300], [0, 300]), (bytes(300), [0, 300, 0])])
def test_a_broken_download_goes_on_or_starts_again(tmp_path, hub, part, starts):
    hub.content = lambda name: None
    with pytest.raises(ShowtellError, match="could not be downloaded"):
        fetch(FILE, tmp_path)
    (begun,) = tmp_path.rglob("*.partial")
    begun.write_bytes(part)
    hub.content = lambda name: WEIGHTS
    assert fetch(FILE, tmp_path).read_bytes() == WEIGHTS
    assert fetch(FILE, tmp_path).exists()
    assert hub.starts == starts


def span_of(content, start, end):
    checksum = f"sha256:{hashlib.sha256(content[start:end]).hexdigest()}"
    return replace(FILE, checksum=checksum, span=(start, end))


@pytest.mark.parametrize("knows_ranges", [True, False])
def test_spans_of_one_file_are_kept_apart(tmp_path, hub, knows_ranges):
    content = random.Random(0).randbytes(300_000)  # several of the client's blocks
    hub.content, hub.knows_ranges = lambda name: content, knows_ranges
    spans = [(0, 50), (70_001, 200_003), (250_000, 300_000)]
    paths = [fetch(span_of(content, *span), tmp_path) for span in spans]
    assert [path.read_bytes() for path in paths] == [content[start:end] for start, end in spans]
    assert hub.starts == ([0, 70_001, 250_000] if knows_ranges else [0, 0, 0])


def test_a_broken_span_goes_on_where_it_stopped(tmp_path, hub):
    hub.breaks_after = 300
    assert fetch(span_of(WEIGHTS, 101, 900), tmp_path).read_bytes() == WEIGHTS[101:900]
    assert hub.starts == [101, 401, 701]


def test_a_broken_span_starts_again_where_ranges_are_ignored(tmp_path, hub):
    hub.knows_ranges, hub.breaks_after = False, 300
    with pytest.raises(ShowtellError, match="could not be downloaded"):
        fetch(span_of(WEIGHTS, 101, 900), tmp_path)
    hub.breaks_after = None
    assert fetch(span_of(WEIGHTS, 101, 900), tmp_path).read_bytes() == WEIGHTS[101:900]
    assert len(hub.starts) == 3


def test_a_login_page_is_kept_as_no_model(tmp_path, hub):
    hub.content = lambda name: PAGE
    for load in (prepare, partial(whisper_folder, progress=print), partial(fetch_piper, VOICE)):
        with pytest.raises(ShowtellError, match="wrong checksum"):
            load(tmp_path)
    assert not any(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file())


def test_a_bad_file_in_the_cache_is_fetched_again(tmp_path, hub):
    fetch(FILE, tmp_path).write_bytes(PAGE)
    assert fetch(FILE, tmp_path).read_bytes() == WEIGHTS


def test_a_download_trusts_what_the_system_trusts(tmp_path, monkeypatch):
    own = certificate_file(Settings(data=tmp_path))
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(own)
    with serving(monkeypatch, tls):
        with pytest.raises(ShowtellError, match="does not trust the certificate"):
            fetch(FILE, tmp_path)
        # truststore looks among these files where OpenSSL names no bundle of its own.
        (tmp_path / "system.pem").write_text(public_part(own))
        monkeypatch.setattr("truststore._openssl._CA_FILE_CANDIDATES", [tmp_path / "system.pem"])
        for variable in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
            monkeypatch.setenv(variable, str(tmp_path / "none"))
        assert fetch(FILE, tmp_path).read_bytes() == WEIGHTS


def test_line_endings_do_not_rename_the_model_folder(tmp_path):
    copy = shutil.copytree(Path(showtell_vision.__file__).parent, tmp_path / "showtell_vision")
    for path in copy.rglob("*.py"):
        path.write_text(path.read_text("utf-8"), "utf-8", newline="\r\n")
    program = "from showtell_vision.networks import loading as r; print(r.FOLDER, r.__file__)"
    told = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert told.startswith(f"{FOLDER} {copy}")


def test_models_are_taken_from_a_folder_with_no_network(tmp_path, models, taught):
    stick = tmp_path / "stick"
    stick.mkdir()
    offline = {
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "SHOWTELL_MODELS": str(tmp_path / "models"),
    }
    assert "no model folder" in one_sentence("models", "--no-speech", "--from", stick, **offline)
    assert "could not be downloaded" in one_sentence("models", "--no-speech", **offline)
    (stick / FOLDER).symlink_to(models / FOLDER)
    assert "ready" in showtell("models", "--no-speech", "--from", stick, **offline).stdout


@pytest.fixture
def voices(models, monkeypatch):
    """A hub with the default voice."""
    fetch_piper(VOICE, models)
    with serving(monkeypatch) as server:
        server.content = lambda name: next(models.glob(f"downloads/**/{name}")).read_bytes()
        yield server


@pytest.mark.parametrize(("voice", "files"), [("auto", 2), (VOICE, 2), ("espeak", 0)])
def test_the_chosen_voice_is_fetched(tmp_path, models, taught, voice, files, request):
    for folder in (models / FOLDER, whisper_folder(models, print)):
        (tmp_path / folder.name).symlink_to(folder)
    request.getfixturevalue("voices")
    showtell("models", SHOWTELL_MODELS=str(tmp_path), SHOWTELL_SPEECH__VOICE=voice)
    fetched = [path for path in tmp_path.glob("downloads/**/en_*.onnx*") if path.suffix != ".lock"]
    assert len(fetched) == files


def test_a_damaged_voice_is_fetched_again_and_an_unknown_one_is_named(tmp_path, voices):
    fetch_piper(VOICE, tmp_path).write_bytes(PAGE)
    assert Piper(VOICE, tmp_path).speak("Hello.").any()
    with pytest.raises(ShowtellError, match="no voice named en_GB-some-low"):
        Piper("en_GB-some-low", tmp_path)
