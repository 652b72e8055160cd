"""The real Vosk library on a Korean model, and the grammar's logic in English."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest

from showtell_common.config.settings import Settings
from showtell_common.config.speech import VOSK_URL
from showtell_common.errors import ShowtellError
from showtell_common.language.phrases import load_phrases
from showtell_speech.engines.engine import Expected
from showtell_speech.engines.grammar import Grammar
from showtell_speech.engines.loading import load_engine, prepare
from showtell_speech.engines.vosk_engine import Reading, VoskEngine, choose
from showtell_speech.engines.vosk_model import CHECKSUMS, is_vosk_at_hand, vosk_folder
from tests.running import one_sentence, showtell
from tests.voices import speak

TAUGHT = Expected(
    ("T-Rex_2", "pear", "zorblax", "茶碗"), ("yellow", "green", "box", "grey"), ("colour",)
)
GRAMMAR = Grammar(load_phrases(), TAUGHT, lambda word: word not in ("zorblax", "茶碗", "grey"))


@contextmanager
def serving(folder):
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server:
        try:
            yield f"http://127.0.0.1:{server.server_port}/model.zip"
        finally:
            server.shutdown()


def test_the_grammar_grows_with_what_is_taught():
    sentences = set(GRAMMAR.sentences)
    assert {"this is a t rex two", "this is object one", "this is gray", "yes"} <= sentences
    assert not [each for each in sentences if "zorblax" in each or "{" in each]
    assert GRAMMAR.covers("this is a yellow green box") and GRAMMAR.covers("what colour is this")
    assert not any(map(GRAMMAR.covers, ["", "this is a", "yes this", "this is a [unk]", "box yes"]))


def test_a_new_name_is_as_likely_as_a_known_one():
    after_article = [each[10:] for each in GRAMMAR.sentences if each.startswith("this is a ")]
    assert after_article.count("[unk]") / len(after_article) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("bound", "free", "confidences", "seconds", "chosen"),
    [
        ("this is a box", "this is a bucks", [1, 1, 1, 0.5], 1.8, "this is a box"),
        ("this is a [unk]", "this is a banana", [1, 1, 1, 0.6], 1.8, "this is a banana"),
        ("this is a box", "this is a fox", [1, 1, 1, 1], 1.8, "this is a fox"),
        ("this is a box", "this is a stapler", [0.6, 1, 0.4, 0.85], 1.8, "this is a stapler"),
        ("this is a pear", "this is a pair", [1, 1, 1, 1], 1.8, "this is a pear"),
        ("yes", "yes i'll call you back", [0.7] * 5, 2.2, "yes i'll call you back"),
        ("yes", "yeast", [0.6], 1.5, "yes"),
    ],
)
def test_the_second_pass_finds_new_names_and_chatter(bound, free, confidences, seconds, chosen):
    read_freely = partial(Reading, free.split(), confidences)
    heard = Reading(bound.split(), [1.0] * len(bound.split()))
    assert choose(heard, read_freely, seconds, GRAMMAR).text == chosen


def test_vosk_listens_only_where_it_has_a_model(tmp_path):
    assert not is_vosk_at_hand(Settings(models=tmp_path))
    assert is_vosk_at_hand(Settings(models=tmp_path, speech={"vosk_model": tmp_path}))
    assert is_vosk_at_hand(Settings(models=tmp_path, speech={"vosk_url": "http://127.0.0.1:0"}))
    (tmp_path / f"vosk-{sha256(VOSK_URL.encode()).hexdigest()[:12]}").mkdir()
    assert is_vosk_at_hand(Settings(models=tmp_path))


def test_a_zip_with_the_wrong_checksum_is_not_unpacked(tmp_path, monkeypatch):
    with ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("model/final.mdl", "weights")
    with serving(tmp_path) as url:
        settings = Settings(models=tmp_path / "models", speech={"vosk_url": url})
        monkeypatch.setitem(CHECKSUMS, url, CHECKSUMS[VOSK_URL])
        with pytest.raises(ShowtellError, match="checksum"):
            vosk_folder(settings, print)
        CHECKSUMS[url] = "sha256:" + sha256((tmp_path / "model.zip").read_bytes()).hexdigest()
        assert (vosk_folder(settings, print) / "final.mdl").read_text() == "weights"


@pytest.mark.slow
def test_real_yes_and_no(korean_model, korean_phrases, footage):
    clips = ("--clips", footage / "speech", "--only-clips", "--json")
    language = {"SHOWTELL_LANGUAGE": str(korean_phrases)}
    # It misses the target of 95%, which is meant for an English model.
    done = showtell("check-speech", "--vosk-model", korean_model, *clips, ok=False, **language)
    report = json.loads(done.stdout)
    assert report["engine"] == "vosk"
    assert report["scores"]["yes_no"]["right"] >= 70
    assert report["scores"]["noise"]["right"] == 20


@pytest.mark.slow
def test_no_change_of_grammar_crashes_it(korean_model):
    """With English phrases the model knows no word at first, and a name may be anything."""
    engine, yes = VoskEngine(korean_model, load_phrases()), speak("Yes.")
    odd = ("", " ", '"', "\\", "[]", "[unk]", "<eps>", "#0", "<s>", "{name}", "\0", "<img src=x>")
    for names in [(), odd, ("노우", *odd), (), tuple(f"노우 {n}" for n in range(2000))]:
        assert isinstance(engine.transcribe(yes, Expected(names, names[:20], names[:20])), str)
    # Which word it hears varies, since Kaldi adds random noise to its input.
    assert engine.transcribe(yes, Expected(("예스", "노우")))


@pytest.mark.slow
def test_the_model_is_downloaded_once(tmp_path, korean_model):
    with ZipFile(tmp_path / "model.zip", "w") as archive:
        for file in korean_model.rglob("*"):
            archive.write(file, "vosk-model-small" / file.relative_to(korean_model))
    steps = []
    with serving(tmp_path) as url:
        settings = Settings(models=tmp_path / "models", speech={"engine": "auto", "vosk_url": url})
        assert load_engine(settings, steps.append).model == "vosk-model-small"
    assert any(step.startswith("downloading Vosk") for step in steps)
    assert prepare(settings) == "vosk"


@pytest.mark.parametrize("fault", ["absent", "no zip", "no model"])
def test_a_failed_download_leaves_nothing(tmp_path, fault):
    if fault == "no zip":
        (tmp_path / "model.zip").write_text("<html>Please log in</html>")
    if fault == "no model":
        with ZipFile(tmp_path / "model.zip", "w") as archive:
            archive.writestr("README", "")
    with serving(tmp_path) as url, pytest.raises(ShowtellError, match="vosk_url"):
        prepare(Settings(models=tmp_path / "models", speech={"engine": "vosk", "vosk_url": url}))
    assert not any(path.is_dir() or path.stat().st_size for path in (tmp_path / "models").iterdir())


@pytest.mark.slow
def test_a_folder_that_is_no_model_gets_one_sentence(tmp_path):
    assert "not the folder" in one_sentence("check-speech", "--vosk-model", tmp_path)
    (tmp_path / "am").mkdir()
    (tmp_path / "am" / "final.mdl").write_text("damaged")
    refused = showtell("check-speech", "--vosk-model", tmp_path, ok=False)
    assert refused.stderr.splitlines()[-1].endswith("is damaged.")
