"""What it says about objects that look the same, and when."""

import pytest

from showtell_common.language.twins import warning_about
from showtell_dialogue.conversation import Conversation
from showtell_dialogue.twins import TURNING_SECONDS
from showtell_proto.commands import Teach
from showtell_proto.knowledge import Change, Twin
from showtell_proto.outcomes import Changes
from showtell_proto.percepts import ObjectInView, Percept
from showtell_proto.talk import Heard
from tests.dialogue.teacher import lexicon_of

NAMES = ["10 mg", "20 mg", "40 mg"]
TWIN = Twin(object=1, name="10 mg")
OKAY = "Okay, this is “20 mg”."
WARNING = (
    "I can't tell “20 mg” from “10 mg”: show me the side where they differ, bring it closer, "
    "or merge them by renaming if they are the same."
)


class Station:
    """It gives a conversation the percepts that a test asks for, ten a second."""

    def __init__(self):
        self.conversation, self.now = Conversation("main", lexicon_of(*NAMES)), 0.0

    def perceive(self, seconds, state="unknown", **fields):
        shown = {} if state == "nothing" else {"showing": "s", "settled": True}
        percept, said = Percept(station="main", state=state, **shown | fields), []
        for _ in range(round(10 * seconds)):
            self.now += 0.1
            said.append(self.conversation.perceive(percept, self.now))
        return [say.text for say in said if say and say.text]

    def learn(self, seconds, twins):
        lesson = {"name": "20 mg", "object": 2, "lesson": 7, "learning": True}
        return self.perceive(seconds, "known", confused_with=twins, **lesson)

    def acknowledge(self):
        facts = {"object": 2, "name": "20 mg", "lesson": 7, "confused_with": [TWIN]}
        outcome = Changes(changes=[Change(action="teach", time=0, source="test", **facts)])
        order = Teach(station="main", showing="s", name="20 mg")
        return self.conversation.report(order, outcome, self.now).text

    def say(self, text):
        heard = Heard(sender="t", station="main", text=text, showing="s")
        return self.conversation.hear(heard, self.now).text


@pytest.fixture
def learning():
    """A lesson has just begun, and its first views look like those of another object."""
    station = Station()
    assert station.learn(0.1, [TWIN]) == []
    assert station.acknowledge() == OKAY
    return station


def test_it_warns_once_after_the_time_to_turn_the_object(learning):
    assert learning.learn(TURNING_SECONDS - 1, [TWIN]) == []
    assert learning.learn(20, [TWIN]) == [WARNING]
    assert learning.perceive(5, "nothing") == []


def test_it_warns_when_the_object_is_put_away_sooner(learning):
    assert learning.perceive(5, "nothing") == [WARNING]


def test_there_is_no_warning_if_another_side_sets_it_apart(learning):
    assert learning.learn(20, []) + learning.perceive(5, "nothing") == []


def test_there_is_no_warning_about_an_undone_lesson(learning):
    assert learning.perceive(10) + learning.perceive(5, "nothing") == []


def test_there_is_no_warning_about_a_forgotten_twin(learning):
    learning.conversation.lexicon.objects.pop(0)
    assert learning.perceive(5, "nothing") == []


def test_the_warning_waits_for_the_answer_to_an_open_question(learning):
    assert learning.say("forget 40 mg").startswith("Shall I forget")
    assert learning.learn(10, [TWIN]) == []
    learning.say("no")
    assert learning.learn(1, [TWIN]) == [WARNING]


def test_a_lesson_that_cannot_grow_is_warned_of_in_the_reply():
    station = Station()
    assert station.acknowledge() == f"{OKAY} {WARNING}"
    assert station.perceive(10, "nothing") == []


def test_told_to_be_quiet_it_warns_in_the_reply():
    station = Station()
    station.say("be quiet")
    station.learn(0.1, [TWIN])
    assert station.acknowledge() == f"{OKAY} {WARNING}"
    station.say("talk again")
    assert station.learn(10, [TWIN]) == []


def test_twins_that_size_separates_get_their_own_sentence():
    twins = [TWIN, Twin(object=3, name="big", by_size=True)]
    assert warning_about("20 mg", twins) == (
        f"{WARNING} I can tell “20 mg” from “big” by size alone, "
        "so only where they lie before the same camera, or with depth."
    )


@pytest.mark.parametrize(
    ("names", "listed"),
    [
        ("ab", "“a” or “b”"),
        ("abc", "“a”, “b” or “c”"),
        ("abcdefg", "“a”, “b”, “c”, “d” or 3 others"),
    ],
)
def test_any_number_of_candidates_is_read_out(names, listed):
    station, question = Station(), f"I'm not sure: it may be {listed}. What is it?"
    thing = ObjectInView(track="s", box=(1, 2, 3, 4), candidates=list(names))
    assert station.perceive(1, candidates=list(names), objects=[thing]) == [question]
    assert station.say("why") == question
    assert station.say("what do you see") == f"I see something that may be {listed}."
