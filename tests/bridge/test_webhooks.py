import shutil
import ssl
import subprocess
import threading
import time

import pytest

from showtell_bridge import backlog, webhook
from showtell_bridge.backlog import Backlog
from showtell_common.config.bridge import WebhookSettings
from showtell_proto.events import ObjectEvent
from tests.bridge.peers import Receiver
from tests.running import free_port
from tests.waiting import wait_for


@pytest.fixture
def post(receiver, stack, monkeypatch):
    """Sends a `taught` for each name."""
    monkeypatch.setattr(webhook, "FIRST_PAUSE_SECONDS", 0.01)

    def send(*names, url=receiver.url):
        hook = webhook.Webhook(WebhookSettings(url=url))
        stack.callback(hook.close)
        for name in names:
            hook.send(ObjectEvent(type="taught", time=1, name=name), time.monotonic())
        return hook

    return send


def names_until_last(receiver):
    wait_for(lambda: "last" in [each["name"] for each in receiver.events()], "the last event")
    return [each["name"] for each in receiver.events()]


@pytest.mark.parametrize(
    ("statuses", "tries", "dropped"),
    [([503, 429], 3, 0), ([500] * 4, 4, 1), ([404], 1, 1), ([307], 1, 1), (["hang up"] * 4, 4, 1)],
)
def test_an_error_is_retried_if_it_may_pass(post, receiver, statuses, tries, dropped):
    receiver.statuses += statuses
    hook = post("first", "last")
    assert names_until_last(receiver) == ["first"] * tries + ["last"]
    assert len({each["id"] for each in receiver.events()}) == 2
    assert (hook.dropped, receiver.events("/elsewhere")) == (dropped, [])
    wait_for(lambda: hook.problem is None, "the problem to be over")


@pytest.mark.slow
def test_a_slow_receiver_gets_each_event_once(post, receiver, monkeypatch):
    monkeypatch.setattr(webhook, "CONNECT_SECONDS", 0.3)
    receiver.statuses.append(done := threading.Event())
    hook = post("first", "last")
    wait_for(receiver.events, "the first event")
    threading.Timer(1, done.set).start()
    assert (names_until_last(receiver), hook.dropped) == (["first", "last"], 0)


@pytest.mark.slow
@pytest.mark.parametrize("manner", ["silent", "trickle"])
def test_an_answer_that_never_ends_is_reported_and_passed(post, receiver, monkeypatch, manner):
    monkeypatch.setattr(webhook, "ANSWER_SECONDS", 2.0)
    receiver.statuses += [manner, "silent"]
    hook = post("first", "last")
    assert names_until_last(receiver) == ["first", "last"]
    assert hook.problem == "does not answer in time"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_a_home_made_authority_can_be_trusted(post, tmp_path, monkeypatch):
    new = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    for arguments in (
        "-subj /CN=home -keyout ca.key -out ca.pem",  # It states no key usage.
        "-subj /CN=hook -keyout own.key -out own.pem -CA ca.pem -CAkey ca.key "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {arguments}".split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "own.pem", tmp_path / "own.key")
    with Receiver(tls) as receiver:
        doubting = post("first", url=receiver.url)
        assert "not trusted" in wait_for(lambda: doubting.problem)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        post("last", url=receiver.url)
        assert names_until_last(receiver) == ["last"]


def test_an_event_for_a_dead_receiver_is_given_up_at_last(post, monkeypatch):
    monkeypatch.setattr(backlog, "KEEP_SECONDS", 0.5)
    hook = post("first", url=f"http://127.0.0.1:{free_port()}")
    wait_for(lambda: hook.dropped == 1, "the event to be dropped")


def test_the_backlog_drops_the_oldest_and_the_outdated():
    waiting = Backlog()
    for number in range(backlog.CAPACITY + 5):
        waiting.add(number, 0)
    assert (waiting.take(1)[0], waiting.dropped) == (5, 5)
    assert waiting.take(backlog.KEEP_SECONDS + 1) is None
    assert waiting.dropped == backlog.CAPACITY + 4


@pytest.mark.slow
def test_a_dead_receiver_holds_up_no_other_and_is_reported_without_its_address(bridged, receiver):
    dead = f"http://127.0.0.1:{free_port()}/s3cret"
    chosen = {"url": f"{receiver.url}/chosen", "types": ["left"]}
    memory, bridge = bridged(webhooks=[dead, receiver.url, chosen])
    memory.announce("appeared", '"Tür" \\ {{ 1 }}')
    memory.announce("left", "last")
    assert names_until_last(receiver) == ['"Tür" \\ {{ 1 }}', "last"]
    assert [each["type"] for each in wait_for(lambda: receiver.events("/chosen"))] == ["left"]
    problem = wait_for(lambda: bridge.problem)
    assert problem == "Webhook 1 cannot be reached, or its certificate is not trusted."
