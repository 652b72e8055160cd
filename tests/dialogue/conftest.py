import pytest

from tests.dialogue.teacher import Teacher
from tests.memory.made_up import Desk


@pytest.fixture
def teacher(tmp_path):
    desk = Desk(tmp_path)
    yield Teacher(desk)
    desk.memory.close()
