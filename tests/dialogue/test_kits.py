"""How many there are, what is missing, and being told that everything is here."""

import tomllib
from collections import Counter
from pathlib import Path

import pytest

from showtell_common.counts import compare
from showtell_dialogue.conversation import Conversation
from showtell_proto.commands import SetKit
from showtell_proto.percepts import HiddenThing, Kit, ObjectInView, Percept
from showtell_proto.talk import Heard
from tests.dialogue.teacher import lexicon_of
from tests.memory.made_up import track_of

SENTENCES = tomllib.loads((Path(__file__).parent / "data" / "kits.toml").read_text("utf-8"))
NAMES = ("drill", "knife", "M4 screw", "M6 screw", "red cup")
KIT = Counter({"drill": 1, "knife": 2, "M4 screw": 2, "M6 screw": 3})
THERE = KIT - Counter(["M6 screw"]) + Counter(["red cup"])
DRILL = Counter(["drill"])


class Bench:
    def __init__(self, counts, **more):
        self.conversation, self.now = Conversation("main", lexicon_of(*NAMES)), 0.0
        self.watch(counts, 0.5, **more)

    def watch(self, counts, seconds=1, hidden=(), expected=KIT, showing=None, **more):
        """What is said meanwhile."""
        ids, box = {name: NAMES.index(name) + 1 for name in NAMES}, (1, 1, 5, 5)
        seen = [*(counts - Counter(hidden)).elements(), *[None] * bool(showing)]
        missing, extra = compare(expected, counts)
        kit = Kit(expected=expected, missing=missing, extra=extra, complete=not missing)
        scene = {
            "state": "unknown" if showing else "nothing",
            "objects": [ObjectInView(track="t", name=e, object=ids.get(e), box=box) for e in seen],
            "hidden": [HiddenThing(object=ids[each], name=each, box=box) for each in hidden],
            "kit": kit if expected else None,
            "counting": "ready",
        }
        shown = {"showing": showing, "settled": True, "frame_size": (90, 90)}
        percept = Percept(station="main", counts=counts, **scene | shown | more)
        said, self.showing = [], showing
        for _ in range(round(2 * seconds)):
            self.now += 0.5
            said.append(self.conversation.perceive(percept, self.now))
        return [say.text for say in said if say and say.text]

    def say(self, text, **how):
        heard = Heard(sender="t", station="main", text=text, showing=self.showing, **how)
        step = self.conversation.hear(heard, self.now)
        return step.text if hasattr(step, "text") else step.kind


@pytest.mark.parametrize("wanted", SENTENCES)
def test_each_way_to_say_it_gets_the_answer_and_is_no_name(wanted):
    replies = {each: Bench(THERE, showing="t").say(each) for each in SENTENCES[wanted]}
    assert {each: reply for each, reply in replies.items() if wanted not in reply} == {}


@pytest.mark.parametrize("name", ["first aid kit", "tray", "counter", "tool set", "drill"])
def test_things_with_such_words_can_still_be_named(name):
    reply = Bench(THERE, showing="t").say(f"this is a {name}")
    assert reply in ("teach", f"Shall I learn this as “{name}”?")


def test_an_open_microphone_is_asked_before_the_kit_changes_and_may_talk_of_other_things():
    bench = Bench(THERE)
    assert bench.say("Everything is here now.", spoken=True).startswith("Shall I take")
    assert bench.say("Yes.", spoken=True) == "set_kit"
    assert bench.say("Everything is here now.", spoken=True, direct=True) == "set_kit"
    assert bench.say("What's missing?", spoken=True).startswith("Missing")
    for sentence in ("Is Peter missing?", "That's all.", "How many people are missing?"):
        assert bench.say(sentence, spoken=True) == ""


def test_it_tells_once_what_has_gone_and_when_all_is_back():
    bench, knives = Bench(KIT), Counter(knife=2)
    assert bench.watch(KIT - DRILL, 5) == ["Missing: “drill”."]
    assert bench.watch(KIT - DRILL - knives) == ["Missing: “drill”, 2 of “knife”."]
    assert bench.watch(KIT - DRILL) + bench.watch(KIT) == ["Everything is here again."]
    bench.say("be quiet")
    assert bench.watch(KIT - DRILL) == []


@pytest.mark.parametrize(
    ("percept", "caveat"),
    [
        ({"counting": "crowded"}, "more things than the 64 that I can follow"),
        ({"counting": "searching"}, "still looking"),
        ({"counting": "blind"}, "camera is covered"),
        ({"counting": "blind", "state": "offline"}, "no pictures are arriving"),
        ({"hidden": ["knife"]}, "1 that I can't see at the moment"),
    ],
)
def test_an_answer_in_doubt_says_so(percept, caveat):
    for question in ("how many knives are there", "what is missing", "is a knife missing"):
        reply = Bench(KIT, **percept).say(question)
        assert caveat in reply
        assert percept.get("counting") != "blind" or "missing" not in reply


def test_things_that_it_could_not_name_are_mentioned():
    bench = Bench(KIT, unsure={"M4 screw": 3})
    assert "may also be 3 of “M4 screw”" in bench.say("how many screws are there")
    assert bench.say("how many knives are there") == "I count 2 of “knife”."


def test_without_a_kit_it_says_how_to_make_one():
    bench = Bench(KIT, expected={})
    assert "everything is here now" in bench.say("what is missing")
    assert bench.say("tell me when something goes missing").startswith("Shall I take")


def test_a_watched_thing_that_is_hidden_has_not_gone():
    bench = Bench(DRILL, expected={}, hidden=["drill"])
    assert bench.say("tell me when the drill is gone").startswith("Okay")
    assert bench.watch(DRILL, 120, expected={}, hidden=["drill"]) == []
    assert bench.watch(Counter(), 2, expected={}) == ["“drill” is gone from the station main."]


def test_the_kit_is_set_undone_and_ended_in_a_real_memory(teacher):
    teacher.teach("cup")
    assert "teach me" in teacher.say("everything is here now")
    teacher.desk.lay(track_of(2, "found", "cup"), track_of(3, "found", "cup"))
    assert teacher.say("everything is here now").startswith("Okay. This belongs here: 2 of “cup”.")
    assert teacher.edits[-1] == SetKit(station="main")
    assert teacher.say("stop checking").startswith("Okay, I have stopped")
    assert teacher.say("stop checking") == "I am not checking that everything is here."
    assert teacher.say("undo") == "Okay, I have undone the last change to the kit."
    assert teacher.say("is everything there") == "Nothing is missing."
