import time
from types import SimpleNamespace

import pytest

from tests.cameras.servers import Proxy, Server


@pytest.fixture
def feed_clock(monkeypatch):
    """A feed's time stands at `now`, so that it takes no busy machine for a hung camera."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now, time=time.time)
    monkeypatch.setattr("showtell_capture.cameras.feed.time", clock)
    return clock


@pytest.fixture
def proxy(monkeypatch):
    """One that the environment names for every address."""
    with Server(Proxy) as server:
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{server.port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        yield server
