import pytest

from tests import scenes
from tests.running import showtell

CUP, BOX, OTHER = scenes.NAMES[:3]


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """`teach/` with two objects; `test/` with other viewpoints of them, and other things."""
    root = tmp_path_factory.mktemp("film")
    for name in (CUP, BOX):
        scenes.write_showing(root / "teach" / name, name)
    for what in (CUP, BOX, OTHER, scenes.EMPTY_HAND, scenes.PERSON, scenes.ROOM):
        scenes.write_showing(root / "test" / what, what, take=1, room=0, count=8)
    return root


@pytest.fixture(scope="session")
def taught(tmp_path_factory, film):
    """A data folder that knows the two objects. Copy it before changing it."""
    data = tmp_path_factory.mktemp("taught")
    showtell("teach", film / "teach", "--data", data)
    return data
