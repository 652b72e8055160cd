"""One `showtell up --tls`: who may do what, the API under schemathesis, `status` and `doctor`."""

import json
import re
import ssl
import subprocess
import sys

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.security.certificate import certificate_file
from tests import scenes
from tests.deploy.containers import CUP, Console
from tests.running import free_port, one_sentence, showtell, up

NAME = "Aunt Erna's mug"
SOCKETS = {"events": True, "stations/main/preview": True} | {
    f"stations/main/{name}": False for name in ("camera", "microphone", "simulator")
}
SCHEMATHESIS = """
[checks]
enabled = false
not_a_server_error.enabled = true
status_code_conformance.enabled = true
response_schema_conformance.enabled = true
ignored_auth.enabled = true

[[operations]]  # it cannot make audio/wav
include-path = "/api/stations/{station}/hear"
enabled = false

[[operations]]  # it misreads the valid prefixItems of a tuple
include-path = "/api/stations/{station}"
checks.response_schema_conformance.enabled = false
"""


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    with up(tmp_path_factory.mktemp("access") / "data", "--tls", "--no-speech") as running:
        running.address = running.console.partition("/?")[0]
        running.certificate = running.data.with_name("console.crt")
        running.certificate.write_text(
            showtell("keys", "certificate", "--data", running.data).stdout
        )
        running.trust = ssl.create_default_context(cafile=running.certificate)
        running.read_token = showtell("token", "--read-only", "--data", running.data).stdout.strip()
        yield running


def client(system, token):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return Console(
        base_url=system.address, verify=system.trust, headers=headers, timeout=120, trust_env=False
    )


@pytest.fixture(scope="module")
def owner(system):
    with client(system, system.token) as opened:
        opened.upload("/api/teach", CUP, count=6, name=NAME).raise_for_status()
        yield opened


def operations(owner):
    """Every route under /api, so that one that is added later is tested too."""
    paths = owner.read("/openapi.json")["paths"] | {"/api/ticket": ["post"]}
    return [
        (method.upper(), re.sub(r"{\w+}", "1", path.replace("{station}", "main")))
        for path, methods in paths.items()
        for method in methods
        if path.startswith("/api")
    ]


def opens(system, path, token):
    address = f"{system.address.replace('https', 'wss')}/api/{path}?token={token}"
    try:
        with connect(address, ssl=system.trust, proxy=None):
            return True
    except InvalidStatus as refused:
        assert refused.response.status_code == 403
        return False


def test_the_console_speaks_tls_only_and_its_key_is_not_printed(system):
    assert system.address.startswith("https://")
    assert "PRIVATE" not in system.certificate.read_text()
    with pytest.raises(httpx.TransportError):
        system.http.get("/healthz")


@pytest.mark.parametrize("token", [None, "wrong"])
def test_without_the_token_nothing_is_read_or_changed(system, owner, token):
    with client(system, token) as stranger:
        assert {stranger.request(*each).status_code for each in operations(owner)} == {401}
        for path in ("/healthz", "/readyz", "/status", "/metrics"):
            assert "Erna" not in stranger.get(path).text
    assert not any(opens(system, path, token or "") for path in SOCKETS)


def test_the_read_only_token_recognises_and_changes_nothing(system, owner):
    log = owner.read("/api/log")
    with client(system, system.read_token) as reader:
        for method, path in operations(owner):
            is_allowed = method == "GET" or path in ("/api/recognize", "/api/find")
            assert (reader.request(method, path).status_code != 403) == is_allowed, (method, path)
        assert reader.upload("/api/recognize", CUP, count=6).json()[0]["name"] == NAME
        assert reader.read("/api/access") == {"read_only": True}
    assert owner.read("/api/access") == {"read_only": False}
    assert {path: opens(system, path, system.read_token) for path in SOCKETS} == SOCKETS
    assert owner.read("/api/log") == log


def test_status_shows_the_services_in_a_terminal(system, owner):
    owner.wait_for_working(7)
    shown = showtell("status", system.console, "--trust", system.certificate).stdout
    assert re.search(r"^capture +main +\S+ +[\d.]+(dev\d+)? +(ok|slow)", shown, re.MULTILINE)
    local = ("--port", system.port, "--data", system.data)
    assert json.loads(showtell("status", "--json", *local, SHOWTELL_TLS="1").stdout)["ready"]
    refusal = one_sentence("status", system.console)
    assert "--trust" in refusal
    assert system.token not in refusal
    assert "No showtell answers" in one_sentence("status", "--port", free_port())


def test_the_doctor_finds_the_running_system_and_names_what_fails(system, tmp_path):
    footage = scenes.write_showing(tmp_path / "cup", CUP, count=2)
    good = showtell("doctor", "--camera", footage, "--data", system.data, "--no-speech").stdout
    assert [line.split()[:2] for line in good.splitlines() if not line.startswith("found")] == [
        ["ok", check] for check in ("opencv", "camera", "models", "keys", "hub")
    ]
    assert "takes this machine's key" in good

    (tmp_path / "open.key").write_text("no key")
    wrong = ("--camera", tmp_path / "gone.mp4", "--key-file", tmp_path / "open.key")
    wrong += ("--hub", f"127.0.0.1:{free_port()}", "--data", tmp_path / "data")
    checks = ("camera", "microphone", "keys", "hub")
    bad = showtell("doctor", *checks, *wrong, ok=False, SHOWTELL_MICROPHONE="no such one").stdout
    assert {
        tuple(line.split()[:2]) for line in bad.splitlines() if not line.startswith("found")
    } == {("FAILED", check) for check in checks}


def test_after_a_forget_its_pictures_are_in_no_file(system, owner):
    (lesson,) = owner.upload("/api/teach", scenes.NAMES[2], count=4, name="secret").json()
    views = owner.read(f"/api/objects/{lesson['object']}")["stored"]
    # SQLite cuts a picture into pages, so short pieces are looked for.
    pictures = [owner.get(f"/api/views/{view['id']}/picture").content for view in views]
    pieces = [each[at : at + 32] for each in pictures for at in range(700, len(each) - 32, 500)]

    def found():
        files = [path.read_bytes() for path in system.data.rglob("*") if path.is_file()]
        return any(piece in file for file in files for piece in pieces)

    assert found()
    owner.delete(f"/api/objects/{lesson['object']}").raise_for_status()
    assert not found()


def test_schemathesis_finds_no_crash_and_no_answer_outside_the_schema(system, owner, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SCHEMATHESIS)
    done = subprocess.run(
        [
            *(sys.executable, "-c", "from schemathesis.cli import schemathesis as run; run()"),
            *("run", f"{system.address}/openapi.json", f"--tls-verify={system.certificate}"),
            f"--header=Authorization: Bearer {system.token}",
            *("--seed=1", "--max-examples=8", "--phases=fuzzing", "--generation-database=none"),
            *("--suppress-health-check=all", "--request-timeout=120", "--no-shrink"),
        ],
        capture_output=True,
        encoding="utf-8",
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert not any(each["counts"]["errors"] for each in owner.services())


def test_the_certificate_is_kept_until_a_name_is_added(tmp_path):
    first = certificate_file(Settings(data=tmp_path)).read_text()
    assert certificate_file(Settings(data=tmp_path)).read_text() == first
    assert certificate_file(Settings(data=tmp_path, console="shop.lan:8000")).read_text() != first
    with pytest.raises(ShowtellError, match="PEM file"):
        certificate_file(Settings(certificate=tmp_path / "keys" / "lock"))
