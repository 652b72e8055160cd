"""The word that it offers for an unknown thing, which only a yes turns into a lesson."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from showtell_dialogue.conversation import Conversation
from showtell_dialogue.language import Language
from showtell_dialogue.lexicon import Lexicon
from showtell_proto.percepts import Percept
from showtell_vision.features.deep import DEEP
from tests.dialogue.teacher import Teacher
from tests.memory.made_up import Desk, direction, footage_of

OFFER = "I don't know this one. Is it a stapler?"
UNKNOWN = "I don't know this. What is it?"


def word_for(vectors):
    """Gives the name of the made-up thing, if it is one of three."""
    words = ("stapler", "apple", "pair of scissors")
    return next((word for word in words if vectors.mean(axis=0) @ direction(word) > 0.5), None)


@pytest.fixture
def teacher(tmp_path):
    nouns = SimpleNamespace(suggest=word_for, shares=DEEP.nouns.shares)
    desk = Desk(tmp_path, spaces={"deep": replace(DEEP, nouns=nouns)})
    yield Teacher(desk)
    desk.memory.close()


def things_in(teacher):
    return {name: {thing for thing, _ in views} for name, views in teacher.desk.stored().items()}


@pytest.mark.parametrize("spoken", [False, True])
def test_a_yes_teaches_the_word(teacher, spoken):
    assert teacher.show("stapler", 3) == [OFFER]
    assert teacher.buttons and things_in(teacher) == {}
    assert teacher.say("yes", spoken=spoken) == "Okay, this is “stapler”."
    assert things_in(teacher) == {"stapler": {"stapler"}}
    assert teacher.desk.percept().suggestion is None


def test_after_a_no_it_asks_for_the_name_and_does_not_insist(teacher):
    assert teacher.show("apple") == ["I don't know this one. Is it an apple?"]
    assert teacher.say("no") == "What is it, then?"
    assert teacher.say("what is this") == UNKNOWN
    assert things_in(teacher) == {}
    assert teacher.say("a peach") == "Okay, this is “peach”."


@pytest.mark.parametrize("answer", ["hammer", "no, a hammer", "yes, it's a hammer"])
def test_a_name_teaches_that_name(teacher, answer):
    teacher.show("stapler")
    assert teacher.say(answer) == "Okay, this is “hammer”."
    assert things_in(teacher) == {"hammer": {"stapler"}}


def test_an_open_microphone_takes_a_bare_name_but_not_the_echo(teacher):
    teacher.show("stapler")
    assert teacher.speak("Is it a stapler?") == ""
    assert teacher.speak("hammer") == "Did you say: hammer?"
    assert things_in(teacher) == {}


@pytest.mark.parametrize(("next_thing", "seconds"), [(None, 30), ("pen", 3)])
def test_silence_or_a_swap_stores_nothing_even_with_a_late_yes(teacher, next_thing, seconds):
    teacher.show("stapler")
    teacher.show(next_thing, seconds)
    teacher.say("yes")
    assert things_in(teacher) == {} and not teacher.buttons


@pytest.mark.parametrize(
    ("taught", "shown"),
    [
        ("Stapler", "stapler"),
        ("my red stapler", "stapler"),
        ("staplers", "stapler"),
        ("scissors", "pair of scissors"),
    ],
)
def test_a_word_that_a_taught_name_has_is_not_offered(teacher, taught, shown):
    assert teacher.desk.recognize(shown).suggestion == shown
    teacher.desk.teach(taught, footage_of("another"))
    verdict = teacher.desk.recognize(shown)
    assert (verdict.state, verdict.suggestion) == ("unknown", None)


def test_a_word_inside_another_word_is_still_offered(teacher):
    teacher.desk.teach("pineapple")
    assert teacher.desk.recognize("apple").suggestion == "apple"


def test_an_english_word_is_not_offered_in_another_language(tmp_path):
    (tmp_path / "de.toml").write_text('[language]\ncode = "de"\n')
    conversation = Conversation("main", Lexicon(Language(str(tmp_path / "de.toml"))))
    shown = {"showing": "s", "settled": True, "suggestion": "stapler"}
    assert (
        conversation.perceive(Percept(station="main", state="unknown", **shown), 0).text == UNKNOWN
    )
