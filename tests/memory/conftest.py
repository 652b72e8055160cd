from functools import cache

import pytest

from showtell.runtime.pipeline import Watcher
from showtell_common.config.settings import Settings
from showtell_common.footage.gathering import footage_of
from showtell_vision.vision import Vision
from tests import scenes
from tests.memory.made_up import Desk


@pytest.fixture
def new_desk(tmp_path):
    desks = []

    def make(**options):
        data = tmp_path / f"data{len(desks)}"
        data.mkdir()
        desks.append(Desk(data, **options))
        return desks[-1]

    yield make
    for desk in desks:
        desk.memory.close()


@pytest.fixture
def desk(new_desk):
    return new_desk()


@pytest.fixture(scope="session")
def watcher(models):
    settings = Settings(models=models)
    return Watcher.of(settings, None, Vision(settings))


@pytest.fixture(scope="session")
def filmed(watcher):
    """Footage of a simulated object, through real vision."""

    @cache
    def film(what, take=0):
        frames = scenes.frames(what, take=take, room=0, count=8)
        return footage_of(each.view for each in watcher.seen(frames, what, thorough=True))

    return film
