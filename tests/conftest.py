import os

# As in the product. And the many processes that tests start should not each compile every module.
os.environ.update(OPENBLAS_NUM_THREADS="1", OPENCV_FOR_THREADS_NUM="1", ORT_DISABLE_TELEMETRY="1")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from showtell_common.config.settings import Settings

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"
TESTS = Path(__file__).parent
SLOW_PATHS = (
    *("browser/", "deploy/", "system/", "papers/test_commands.py"),
    *("speech/test_listening.py", "speech/test_station.py"),
)
SLOW_FIXTURES = {"footage", "models"}


@pytest.fixture(scope="session")
def footage():
    """The folder of real footage."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the footage in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def models():
    """The user's model cache, so that models are downloaded once for all runs."""
    return Settings().models


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The quick tier starts no whole system, and needs neither models nor footage."""
    for item in items:
        path = item.path.relative_to(TESTS).as_posix()
        if path.startswith(SLOW_PATHS) or SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI has everything that a test can need, so a skip there is a fault."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"{item.nodeid} was skipped in CI: {report.longrepr}"
    return report
