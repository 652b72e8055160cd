"""The typed conversation, with a real memory behind it."""

import pytest

from showtell_proto.commands import Forget, Teach
from tests.memory.made_up import sides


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
    assert not teacher.buttons
    assert teacher.say("yes") == "I have no open question. Please say again what you want."
    assert teacher.desk.stored() == {"cup": sides("cup", range(1, 11))}


def test_an_unanswered_question_lapses(teacher):
    teacher.teach("cup")
    teacher.show("cup")
    assert teacher.buttons
    teacher.show(None, 12)
    assert not teacher.buttons
    assert teacher.say("yes") == "I have no open question. Please say again what you want."


def test_a_wrong_guess_and_a_wrong_name_are_corrected(teacher):
    teacher.teach("cup")
    teacher.show("cup")
    assert teacher.say("no") == "What is it, then?"
    assert teacher.say("jug") == "Okay, this is “jug”."
    assert teacher.say("no, this is a mug") == "Okay, this is “mug” and not “jug”."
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


def test_a_known_name_for_something_different_is_checked(teacher):
    teacher.teach("cup")
    before = teacher.desk.stored()
    teacher.show("bowl")
    assert teacher.say("this is a cup").endswith("Is it the same object?")
    assert teacher.say("no") == "Then it needs a name of its own. What is it?"
    assert teacher.desk.stored() == before
    assert teacher.say("cup").endswith("Is it the same object?")
    assert teacher.say("yes") == "Okay, this is “cup”."
    assert {thing for thing, _ in teacher.desk.stored()["cup"]} == {"cup", "bowl"}


def test_a_refusal_is_put_into_the_language(teacher):
    teacher.show("cup")
    assert teacher.say("this is a " + "x" * 81).startswith("I can't use that name. The name is")
    assert teacher.say("this is a cup", showing="expired").startswith("That showing is over")


def test_a_name_that_was_given_elsewhere_meanwhile_is_replaced_only_after_a_yes(teacher):
    teacher.show("cup")
    teacher.desk.do(Teach(station="main", showing=teacher.desk.percept().showing, name="mug"))
    assert teacher.say("this is a cup") == "Shall I learn this as “cup”, and not “mug”?"
    assert list(teacher.desk.stored()) == ["mug"]
    assert teacher.say("yes") == "Okay, this is “cup” and not “mug”."


@pytest.mark.parametrize(
    "remark",
    [
        "that's great",
        "it's okay",
        "that's totally wrong",
        "that's right, thanks",
        "this is nothing",
        "this is too dark",
        "no, never mind",
        "wait",
        "that's funny",
        "it's from a shop",
        "this is the other side",
        "yes, that's my cup",
    ],
)
def test_a_remark_does_not_replace_a_name(teacher, remark):
    teacher.show("cup")
    teacher.say("this is a cup")
    teacher.say(remark)
    assert list(teacher.desk.objects()) == ["cup"]


@pytest.mark.parametrize(
    "sentence",
    [
        "no it's not, it's a mug",
        "That's right, it's a mug.",
        "no it's not a cup it's a mug",
        "this is a mug, not a cup",
        "this one's a mug, please",
        "its name is mug",
        "thats a mug",
        "um, a mug",
        "This is, um, a mug.",
        "Alright, this is a mug please",
        "No, no, it's actually a mug.",
        "it's not a cup but a mug",
        "This is a mug. This is a mug.",
        "this is a cup. no wait, a mug",
        "this is a cup no wait a mug",
        "It's a cup... sorry, I mean a mug!",
        "a cup, or rather a mug",
        "close, but it's a mug",
        "this is a mug, it lives in the kitchen",
        "this is a mug and it's blue",
        "learn this: mug",
    ],
)
def test_a_name_among_other_words(teacher, sentence):
    teacher.show("mug")
    teacher.say(sentence)
    assert list(teacher.desk.objects()) == ["mug"]


def test_a_misheard_name_is_corrected_for_the_object_that_was_put_down(teacher):
    teacher.show("cup")
    teacher.speak("this is a cap")
    teacher.show(None)
    teacher.speak("no, this is a cup")
    teacher.speak("yes")
    assert teacher.desk.stored() == {"cup": sides("cup", range(1, 11))}


@pytest.mark.parametrize("request_", ["this is a cap", "undo"])
def test_a_lesson_given_in_another_way_closes_the_question(teacher, request_):
    teacher.show("cup")
    teacher.speak(request_)
    teacher.desk.name("cup")
    teacher.show("cup")
    teacher.speak("yes")
    assert list(teacher.desk.objects()) == ["cup"]


def test_a_yes_after_help_forgets_nothing(teacher):
    teacher.teach("pen")
    for sentence in ("forget pen", "help", "yes"):
        teacher.say(sentence)
    assert list(teacher.desk.objects()) == ["pen"]


def test_undo_after_a_forget_elsewhere_spares_the_older_lesson(teacher):
    teacher.teach("pen")
    teacher.teach("cup")
    teacher.say("hello")
    teacher.desk.do(Forget(object=teacher.desk.objects()["cup"].id))
    teacher.say("undo")
    assert list(teacher.desk.objects()) == ["pen"]


def test_what_may_be_a_remark_replaces_a_name_only_after_a_yes_or_a_no(teacher):
    teacher.show("cup")
    teacher.say("this is a cup")
    assert teacher.say("it's Bop") == "Shall I learn this as “Bop”, and not “cup”?"
    assert teacher.say("yes") == "Okay, this is “Bop” and not “cup”."
    assert teacher.say("no, it's Bob") == "Okay, this is “Bob” and not “Bop”."


@pytest.mark.parametrize("name", ["well plate", "can opener", "no entry sign", "stop sign"])
def test_an_answer_keeps_a_first_word_that_may_open_a_sentence(teacher, name):
    teacher.show("thing")
    assert f"“{name}”" in teacher.say(name)
    teacher.say("yes")
    assert list(teacher.desk.objects()) == [name]


@pytest.mark.parametrize("answer", ["correct", "yes"])
@pytest.mark.parametrize("seconds", [0.3, 2])
def test_a_question_ends_when_the_next_object_is_shown(teacher, answer, seconds):
    teacher.show("cup")
    assert teacher.say("lovely weather").endswith("?")
    teacher.show(None)
    teacher.show("pen", seconds)
    assert not teacher.buttons
    teacher.say(answer)
    assert teacher.edits == []


def test_the_buttons_come_back_with_an_object_that_slipped_out_of_sight(teacher):
    teacher.teach("cup")
    assert len(teacher.show("cup") + teacher.show(None) + teacher.show("cup")) == 1
    assert teacher.buttons
    assert teacher.say("yes") == "Okay, this is “cup”."


def test_when_it_is_sure_it_asks_nothing(teacher):
    teacher.teach("cup")
    teacher.confidence = 0.9
    assert teacher.show("cup") == ["This is “cup”."]
    assert not teacher.buttons
    assert teacher.speak("yes") == ""
    assert teacher.say("are you sure?") == "I am 90% sure that this is “cup”."
    assert len(teacher.edits) == 1
    assert teacher.say("yes") == "Okay, this is “cup”."


@pytest.mark.parametrize(
    ("confidence", "sentences", "is_stored"),
    [
        (0.95, ["this is a bowl"], False),
        (0.95, ["bowl"], False),
        (0.95, ["this is a bowl", "yes"], True),
        (0.95, ["no, this is a bowl"], True),
        (0.95, ["no", "bowl"], True),
        (0.7, ["this is a bowl"], True),
    ],
)
def test_a_new_name_over_a_sure_guess_needs_a_no_or_a_yes(
    teacher, confidence, sentences, is_stored
):
    teacher.teach("cup")
    teacher.confidence = confidence
    teacher.show("cup")
    for sentence in sentences:
        teacher.say(sentence)
    assert ("bowl" in teacher.desk.objects()) == is_stored


def test_it_can_be_told_to_be_quiet(teacher):
    teacher.teach("cup")
    teacher.say("stop asking me")
    assert teacher.show("cup") + teacher.show(None, 5) + teacher.show("pen") == []
    assert teacher.say("what is this") == "I don't know this. What is it?"
    teacher.say("talk again")
    assert teacher.show(None, 5) + teacher.show("cup") == ["I think this is “cup”. Is that right?"]


def test_renaming_merging_and_undoing_them(teacher):
    teacher.teach("cup")
    teacher.teach("pen")
    assert teacher.say("rename the cup to mug") == "Okay, “cup” is now called “mug”."
    assert teacher.say("rename mug to pen").endswith("Shall I merge “mug” into it?")
    assert teacher.say("yes") == "Okay, I have merged “mug” into “pen”."
    assert teacher.say("undo") == "Okay, “mug” and “pen” are two objects again."
    assert teacher.say("undo") == "Okay, “mug” is called “cup” again."
    assert set(teacher.desk.objects()) == {"cup", "pen"}


def test_a_lesson_from_files_is_undone_only_after_a_yes(teacher):
    teacher.desk.teach("cup")
    teacher.show(None)
    assert teacher.say("undo").endswith("or from the history, about “cup”. Shall I undo it?")
    teacher.say("yes")
    assert teacher.desk.objects() == {}


def test_forgetting_everything_needs_a_yes_that_was_not_overheard(teacher):
    for thing in ("cup", "pen", "key"):
        teacher.teach(thing)
    for step, sentence in [
        (teacher.speak, "forget everything"),
        (teacher.say, "yes"),
        (teacher.say, "forget everything"),
        (teacher.speak, "yes"),
    ]:
        step(sentence)
    assert len(teacher.desk.objects()) == 3
    assert "(3 in all)" in teacher.say("forget everything")
    assert teacher.say("yes") == "Okay, I have forgotten everything."
    assert teacher.desk.objects() == {}


def test_a_refused_undo_says_why(teacher):
    teacher.teach("cup")
    teacher.show("pen")
    teacher.say("this is a pan")
    teacher.say("no, this is a pen")
    teacher.desk.wait_until_final()
    assert "is final" in teacher.say("undo")


@pytest.mark.parametrize(
    "sentence",
    [
        "this is a mug. no wait, a cup",
        "this is a mug no wait a cup",
        "a mug, I mean a cup",
        "it's a mug... sorry, a cup",
        "this is a mug, no, it's a jar, or rather a cup",
        "this is, no wait, this is a cup",
    ],
)
def test_a_slip_of_the_tongue_does_not_overrule_a_sure_guess(teacher, sentence):
    teacher.teach("banana")
    teacher.confidence = 0.99
    teacher.show("banana")
    assert teacher.say(sentence) == "Shall I learn this as “cup”, and not “banana”?"
    assert set(teacher.desk.objects()) == {"banana"}


@pytest.mark.parametrize("sentence", ["no, it's a mug. no wait, a cup", "close, but it's a cup"])
def test_a_sentence_that_opens_with_a_rejection_needs_no_question(teacher, sentence):
    teacher.show("cup")
    teacher.say("this is a jar")
    assert teacher.say(sentence) == "Okay, this is “cup” and not “jar”."


def test_a_lesson_is_not_replaced_unasked_after_its_object_has_gone(teacher):
    teacher.show("cup")
    began = teacher.desk.percept().showing
    teacher.say("this is a cup")
    teacher.show(None, 2)
    asked = teacher.say("this is a pen", showing=began)
    assert asked == "Shall I learn this as “pen”, and not “cup”?"
    assert set(teacher.desk.objects()) == {"cup"}
    assert teacher.say("yes") == "Okay, this is “pen” and not “cup”."
