"""The conversation, with a real memory behind it."""

import pytest

from showtell_dialogue.conversation import Conversation
from showtell_dialogue.language import Language
from showtell_proto.talk import Heard, Say
from tests.memory.made_up import Desk, figure_of, sides


class Teacher:
    def __init__(self, desk):
        self.desk = desk
        self.conversation = Conversation("main", Language())
        self.side = 0

    def show(self, thing, seconds=1.0):
        """What the system said unasked meanwhile."""
        said = []
        for _ in range(round(seconds * 10)):
            self.side += 1
            self.desk.send(figure_of(thing, self.side) if thing else None)
            said.append(self.conversation.perceive(self.desk.percept(), self.desk.now))
        return [say.text for say in said if say]

    def say(self, text):
        self.conversation.objects = list(self.desk.objects().values())
        heard = Heard(sender="t", station="main", text=text, showing=self.desk.percept().showing)
        step = self.conversation.hear(heard, self.desk.now)
        if not isinstance(step, Say):
            outcome = self.desk.do(step)
            self.conversation.perceive(self.desk.percept(), self.desk.now)
            step = self.conversation.report(outcome)
        return step.text

    def teach(self, thing):
        self.show(thing)
        assert self.say(f"this is a {thing}") == f"Okay, this is “{thing}”."
        self.show(None, 5)


@pytest.fixture
def teacher(tmp_path):
    desk = Desk(tmp_path)
    yield Teacher(desk)
    desk.memory.close()


def test_it_speaks_once_for_each_showing(teacher):
    assert teacher.show(None) == []
    assert teacher.show("cup", 10) == ["I don't know this. What is it?"]
    assert teacher.say("a cup") == "Okay, this is “cup”."
    assert teacher.show("cup", 5) + teacher.show(None, 5) == []
    assert teacher.show("cup", 10) == ["I think this is “cup”. Is that right?"]


def test_an_object_that_slips_out_of_sight_is_not_announced_again(teacher):
    said = [text for _ in range(5) for text in teacher.show("pen") + teacher.show(None)]
    assert len(said) == 1


def test_a_yes_confirms_the_guess_even_after_lowering_the_object(teacher):
    teacher.teach("cup")
    teacher.show("cup")
    teacher.show(None, 3)
    assert teacher.say("yes") == "Okay, this is “cup”."
    assert len(teacher.desk.stored()["cup"]) == 20


def test_a_yes_for_another_object_confirms_nothing(teacher):
    teacher.teach("cup")
    teacher.show("cup")
    teacher.show("pen", 0.3)
    assert teacher.say("yes") == "I don't know this. What is it?"
    assert teacher.desk.stored() == {"cup": sides("cup", range(1, 11))}


def test_an_unanswered_question_lapses(teacher):
    teacher.teach("cup")
    teacher.show("cup")
    teacher.show(None, 27)
    assert teacher.say("yes") == "I haven't asked anything."


def test_a_wrong_guess_and_a_wrong_name_are_corrected(teacher):
    teacher.teach("cup")
    teacher.show("cup")
    assert teacher.say("no") == "What is it, then?"
    assert teacher.say("mog") == "Okay, this is “mog”."
    assert teacher.say("no, this is a mug") == "Okay, this is “mug” and not “mog”."
    assert teacher.say("what is this?") == "This is “mug”."
    assert list(teacher.desk.objects()) == ["cup", "mug"]


def test_bare_words_that_nobody_asked_for_are_checked_first(teacher):
    teacher.teach("cup")
    teacher.show("cup")
    assert teacher.say("lovely weather") == "Shall I learn this as “lovely weather”?"
    assert teacher.say("no") == "Okay."
    assert list(teacher.desk.objects()) == ["cup"]


def test_naming_nothing(teacher):
    teacher.show(None)
    assert teacher.say("this is a cup") == teacher.say("what is this") == "I don't see anything."
    assert teacher.desk.objects() == {}


def test_forgetting_asks_first_and_no_guess_takes_its_answer(teacher):
    teacher.teach("cup")
    teacher.teach("pen")
    assert teacher.say("forget the key") == "I don't know anything called “key”."
    assert teacher.say("forget the CUP").startswith("Shall I forget “cup”")
    assert teacher.show("pen") == []
    assert teacher.say("yes") == "Okay, I have forgotten “cup”."
    assert teacher.say("undo").startswith("Forgetting can't be undone")
    assert list(teacher.desk.objects()) == ["pen"]


def test_undo_goes_back_lesson_by_lesson(teacher):
    teacher.teach("cup")
    teacher.teach("pen")
    assert "“pen”" in teacher.say("undo")
    assert teacher.say("what do you know?") == "I know “cup”."
    assert "“cup”" in teacher.say("undo")
    assert teacher.say("undo") == "There is nothing to undo."
