"""The sentences that a console gets when it opens."""

from showtell_proto.knowledge import KnownObject, Vocabulary
from showtell_proto.talk import Heard, Say
from showtell_status.conversation import LATE_SECONDS, RecentSentences


def knowing(*names):
    return Vocabulary(
        objects=[KnownObject(id=at, name=n, views=1, categories=[]) for at, n in enumerate(names)]
    )


def exchange(recent, text, reply):
    heard = Heard(sender="t", station="main", text=text, showing=None)
    sentences = [heard, Say(station="main", text=reply, reply_to=heard.id)]
    assert all(map(recent.note, sentences))
    assert not any(map(recent.note, sentences)), "what is sent again is not news"


def texts(recent):
    return [each.text for each in recent.listed()]


def test_a_forgotten_name_goes_in_any_spelling_and_also_when_it_comes_late():
    recent = RecentSentences()
    recent.follow(knowing("T-Rex", "🦕", "cup"), 0)
    exchange(recent, "is that my t rex", "I didn't understand that.")
    exchange(recent, "where is the tea wrecks", "I last saw “T-Rex” a moment ago.")
    exchange(recent, "where is the cup", "I haven't seen “cup” yet.")
    recent.note(Say(station="shed", text="This is “🦕”."))
    recent.follow(knowing("cup"), 1)
    exchange(recent, "yes", "Okay, I have forgotten “T-Rex”.")
    assert texts(recent) == ["where is the cup", "I haven't seen “cup” yet."]


def test_a_name_may_be_said_again_once_it_is_taught_again_or_long_gone():
    recent = RecentSentences()
    for now, names in enumerate([("cup", "pen"), (), ("cup",)]):
        recent.follow(knowing(*names), now)
    exchange(recent, "cup", "Okay.")
    recent.follow(knowing("cup"), 2 + LATE_SECONDS)
    exchange(recent, "pen", "Okay.")
    assert texts(recent) == ["cup", "Okay.", "pen", "Okay."]
