"""What is spoken may be misheard, or not be meant for the system."""

import pytest

from showtell.lab.speech_check.check import SCRIPT

ASK_AGAIN = "Please answer yes or no."


def test_a_spoken_name_is_confirmed_as_in_the_paper(teacher):
    teacher.show("box")
    assert teacher.speak("Yellow, green box.") == "Did you say: yellow green box?"
    assert teacher.speak("No, this is wrong.") == "Okay. What is it, then?"
    assert teacher.speak("Lunch Box.") == "Did you say: lunch box?"
    assert teacher.speak("mumble") == ASK_AGAIN
    assert teacher.desk.objects() == {}
    assert teacher.speak("Yes, this is correct.") == "Okay, this is “lunch box”."


def test_the_name_goes_to_the_showing_during_which_it_was_begun(teacher):
    teacher.show("cup")
    began = teacher.desk.percept().showing
    teacher.show("pen")
    assert teacher.speak("this is a cup", showing=began) == "Did you say: cup?"
    assert teacher.show("pen") + teacher.show(None, 3) == []
    assert teacher.speak("yes") == "Okay, this is “cup”."
    assert {thing for thing, _ in teacher.desk.stored()["cup"]} == {"cup"}


def test_yes_on_the_screen_answers_a_spoken_name(teacher):
    teacher.show("cup")
    teacher.speak("This is object 2.")
    assert teacher.say("yes") == "Okay, this is “object two”."


def test_a_spoken_name_finds_the_spelling_that_was_typed(teacher):
    teacher.teach("T-Rex 2")
    teacher.show("T-Rex 2")
    assert teacher.speak("this is a t rex two") == "Did you say: T-Rex 2?"


@pytest.mark.parametrize("sentence", ["this is a pen", "what is this"])
def test_a_spoken_yes_counts_only_soon_after_the_question(teacher, sentence):
    teacher.teach("cup")
    teacher.show("cup")
    teacher.speak(sentence)
    teacher.show("cup", 11)
    assert teacher.speak("yes").startswith("That came too long after the question")
    assert teacher.speak("yes") == ""
    assert len(teacher.edits) == 1


@pytest.mark.parametrize(
    "opener", ["cancel", "what is this", "this is a pen", "forget the cup", "undo", "it is green"]
)
def test_chatter_changes_nothing_and_leaves_a_request_open(teacher, opener):
    teacher.teach("cup")
    teacher.show("cup")
    question = teacher.speak(opener)
    replies = [teacher.speak(line) for line in [*SCRIPT["chatter"], "Right.", "Sure.", "Thanks."]]
    assert len(teacher.edits) == 1
    if opener not in ("cancel", "what is this"):
        assert question.endswith("?")
        assert [reply for reply in replies if reply] == [ASK_AGAIN] * 2
        assert teacher.speak("yes").startswith("Okay")


def test_a_yes_in_the_middle_of_other_talk_confirms_no_guess(teacher):
    teacher.teach("cup")
    teacher.show("cup")
    teacher.speak("Are you coming to lunch?")
    teacher.speak("Yes.")
    assert len(teacher.edits) == 1


@pytest.mark.parametrize(
    ("name", "heard"),
    [("Apple_Red_1", "Forget Apple Red One."), ("salt & pepper", "Forget salt and pepper.")],
)
def test_a_name_is_found_as_it_is_said(teacher, name, heard):
    teacher.desk.teach(name)
    teacher.show(None)
    assert teacher.speak(heard).startswith(f"Shall I forget “{name}”")


def test_a_yes_that_began_before_the_question_is_no_answer(teacher):
    teacher.show("cup")
    teacher.speak("this is a cup")
    assert teacher.speak("yes", early=True) == ""
    assert teacher.edits == []


def test_push_to_talk_always_gets_a_reply(teacher):
    teacher.show("cup")
    sentence = "Could somebody close the window?"
    assert teacher.speak(sentence) == ""
    assert teacher.speak(sentence, direct=True).startswith("I didn't understand")
    assert teacher.speak("this is a to-do list", direct=True) == "Did you say: to do list?"


def test_its_own_words_are_not_the_teachers(teacher):
    assert teacher.show("cup") == ["I don't know this. What is it?"]
    assert teacher.speak("What is it?") == ""
    teacher.say("cup")
    assert teacher.speak("Okay, this is cup.") == ""


def test_an_offer_waits_while_the_teacher_speaks_but_not_for_ever(teacher):
    said = []
    for _ in range(16):
        teacher.conversation.wait_for_teacher(teacher.desk.now)
        said.append(teacher.show("cup", 0.5))
    assert not any(said[:10])
    assert any(said[10:])


@pytest.mark.parametrize("meanwhile", ["cup", None])
@pytest.mark.parametrize("seconds", [12, 27])
def test_a_yes_is_judged_by_when_it_was_spoken(teacher, meanwhile, seconds):
    teacher.show("cup")
    began = teacher.desk.percept().showing
    teacher.speak("this is a cup")
    teacher.show(meanwhile, 2 + seconds)
    assert teacher.speak("yes", showing=began, delay=seconds) == "Okay, this is “cup”."
    assert teacher.speak("yes", showing=began, delay=seconds) == ""
    assert len(teacher.edits) == 1


def test_a_slow_yes_answers_its_own_question_and_not_the_next(teacher):
    teacher.teach("cup")
    teacher.teach("pen")
    teacher.show("cup", 2)
    began = teacher.desk.percept().showing
    assert teacher.show("pen", 8) == ["I think this is “pen”. Is that right?"]
    assert teacher.speak("yes", showing=began, delay=8.5, early=True) == "Okay, this is “cup”."


def test_a_slow_yes_from_before_or_long_after_the_question_stores_nothing(teacher):
    teacher.show("cup", 3)
    teacher.speak("this is a cup")
    teacher.show("cup", 1)
    assert teacher.speak("yes", delay=2) == ""
    teacher.show("cup", 30)
    assert teacher.speak("yes", delay=15).startswith("That came too long after")
    assert teacher.edits == []
