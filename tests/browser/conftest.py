import shutil
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.console import PATIENCE, Chromium
from tests.running import up
from tests.waiting import wait_for

NAMES = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def running_chromium(tmp_path_factory):
    """For one module at a time, since Playwright occupies this thread's event loop."""
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, NAMES)), playwright.chromium.executable_path)
        if not Path(program).exists():
            pytest.skip("needs Chromium on the PATH, or `playwright install chromium`")
        chromium = Chromium(playwright, program, tmp_path_factory.mktemp("devices"))
        with closing(chromium.browser):
            yield chromium


@pytest.fixture
def chromium(running_chromium):
    """A fresh profile. Any error that a page logs fails the test."""
    with running_chromium.profile():
        yield running_chromium
    assert running_chromium.errors == []


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with up(tmp_path_factory.mktemp("console") / "data") as system:
        system.wait_until_ready()
        yield system


@pytest.fixture
def system(running):
    """It knows nothing, and waits for a browser's camera."""
    wait_for(lambda: not running.get("/api/stations")[0]["taken"], "the last tab to go")
    for known in running.get("/api/objects"):
        running.http.delete(f"/api/objects/{known['id']}").raise_for_status()
    return running
