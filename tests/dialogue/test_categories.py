"""Categories in the conversation."""

from showtell_dialogue.conversation import Conversation
from showtell_dialogue.lexicon import Lexicon
from showtell_proto.commands import Label, Teach
from showtell_proto.knowledge import Vocabulary
from showtell_proto.percepts import Percept
from showtell_proto.talk import Heard
from tests.dialogue.teacher import FACETS, LANGUAGE


def looking_at(*categories):
    """A conversation before an untaught object, its offer, and a way to type into it."""
    conversation = Conversation("main", Lexicon(LANGUAGE, Vocabulary(objects=[], facets=FACETS)))
    percept = Percept(
        station="main", state="unknown", showing="s", settled=True, categories=categories
    )

    def say(text):
        return conversation.hear(Heard(sender="t", station="main", text=text, showing="s"), 1.0)

    return conversation.perceive(percept, 0.0), say


def test_a_yes_confirms_the_categories_of_an_untaught_object():
    offer, say = looking_at("green", "car")
    assert offer.text == "I don't know it, but it looks like a green car. Is that right?"
    assert offer.yes_or_no
    assert say("yes") == Label(station="main", showing="s", categories=["green", "car"])


def test_the_teacher_adds_to_the_guess_replaces_it_or_names_the_object():
    added = looking_at("green", "car")[1]("it is also yellow")
    assert (added.also, set(added.categories)) == (True, {"green", "yellow", "car"})
    replaced = looking_at("green", "car")[1]("no, it is blue")
    assert (replaced.also, replaced.categories) == (False, ["blue"])
    named = looking_at("green", "car")[1]("orange")
    assert named == Teach(station="main", showing="s", name="orange", if_alike=True, replace=False)


def test_asking_for_a_category():
    assert "like an orange box" in looking_at("orange", "box")[0].text
    say = looking_at("green")[1]
    assert say("what colour is this?").text == "It looks green. Is that right?"
    assert say("what shape is it").text == "Unknown category."
    assert looking_at()[1]("what category is this").text == "Unknown category."


def test_memory_takes_what_the_conversation_orders(teacher):
    teacher.show("car")
    assert teacher.say("this is a red car") == "Okay, this is “red car”."
    assert teacher.desk.objects()["red car"].categories == ["red", "car"]
    teacher.show(None, 5)
    teacher.show("lime")
    assert teacher.say("It is green.") == "Okay, it is green."
    assert teacher.say("no, it is blue") == "Okay, it is blue."
    assert teacher.speak("it is also yellow") == "Did you say: also yellow?"
    assert "yellow" in teacher.speak("yes")
    assert list(teacher.desk.objects()) == ["red car"]
    assert teacher.say("undo").startswith("Okay, I have undone the last lesson")


def test_a_category_is_added_while_it_runs(teacher):
    teacher.show(None)
    assert teacher.say("mauve is a color") == "Okay, “mauve” is a kind of colour."
    assert teacher.speak("Teal is a colour.") == "Shall I learn “teal” as a kind of colour?"
    assert teacher.speak("Bob is a doctor.") == "Please answer yes or no."
    assert teacher.say("wood is a material") == "Shall I learn “wood” as a kind of material?"
    assert teacher.say("yes") == "Okay, “wood” is a kind of material."
