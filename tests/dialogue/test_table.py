"""Counting what is in view, waiting for it to go, and names that are nearly right."""

import tomllib
from collections import Counter
from pathlib import Path

import pytest

from showtell_dialogue.conversation import Conversation
from showtell_dialogue.sightings import GONE_SECONDS, RECOVERY_SECONDS
from showtell_proto.commands import Teach
from showtell_proto.percepts import ObjectInView, Percept
from showtell_proto.talk import Heard
from tests.dialogue.teacher import lexicon_of

SENTENCES = tomllib.loads((Path(__file__).parent / "data" / "table.toml").read_text())
NAMES = ("arduino nano", "screwdriver", "red mug", "blue mug", "keys", "battery", "tricerotops")
LYING = ("screwdriver", "battery", "battery", "keys")
GONE = "“keys” is gone from the station main."


class Table:
    def __init__(self, *things, is_held=False):
        self.conversation, self.now = Conversation("main", lexicon_of(*NAMES)), 0.0
        self.watch(things, 0.5, **{"state": "unknown", "showing": "t0"} if is_held else {})

    def watch(self, things, seconds, **more):
        """What is said meanwhile. None stands for an untaught thing."""
        objects = [
            ObjectInView(
                track=f"t{at}", name=name, object=name and NAMES.index(name) + 1, box=(1, 1, 5, 5)
            )
            for at, name in enumerate(things)
        ]
        scene = {"station": "main", "state": "nothing", "objects": objects, "frame_size": (90, 90)}
        scene |= {"counts": Counter(filter(None, things)), "counting": "ready"}
        said = []
        for _ in range(round(2 * seconds)):
            self.now += 0.5
            said.append(self.conversation.perceive(Percept(**scene | more), self.now))
        self.showing = more.get("showing")
        return [say.text for say in said if say and say.text]

    def say(self, text, **how):
        heard = Heard(sender="t", station="main", text=text, showing=self.showing, **how)
        step = self.conversation.hear(heard, self.now)
        return getattr(step, "text", step)


def is_right(kind, name, reply):
    if isinstance(reply, Teach):
        return (kind, name) == ("named", reply.name)
    return {
        "gone": f"Okay, I'll tell you when “{name}” is gone.",
        "back": f"Okay, I'll tell you when I see “{name}”.",
        "in_view": f"I count 2 of “{name}”." if name else "I count 5.",
        "in_memory": "I know 7 objects.",
        "similar": f"“{name}”",
        "named": f"Shall I learn this as “{name}”?",
    }[kind] in reply


@pytest.mark.parametrize("kind", SENTENCES)
def test_each_kind_of_sentence(kind):
    replies = [(*row, Table(None, *LYING, is_held=True).say(row[0])) for row in SENTENCES[kind]]
    assert [each for each in replies if not is_right(kind, *each[1:])] == []


def test_an_open_microphone_takes_these_requests_but_not_their_like_about_other_things():
    table = Table(*LYING)
    for sentence in ("Tell me when the keys are gone.", "How many things are on the table?"):
        assert table.say(sentence, spoken=True)
    assert "“arduino nano”" in table.say("Where is my Arduino?", spoken=True)
    for sentence in ("Tell me when the boss is gone.", "How many people are in the meeting?"):
        assert table.say(sentence, spoken=True) == ""


def test_it_tells_once_when_a_thing_has_gone_and_not_when_it_was_hidden():
    table = Table("keys", "battery")
    table.say("tell me when the keys are gone")
    assert table.watch(["keys"], 20) + table.watch([], GONE_SECONDS - 1) == []
    assert table.watch(["keys"], 1) + table.watch([], GONE_SECONDS - 1) == []
    assert table.watch([], 2) == [GONE]
    assert table.watch(["keys"], 1) + table.watch([], 60) == []


def test_waiting_for_a_thing_that_is_here_already_is_no_wait_for_it_to_go():
    assert "I can see “keys” now" in Table(*LYING).say("let me know when the keys are here")


def test_a_thing_must_come_before_it_can_go():
    table = Table()
    assert table.say("tell me when it's gone").startswith("Which object?")
    assert table.say("tell me when the keys are gone").startswith("I don't see “keys” now.")
    assert table.watch([], 60) + table.watch(["keys"], 1) == []
    assert table.watch([], 60) == [GONE]


@pytest.mark.parametrize("spoken", [False, True])
@pytest.mark.parametrize(
    "sentence",
    [
        "don't tell me when the keys are gone",
        "Please do not warn me if someone takes my keys.",
        "you don't need to tell me when you see the keys",
        "I no longer want to know if the keys are missing",
        "no need to keep an eye on the keys",
        "stop watching the keys",
        "stop telling me about the keys",
        "cancel the watch for the keys",
    ],
)
def test_a_watch_is_ended_and_not_begun_by_its_denial(sentence, spoken):
    table = Table("battery")
    assert table.say(sentence) == "I'm not watching for anything."
    for wish in ("the keys are gone", "you see the keys", "the battery is gone"):
        table.say(f"tell me when {wish}")
    assert table.say(sentence, spoken=spoken) == "Okay, I have stopped watching for “keys”."
    assert table.watch(["keys"], 1) + table.watch([], 60) == [GONE.replace("keys", "battery")]


def test_all_watches_end_only_when_no_thing_is_named():
    table = Table("keys", "battery")
    table.say("tell me when the battery is gone")
    assert "I'll tell you when “keys”" in table.say("tell me when you don't see the keys")
    assert table.say("don't tell me when the boss is gone").startswith("I'm not watching for that")
    assert table.say("Don't tell me if he wins.", spoken=True) == ""
    assert table.say("stop watching") == "Okay, I have stopped watching for “keys”, “battery”."
    assert table.watch([], 60) == []


@pytest.mark.parametrize(
    "sentence",
    ["write it down", "I write that down somewhere", "spell it out", "it's written here"],
)
def test_talk_of_writing_spells_no_name(sentence):
    assert Table(None, is_held=True).say(sentence).startswith("I take that as a remark.")


def test_a_camera_that_fails_takes_nothing_away():
    table = Table("keys")
    table.say("tell me when the keys are gone")
    assert table.watch([], 120, state="offline") + table.watch([], 10) == []
    assert table.watch(["keys"], 1) + table.watch([], 1, state="offline") == []
    assert table.watch([], RECOVERY_SECONDS + 1) == [GONE]


def test_a_similar_name_is_offered_and_nothing_is_done_to_it():
    table = Table()
    assert table.say("forget the arduino").endswith("but I know “arduino nano”.")
    assert table.say("yes").startswith("I have no open question")
    assert table.say("where is my red wallet") == "I don't know anything called “my red wallet”."


def test_a_thing_that_has_lain_for_a_while_is_named_only_after_a_question():
    table = Table("keys", None)
    assert table.say("this is a pen").endswith("the unknown thing that lies there as “pen”?")
    teach = table.say("yes")
    assert (teach.showing, teach.name, teach.replace) == ("t1", "pen", False)
    table = Table("keys")
    assert table.say("this is a pen").endswith("Pick it up, or tap it in the picture.")
    assert table.say("what is this") == "I see “keys”."


@pytest.mark.parametrize("is_put_away", [False, True])
def test_a_spelling_mends_the_name_that_was_given(teacher, is_put_away):
    teacher.show("toy")
    teacher.say("this is a tricerotops")
    teacher.show(None if is_put_away else "toy", 2)
    asked = teacher.say("it's spelled triceratops")
    assert asked == "Shall I rename “tricerotops” to “triceratops”?"
    teacher.say("yes")
    assert set(teacher.desk.objects()) == {"triceratops"}
