import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from showtell_common.errors import ShowtellError
from showtell_dialogue.language import Language
from showtell_dialogue.lexicon import Lexicon
from showtell_dialogue.meaning import Meaning, meaning_of
from showtell_proto.knowledge import Vocabulary
from showtell_proto.talk import Heard
from tests.dialogue.teacher import FACETS, LANGUAGE


def understand(text, language=LANGUAGE, **how):
    heard = Heard(sender="t", station="main", text=text, showing=None, **how)
    return meaning_of(heard, Lexicon(language, Vocabulary(objects=[], facets=FACETS)))


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("This is a red car.", "red car"),
        ("it\u2019s an apple!", "apple"),
        ("No, this is the T-Rex", "T-Rex"),
        ("okay so this is my mug", "my mug"),
        ("No, it's not a cup, it's a bowl", "bowl"),
        ("it's clearly not a cup, it's a bowl", "bowl"),
        ('call it "object one"', "object one"),
        ("this is a notebook", "notebook"),
        ("this is Müslischale 茶碗", "Müslischale 茶碗"),
        ("this is <img src=x onerror=alert(1)>", "<img src=x onerror=alert(1)>"),
        ("this is an orange", "orange"),
        ("it is red car", "red car"),
        ("call it green", "green"),
        ('this is "green"', "green"),
        ("this is --help", "--help"),
        ("this is ../x", "../x"),
        ("this is {name}", "{name}"),
    ],
)
def test_a_name_is_taken_from_its_sentence(sentence, name):
    meaning = understand(sentence)
    assert (meaning.intent, meaning.name) == ("name", name)


@pytest.mark.parametrize(
    ("sentence", "intent"),
    [
        ("Yes, this is correct.", "yes"),
        ("that's right", "yes"),
        ("its correct", "yes"),
        ("Yes, that's the one.", "yes"),
        ("No, this is wrong.", "no"),
        ("its wrong", "no"),
        ("no, it's something else", "no"),
        ("No, these are not mugs.", "no"),
        ("yes, I'll call you back", "other"),
        ("what are these", "what"),
        ("this is not a cup", "no"),
        ("it's not the cup", "no"),
        ("it's definitely not a cup", "no"),
        ("it's probably not a cup", "no"),
        ("What is this?", "what"),
        ("is this a cup?", "what"),
        ("this is a cup?", "what"),
        ("this is a", "no_name"),
        ("undo", "undo"),
        ("forget the red car", "forget"),
        ("forget it", "cancel"),
        ("I don't know", "cancel"),
        ("thanks", "thanks"),
        ("how are you", "other"),
        ("what time is it", "other"),
        ("What color is this?", "category"),
        ("it is also purple", "no_such_category"),
    ],
)
def test_other_sentences_are_no_names(sentence, intent):
    assert understand(sentence).intent == intent


@pytest.mark.parametrize(
    ("sentence", "intent", "categories"),
    [
        ("It is green.", "label", ["green"]),
        ("no, it's orange", "label", ["orange"]),
        ("this is red and blue", "label", ["red", "blue"]),
        ("it looks like a green car", "label", ["green", "car"]),
        ("it is also green", "also", ["green"]),
        ("it's a box too", "also", ["box"]),
    ],
)
def test_categories_without_a_name(sentence, intent, categories):
    meaning = understand(sentence)
    assert (meaning.intent, meaning.categories) == (intent, categories)


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from(["", "this is ", "forget ", "it is also "]), st.text(max_size=30), st.booleans()
)
def test_any_text_has_a_meaning(start, rest, spoken):
    meaning = understand(start + rest, spoken=spoken)
    assert meaning.intent != "name" or meaning.name


def test_a_language_file_replaces_the_phrases_that_it_has(tmp_path):
    file = tmp_path / "de.toml"
    text = '[hear]\nname = ["das ist {name}"]\n[say]\nlearned = "Schön, „{name}“."'
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    german = Language(str(file))
    assert understand("Das ist Müsli.", german) == Meaning("name", "Müsli")
    assert german.say("learned", name="Müsli") == "Schön, „Müsli“."
    assert german.say("okay") == "Okay."


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[hear", "not valid"),
        ("[words]\nfiller = []", "words.filler"),
        ('[hear]\nyes = ["("]', "brackets of the template hear.yes"),
        ('[hear]\nyes = ["ja {other}"]', "unknown slot"),
        ('[hear]\nyes = ["ja|<absent>"]', "rule"),
        ('[rules]\nit = "<it>"', "rule"),
        ('[hear]\nname = ["das ist (?P<name>.+)"]', "To upgrade .* hear as templates"),
        ('[grammar]\nphrases = ["ja"]', "To upgrade .* delete grammar.phrases"),
        ('[say]\nlearned = "{nmae}"', "say.learned"),
        ('[say]\nlerned = "{name}"', "say.lerned"),
        pytest.param("a = " + "[" * 5000, "not valid", id="nested"),
        (None, "no language"),
    ],
)
def test_a_faulty_language_file_is_refused(tmp_path, text, cause):
    file = tmp_path / "faulty.toml"
    if text:
        file.write_text(text)
    with pytest.raises(ShowtellError, match=cause):
        Language(str(file))
