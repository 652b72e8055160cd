"""After an upgrade, memory answers while its pictures get new vectors."""

import math
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from showtell.runtime.session import open_session, settle_features, state_of
from showtell_common.bus.remote import JOBS_AT_ONCE
from showtell_common.config.settings import Settings
from showtell_memory.embedding_jobs import YIELDING_SECONDS, EmbeddingJobs
from showtell_memory.knowledge import NEW_FEATURES
from showtell_memory.switching import FIRST_VIEWS
from showtell_proto.commands import ChangeFeatures, Forget, Recognize, RemoveView, Rename, UndoLast
from showtell_proto.work import JobDone
from showtell_vision.features.hierarchy import HIERARCHY
from showtell_vision.service import VisionService
from tests.memory.made_up import detection_of, footage_of, outdate, sides
from tests.memory.services import running
from tests.waiting import wait_for

THINGS, VIEWS = ("red cup", "box", "pen"), 64
FIRST = len(THINGS) * FIRST_VIEWS


def taught(desk):
    for thing in THINGS:
        desk.teach(thing, footage_of(thing, range(VIEWS)))
    desk.memory.consolidate()
    return desk


@pytest.fixture
def upgraded(desk):
    outdate(taught(desk).data)
    desk.restart()
    return desk


def shown_in(pictures):
    thing, side = pictures.picture.decode().split(">")[0].removeprefix("<picture of ").split("/")
    return thing, int(side)


class Worker(VisionService):
    """It knows the made-up pictures' vectors, and takes no more jobs after `most`."""

    most, done = FIRST + JOBS_AT_ONCE, 0

    def tick(self, now):
        if self.done < self.most:
            super().tick(now)

    def _loaded(self, kind):
        return self

    def _work(self, job, vision):
        self.done += 1
        vectors = [detection_of(*shown_in(each)).vector for each in job.pictures]
        self.send(JobDone(id=job.id, to=job.sender, vectors=vectors, space=job.space))


def embed(desk, count=1000):
    """Does a worker's part for so many views, and gives the thing and the side of each."""
    batch = desk.memory.embedding.batch(count)
    shown = [shown_in(each) for each in batch.values()]
    vectors = [detection_of(thing, side).vector for thing, side in shown]
    desk.memory.embedding.take(dict(zip(batch, vectors, strict=True)))
    desk.memory.consolidate()
    return set(shown)


def test_the_first_views_are_spread_over_every_object_and_lesson(desk):
    taught(desk).teach("pen", footage_of("pen", [70, 71]))
    outdate(desk.data)
    desk.restart()
    quarters = range(0, VIEWS, VIEWS // 4)
    expected = sides("red cup", quarters) | sides("box", quarters) | sides("pen", [0, 32, 70, 71])
    assert embed(desk, 12) == expected


def test_names_come_once_every_object_has_its_first_views(upgraded):
    embed(upgraded, FIRST - 1)
    upgraded.restart()
    percept = upgraded.show("box", range(100, 110))
    assert (percept.state, percept.guesses, percept.hint) == ("unknown", [], NEW_FEATURES)
    assert upgraded.do(Recognize(footage=footage_of("box"))).sentence == NEW_FEATURES
    embed(upgraded, 1)
    named = upgraded.percept()
    assert (named.name, named.hint, named.showing) == ("box", None, percept.showing)
    assert [upgraded.recognize(thing).name for thing in THINGS] == list(THINGS)
    assert upgraded.recognize("shoe").hint == NEW_FEATURES
    embed(upgraded, FIRST)
    assert upgraded.memory.state().short_term == 2 * FIRST
    embed(upgraded)
    assert upgraded.percept().showing == percept.showing
    assert upgraded.recognize("shoe").hint != NEW_FEATURES


def test_it_ends_as_if_nothing_had_happened_though_it_is_restarted(upgraded, new_desk):
    for done in range(1, 5):
        embed(upgraded, 40)
        upgraded.restart()
        assert upgraded.memory.state().progress == pytest.approx(done * 40 / (3 * VIEWS))
        assert upgraded.recognize("pen").name == "pen"
    embed(upgraded)
    fresh, rebuilt = taught(new_desk()), ("features", "vectors", "consolidated")
    assert upgraded.tables(*rebuilt) == fresh.tables(*rebuilt)
    ours, theirs = ([row[1:] for row in e.tables("prototypes")[0]] for e in (upgraded, fresh))
    assert ours == theirs
    assert upgraded.memory.state() == fresh.memory.state()
    assert upgraded.recognize("red cup") == fresh.recognize("red cup")
    assert b"deep-0" not in upgraded.on_disk()


@pytest.mark.parametrize("before", [1, FIRST])
def test_edits_meanwhile_are_kept(upgraded, before):
    embed(upgraded, before)
    upgraded.show("shoe")
    upgraded.name("shoe")
    upgraded.lower()
    upgraded.teach("box", footage_of("box", [200]))
    upgraded.teach("slip")
    upgraded.do(UndoLast())
    upgraded.do(Rename(object=3, name="box", merge=True))
    upgraded.do(Forget(object=1))
    while upgraded.memory.embedding:
        embed(upgraded, 20)
    stored = upgraded.stored()
    assert stored.keys() == {"box", "shoe"}
    assert stored["box"] == sides("box", [*range(VIEWS), 200]) | sides("pen", range(VIEWS))
    assert len(upgraded.tables("vectors")[0]) == sum(map(len, stored.values()))
    named = [upgraded.recognize(thing).name for thing in (*THINGS, "shoe", "slip")]
    assert named == [None, "box", "box", "shoe", None]


def test_a_view_that_was_removed_meanwhile_can_be_brought_back_afterwards(desk):
    taught(desk).teach("shoe", footage_of("shoe", [0]))
    outdate(desk.data)
    desk.restart()
    desk.do(RemoveView(view=desk.objects()["shoe"].cover))
    embed(desk)
    assert desk.memory.state().next_space is None
    assert desk.attempt(UndoLast())
    assert desk.memory.state().blind
    assert embed(desk) == {("shoe", 0)}
    assert desk.verdict(footage_of("shoe", [0])).name == "shoe"
    assert b"deep-0" not in desk.on_disk()


def test_other_features_that_are_chosen_meanwhile_are_the_only_ones_computed(upgraded):
    upgraded.do(ChangeFeatures(features="hierarchy"))
    state = upgraded.memory.state()
    assert (state.space, state.next_space, state.blind) == (HIERARCHY.name, HIERARCHY.name, True)


def test_a_running_system_is_waited_for_only_until_it_can_name(upgraded, capsys, caplog):
    caplog.set_level("INFO", "showtell_memory.service")
    upgraded.memory.close()
    settings = Settings(data=upgraded.data)
    with running(settings, Worker) as (worker, _), open_session(settings) as session:
        settle_features(session, None)
        assert "may miss things" in capsys.readouterr().err
        assert session.ask(Recognize(footage=footage_of("pen", [100, 101]))).verdict.name == "pen"
        assert "get new vectors" in caplog.text and "has its vector" not in caplog.text
        worker.most = math.inf
        wait_for(lambda: not state_of(session).next_space, "the last vector")
        wait_for(lambda: "has its vector" in caplog.text, "the log to say so")


def test_jobs_yield_to_a_station_but_never_stop(upgraded):
    sent = []
    node = SimpleNamespace(instance="m", request=lambda job, *_: sent.append(job) or Future())
    jobs, embedding = EmbeddingJobs(node), upgraded.memory.embedding
    for now in (0, 0.1, 0.2, YIELDING_SECONDS, YIELDING_SECONDS + 0.1):
        jobs.advance(embedding, now, is_yielding=True)
    assert len(sent) == 2
    jobs.advance(embedding, YIELDING_SECONDS + 0.2, is_yielding=False)
    assert [len(job.pictures) for job in sent] == [1] * JOBS_AT_ONCE
