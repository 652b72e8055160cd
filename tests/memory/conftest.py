import pytest

from tests.memory.made_up import Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    yield desk
    desk.memory.close()
