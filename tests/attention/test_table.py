"""Several things on the simulator's table, through the real logic of each service."""

import pytest

from showtell_capture.cameras.sim import NAMES
from showtell_capture.cameras.sim.table import MOVE_SECONDS
from showtell_common.config.settings import Settings
from showtell_common.imaging.codecs import decode_view
from showtell_dialogue.conversation import Conversation
from showtell_dialogue.language import Language
from showtell_dialogue.lexicon import Lexicon
from showtell_dialogue.sightings import Sightings
from showtell_proto.commands import DescribeObject, ListLessons, ReadView, SetKit
from showtell_proto.talk import Heard
from showtell_vision.vision import Vision
from tests.attention.table import Table
from tests.search.table import on_a_table

CUP, BOX, BOTTLE = THREE = NAMES[:3]
START = 2.0
"""The gap before a programme's first act."""


@pytest.fixture(scope="module")
def vision(models):
    return Vision(Settings(models=models))


@pytest.fixture
def table_of(vision, tmp_path):
    tables = []

    def make(programme, **options):
        tables.append(Table(vision, tmp_path, programme, **options))
        return tables[-1]

    yield make
    for table in tables:
        table.memory.close()


def ask(table, text):
    vocabulary, sightings = table.memory.vocabulary(), Sightings(lambda: table.now)
    sightings.remember(vocabulary.sightings)
    conversation = Conversation("main", Lexicon(Language(), vocabulary), sightings)
    conversation.perceive(table.percept, table.now)
    return conversation.hear(
        Heard(sender="t", station="main", text=text, showing=None), table.now
    ).text


def test_three_are_named_two_are_exchanged_and_one_is_taken(table_of):
    laid, exchanged = f"table {CUP}//{BOX}//{BOTTLE}:8", f"table {BOX}//{CUP}//{BOTTLE}:11"
    table = table_of(f"{laid},{exchanged},table {BOX}//{CUP}:9")
    lessons = {}
    for number, name in enumerate(THREE, 1):
        assert table.play(START + number * MOVE_SECONDS).state == "unknown"
        lessons[name] = table.name(name)
    bottle = table.play(10).objects[0]
    assert table.names() == [CUP, BOX, BOTTLE] and table.percept.name == bottle.name == BOTTLE
    assert [each.name for each in table.events if each.type == "recognized"] == list(THREE)
    assert [each.type for each in table.events].count("appeared") == 3
    assert ask(table, "what's on the table?") == f"I see “{CUP}”, “{BOX}”, “{BOTTLE}”."

    assert table.do(SetKit(station="main")).changes

    assert table.play(21).name == CUP
    assert table.names() == [BOX, CUP, BOTTLE]
    # A passing hand may have had it detected anew.
    (lying,) = (each for each in table.percept.objects if each.track == bottle.track)
    assert (
        ask(table, f"where is my {BOX}?")
        == f"I can see “{BOX}” now, on the left at the station main."
    )

    assert not any(each.kit for each in table.events)  # for all the handling

    table.play(29)
    assert table.names() == [BOX, CUP]
    assert [(each.type, each.name) for each in table.events if each.kit] == [("missing", BOTTLE)]
    assert ask(table, "is everything there?") == f"Missing: “{BOTTLE}”."
    assert [each.name for each in table.events if each.track == bottle.track] == [
        None,
        BOTTLE,
        BOTTLE,
    ]
    assert "seconds ago, on the right" in ask(table, f"where is my {BOTTLE}?")
    assert table.do(DescribeObject(object=bottle.object)).details.last_seen.box == lying.box

    # Each thing has a colour of its own, so a neighbour in a lesson would show.
    for name, channel in {CUP: 2, BOX: 0, BOTTLE: 1}.items():
        for view in table.do(DescribeObject(object=lessons[name].object)).details.stored:
            stored = table.do(ReadView(view=view.id))
            picture, mask = decode_view(stored.picture, stored.mask)
            assert picture[mask > 0].mean(axis=0).argmax() == channel


def test_five_things_that_lie_still_are_not_looked_at_and_any_can_be_named(table_of):
    table = table_of(f"table {'/'.join(NAMES[:5])}:60", stereo=True)
    table.play(START + 5 * MOVE_SECONDS)
    tracks = [each.track for each in sorted(table.percept.objects, key=lambda each: each.box)]
    assert len(tracks) == 5 and table.percept.showing == tracks[-1]
    table.name(BOX, showing=tracks[1])
    table.play(26)
    looks = table.looks
    table.play(36)
    assert table.names() == [None, BOX, None, None, None]
    assert table.looks == looks


def test_what_lay_there_before_the_camera_started_is_found_or_can_be_boxed(table_of):
    table = table_of(f"table {CUP}//{BOX}//{BOTTLE}:60")
    for number, name in enumerate((CUP, BOX), 1):
        table.play(START + number * MOVE_SECONDS)
        table.name(name)
    table.now = 10
    table.restart_camera("second")
    lessons = table.do(ListLessons()).lessons
    table.play(25)
    assert [name for name in table.names() if name] == [CUP, BOX]
    assert (table.percept.counting, table.percept.counts) == ("ready", {CUP: 1, BOX: 1})
    assert table.do(ListLessons()).lessons == lessons

    table.drawn = (390, 165, 60, 110)
    assert table.play(26).state == "unknown"
    table.name(BOTTLE)
    table.play(27)
    assert table.names() == [CUP, BOX, BOTTLE]


def test_a_tray_of_thirty_that_lay_there_from_the_start_is_counted(table_of):
    table = table_of(f"table {CUP}//{BOX}:60")
    for number, name in enumerate((CUP, BOX), 1):
        table.play(START + number * MOVE_SECONDS)
        table.name(name)
    table.restart_camera("second")
    places = [(25 + 103 * (n % 6), 15 + 93 * (n // 6), 64) for n in range(30)]
    tray, _ = on_a_table(*((BOX if n % 3 else CUP, *place) for n, place in enumerate(places)))
    percepts = table.watch(tray, seconds=8)
    told = [each.counts for each in percepts if each.counting == "ready"]
    assert told and all(each == {CUP: 10, BOX: 20} for each in told)
