"""Someone who shows things and talks to a conversation that has a real memory behind it."""

from showtell_dialogue.conversation import Conversation
from showtell_dialogue.language import Language
from showtell_dialogue.lexicon import Lexicon
from showtell_proto.knowledge import Vocabulary
from showtell_proto.talk import Heard, Say
from tests.memory.made_up import figure_of

LANGUAGE = Language()
FACETS = {"colour": ["red", "green", "blue", "yellow", "orange"], "shape": ["car", "cup", "box"]}


class Teacher:
    def __init__(self, desk):
        self.desk = desk
        self.conversation = Conversation("main", Lexicon(LANGUAGE))
        self.side = 0
        self.edits = []

    def show(self, thing, seconds=1.0):
        """What the system said unasked meanwhile."""
        said = []
        for _ in range(round(seconds * 10)):
            self.side += 1
            self.desk.send(figure_of(thing, self.side) if thing else None)
            said.append(self.conversation.perceive(self.desk.percept(), self.desk.now))
        return [say.text for say in said if say]

    def say(self, text, **how):
        """Types a sentence, and returns the reply."""
        vocabulary = Vocabulary(objects=list(self.desk.objects().values()), facets=FACETS)
        self.conversation.learn_words(Lexicon(LANGUAGE, vocabulary))
        how = {"showing": self.desk.percept().showing} | how
        heard = Heard(sender="t", station="main", text=text, **how)
        step = self.conversation.hear(heard, self.desk.now)
        if not isinstance(step, Say):
            self.edits.append(step)
            outcome = self.desk.do(step)
            self.conversation.perceive(self.desk.percept(), self.desk.now)
            step = self.conversation.report(step, outcome, self.desk.now)
        return step.text

    def speak(self, text, **how):
        return self.say(text, spoken=True, **how)

    def teach(self, thing):
        self.show(thing)
        assert self.say(f"this is a {thing}") == f"Okay, this is “{thing}”."
        self.show(None, 5)
