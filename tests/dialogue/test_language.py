import pytest

from showtell_dialogue.language import Language, Meaning

LANGUAGE = Language()


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("This is a red car.", "red car"),
        ("it\u2019s an apple!", "apple"),
        ("No, this is the T-Rex", "T-Rex"),
        ("okay so this is my mug", "my mug"),
        ("No, it's not a cup, it's a bowl", "bowl"),
        ('call it "object one"', "object one"),
        ("this is a notebook", "notebook"),
        ("this is Müslischale 茶碗", "Müslischale 茶碗"),
        ("this is <img src=x onerror=alert(1)>", "<img src=x onerror=alert(1)>"),
        ("this is {name}", "{name}"),
    ],
)
def test_a_name_is_taken_from_its_sentence(sentence, name):
    assert LANGUAGE.understand(sentence) == Meaning("name", name)


@pytest.mark.parametrize(
    ("sentence", "intent"),
    [
        ("Yes, this is correct.", "yes"),
        ("that's right", "yes"),
        ("No, this is wrong.", "no"),
        ("this is not a cup", "no"),
        ("it's not the cup", "no"),
        ("What is this?", "what"),
        ("is this a cup?", "what"),
        ("this is a cup?", "what"),
        ("this is a", "no_name"),
        ("undo", "undo"),
        ("forget the red car", "forget"),
        ("forget it", "cancel"),
        ("I don't know", "cancel"),
        ("thanks", "thanks"),
        ("how are you", "question"),
    ],
)
def test_other_sentences_are_no_names(sentence, intent):
    assert LANGUAGE.understand(sentence).intent == intent
