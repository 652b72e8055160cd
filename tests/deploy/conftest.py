import pytest

from tests.deploy import containers, image
from tests.deploy.containers import CUP


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    if reason := image.what_is_missing():
        pytest.skip(reason)
    image.build()
    with containers.site(tmp_path_factory.mktemp("site")) as made:
        yield made


@pytest.fixture(scope="module")
def project(site):
    """`docker compose up` at the root, with a cup before its camera."""
    started = site.start(
        "docker-compose.yml",
        "deploy/with-files.yml",
        SHOWTELL_CAMERA=f"/files/{CUP}",
        SHOWTELL_WORKERS="2",
    )
    yield started
    started.remove()
