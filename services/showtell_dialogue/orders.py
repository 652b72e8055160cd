"""From what the teacher wants to an edit of the memory, or to the question that comes first."""

import math

from showtell_dialogue.lexicon import Lexicon
from showtell_dialogue.meaning import Meaning, is_overheard
from showtell_dialogue.state import DialogueState, Question
from showtell_proto.commands import AddCategory, Edit, Forget, Label, Rename, Teach, UndoLast
from showtell_proto.talk import Heard, Say

MAX_CATEGORIES = 20


class Orders:
    """For one sentence."""

    def __init__(self, state: DialogueState, lexicon: Lexicon, heard: Heard, now: float) -> None:
        self._state = state
        self._lexicon = lexicon
        self._heard = heard
        self._now = now

    def name(self, meaning: Meaning) -> Say | Edit:
        state, showing, name = self._state, self._heard.showing, meaning.name
        known, belief = self._lexicon.object_like(name), state.belief_about(showing)
        is_guessed = known is not None and known.id == belief.object
        if known and is_guessed:
            name = known.name
        believed = self._lexicon.object_with(belief.object)
        former = believed.name if believed and belief.is_sure and not is_guessed else None
        is_rejected = meaning.is_correction or state.rejected == showing
        # Where there is a former name, each way below asks about it, unless it was rejected.
        may_replace = is_rejected or former is not None
        teach = Teach(
            station=state.station, showing=showing, name=name, if_alike=True, replace=may_replace
        )
        if self._heard.spoken:
            key = "did_you_correct" if former else "did_you_say"
            check = Question("request", showing, teach, "misheard")
            return state.ask(check, self._now, key, name=name, former=former)
        must_ask = former is not None and not is_rejected
        if known and not self._lexicon.object_named(name):
            check = Question(
                "request", showing, teach.model_copy(update={"name": known.name}), instead=teach
            )
            key = "really_replace" if must_ask else "do_you_mean"
            return state.ask(check, self._now, key, name=known.name, former=former)
        if meaning.is_tentative or must_ask:
            key = "really_replace" if former else "really_name"
            return self._ask(teach, key, showing, name=name, former=former)
        return teach

    def respell(self, meaning: Meaning) -> Say | None:
        """Offers to rename the object whose name this spelling mends, if there is one."""
        close = self._lexicon.spelled_like(meaning.name)
        if showing := self._heard.showing:
            close = [each for each in close if each.id == self._state.belief_about(showing).object]
        if not close or self._lexicon.object_named(meaning.name):
            return None
        rename = Rename(object=close[0].id, name=meaning.name, merge=False)
        return self._ask(rename, "really_rename", name=rename.name, former=close[0].name)

    def without_showing(self, meaning: Meaning) -> Say:
        """A thing that has lain there for a while gets a name only after a question."""
        state, percept = self._state, self._state.percept
        if percept.showing or not percept.objects:
            return state.say("offline" if percept.state == "offline" else "nothing")
        unknown = [each.track for each in percept.objects if each.object is None]
        if meaning.intent != "name" or len(unknown) != 1:
            return state.say("nothing_held")
        name = meaning.name
        teach = Teach(
            station=state.station, showing=unknown[0], name=name, if_alike=True, replace=False
        )
        return self._ask(teach, "really_lying", teach.showing, name=name)

    def label(self, meaning: Meaning, question: Question | None) -> Say | Edit:
        showing, also, categories = (
            self._heard.showing,
            meaning.intent == "also",
            meaning.categories,
        )
        guess = question.on_yes if question and question.kind == "guess" else None
        if also and isinstance(guess, Label) and guess.showing == showing:
            categories = list(dict.fromkeys(categories + guess.categories))  # "also" accepts them
        label = Label(
            station=self._state.station,
            showing=showing,
            categories=categories[:MAX_CATEGORIES],
            also=also,
        )
        if not (self._heard.spoken or meaning.is_tentative):
            return label
        check = Question("request", showing, label, "misheard")
        key = "did_you_say_also" if also else "did_you_say"
        return self._state.ask(check, self._now, key, name=" ".join(meaning.categories))

    def add_category(self, meaning: Meaning) -> Say | Edit:
        add = AddCategory(facet=meaning.facet, category=meaning.name)
        if self._heard.spoken or meaning.is_tentative:
            return self._ask(add, "really_add", name=add.category, facet=add.facet)
        return add

    def rename(self, meaning: Meaning) -> Say | Edit:
        name = meaning.name or self._state.percept.name
        if name is None:
            return self._state.say("rename_which")
        known = self._lexicon.object_like(name)
        if known is None:
            return self._state.reply(self._lexicon.not_known(name))
        rename = Rename(object=known.id, name=meaning.new_name)
        is_merge = self._lexicon.object_named(rename.name) not in (None, known)
        if is_merge or self._heard.spoken or meaning.is_tentative or not meaning.name:
            key = "really_merge" if is_merge else "really_rename"
            return self._ask(rename, key, name=rename.name, former=known.name)
        return rename

    def undo(self) -> Say | Edit:
        undo = UndoLast(station=self._state.station)
        return self._ask(undo, "really_undo") if self._heard.spoken else undo

    def forget(self, meaning: Meaning) -> Say:
        name = meaning.name or self._state.percept.name
        if name is None:
            return self._state.say("forget_which")
        if known := self._lexicon.object_like(name):
            return self._ask(Forget(object=known.id), "really_forget", name=known.name)
        return self._state.reply(self._lexicon.not_known(name))

    def forget_all(self) -> Say:
        """Nothing that an open microphone picks up can ask for this, or agree to it."""
        if is_overheard(self._heard):
            return self._state.say("forget_all_overheard")
        if not self._lexicon.objects:
            return self._state.say("no_objects")
        first, *others = (known.id for known in self._lexicon.objects)
        check = Question("request", on_yes=Forget(object=first), and_forget=tuple(others))
        say = self._state.ask(check, self._now, "really_forget_all", count=1 + len(others))
        check.overheard_until = -math.inf
        return say

    def _ask(self, edit: Edit, key: str, showing: str | None = None, **values: object) -> Say:
        return self._state.ask(Question("request", showing, edit), self._now, key, **values)
