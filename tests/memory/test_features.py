"""A change of features, with real pictures and real vision."""

import json
import sqlite3
from contextlib import closing

import pytest

from showtell.runtime.session import open_session, settle_features, state_of
from showtell_common.config.settings import Settings
from showtell_memory.storage.schema import DATABASE
from showtell_proto.commands import ChangeFeatures, Forget, ListLessons, Recognize, TeachFootage
from showtell_proto.work import Pictures
from showtell_vision.features.deep import DEEP
from showtell_vision.features.hierarchy import HIERARCHY
from tests import scenes
from tests.memory.made_up import footage_of, outdate
from tests.memory.services import running, wait_until_consolidated
from tests.running import showtell
from tests.waiting import wait_for

CUP, BOX, OTHER = scenes.NAMES[:3]


@pytest.fixture
def settings(desk, filmed, models):
    """Of a memory that knows two objects."""
    for name in (CUP, BOX):
        desk.teach(name, filmed(name))
    desk.memory.close()
    return Settings(data=desk.data, models=models)


def embedded(session, footage, space):
    pictures = [Pictures(picture=each.picture, mask=each.mask) for each in footage.detections]
    vectors = session.embed(space.name, pictures)
    detections = [
        detection.model_copy(update={"space": space.name, "vector": vector})
        for detection, vector in zip(footage.detections, vectors, strict=True)
    ]
    return footage.model_copy(update={"detections": detections})


def test_there_and_back_loses_nothing(settings, filmed):
    with open_session(settings) as session:
        before = session.ask(Recognize(footage=filmed(CUP, take=1))), session.ask(ListLessons())
        assert settle_features(session, "hierarchy") == HIERARCHY.name
    with open_session(settings) as session:
        assert settle_features(session, None) == HIERARCHY.name
        assert state_of(session).long_term > 0
        settle_features(session, "deep")
        after = session.ask(Recognize(footage=filmed(CUP, take=1))), session.ask(ListLessons())
    assert after == before


def test_the_old_features_answer_until_the_last_vector_is_there(settings, desk, filmed):
    desk.restart()
    desk.do(ChangeFeatures(features="hierarchy"))
    desk.memory.embedding.take(dict.fromkeys(desk.memory.embedding.batch(3)))
    progress = desk.memory.state().progress
    desk.restart()  # interrupted
    desk.memory.consolidate()
    state = desk.memory.state()
    assert (state.space, state.next_space, state.progress) == (DEEP.name, HIERARCHY.name, progress)
    assert 0 < progress < 1
    assert desk.verdict(filmed(BOX)).name == BOX


def test_edits_during_a_change_are_part_of_it(settings, filmed):
    with open_session(settings) as session:
        session.ask(ChangeFeatures(features="hierarchy"))
        session.advance()
        session.ask(Forget(object=1))
        session.ask(TeachFootage(name=OTHER, footage=filmed(OTHER)))
        settle_features(session, None)
        lessons = session.ask(ListLessons()).lessons
    with closing(sqlite3.connect(settings.data / DATABASE)) as database:
        counts = dict(database.execute("SELECT space, count(vector) FROM vectors GROUP BY space"))
    assert [lesson.name for lesson in lessons] == [BOX, OTHER]
    assert counts[HIERARCHY.name] == counts[DEEP.name] == sum(each.views for each in lessons)


def test_a_picture_that_cannot_be_read_holds_nothing_up(settings):
    with open_session(settings) as session:
        session.ask(TeachFootage(name="noise", footage=footage_of("noise")))
        assert settle_features(session, "hierarchy") == HIERARCHY.name
        assert session.ask(ListLessons()).lessons[-1].views == 5


def test_a_new_release_computes_its_own_vectors_unasked(settings, desk, filmed):
    outdate(settings.data)
    desk.restart()
    assert list(desk.objects()) == [CUP, BOX]
    assert desk.do(Recognize(footage=filmed(CUP))).reason == "unavailable"
    desk.memory.close()
    with open_session(settings) as session:
        assert settle_features(session, None) == DEEP.name
        assert session.ask(Recognize(footage=filmed(CUP))).verdict.name == CUP
    assert b"deep-0" not in desk.on_disk()


def test_a_running_system_changes_with_its_workers(settings, filmed):
    with running(settings) as (worker, _), open_session(settings) as session:
        assert settle_features(session, "hierarchy") == HIERARCHY.name
        wait_for(lambda: worker.facts["space"] == HIERARCHY.name, "the worker to follow")
        footage = embedded(session, filmed(CUP), HIERARCHY)
        wait_until_consolidated(session)
        served = session.ask(Recognize(footage=footage)).verdict
    assert served.name == CUP
    with open_session(settings) as session:
        assert session.ask(Recognize(footage=footage)).verdict == served


def test_the_commands_show_and_change_the_features(settings, tmp_path):
    showing = scenes.write_showing(tmp_path / "showing", CUP, room=0, count=8)
    data = "--data", settings.data
    done = showtell("recognize", showing, "--json", "--features", "hierarchy", *data)
    assert json.loads(done.stdout)["name"] == CUP
    assert showtell("features", *data).stdout == "hierarchy\n"
