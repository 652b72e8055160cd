"""The conversation at one station: a state machine that knows no sockets and no clock."""

from showtell_dialogue.answers.counts import Counts
from showtell_dialogue.answers.objects import Answers
from showtell_dialogue.lexicon import Lexicon
from showtell_dialogue.meaning import Meaning, is_overheard, meaning_of
from showtell_dialogue.offers import Offers
from showtell_dialogue.orders import Orders
from showtell_dialogue.reports import report_done, report_refused
from showtell_dialogue.sightings import Sightings
from showtell_dialogue.state import SPOKEN_YES_SECONDS, DialogueState, Question, joined
from showtell_dialogue.twins import TwinWarnings
from showtell_proto.commands import Confirm, Edit, EndKit, Forget, SetKit, Teach
from showtell_proto.outcomes import Changes, Outcome, Refusal
from showtell_proto.percepts import Percept
from showtell_proto.talk import Heard, Say

REPEATS = 2
"""How often an open microphone is asked again for a yes or a no."""


class Conversation:
    def __init__(self, station: str, lexicon: Lexicon, sightings: Sightings | None = None) -> None:
        self.lexicon = lexicon
        self._sightings = sightings or Sightings()
        self._state = DialogueState(station, lexicon.language)
        self._offers = Offers(self._state)
        self._twins = TwinWarnings(self._state)
        self._answers = Answers(self._state, self._sightings)
        self._counts = Counts(self._state)
        self._forgetting: list[int] = []
        """What is left of "forget everything", beginning with the object that memory is at."""

    def perceive(self, percept: Percept, now: float) -> Say | None:
        """What it says unasked: of a showing, a lesson's twins, a watched object and the kit."""
        state = self._state
        self._sightings.note(percept, now)
        state.perceive(percept, now)
        self._answers.follow(now)
        self._twins.follow(now)
        is_checking = state.question is not None and state.question.kind == "request"
        say = None if is_checking else self._answers.announce(self.lexicon, now)
        if not (say or is_checking):
            news = self._counts.announce()
            say = None if self._offers.is_quiet else news
        if not say and self._offers.may_speak(now):
            say = self._twins.due(self.lexicon, now)
        say = say or self._offers.perceive(self.lexicon, now)
        return state.note(say, now) if say else state.update_buttons()

    def wait_for_teacher(self, now: float) -> None:
        self._offers.teacher_spoke = now

    def hear(self, heard: Heard, now: float) -> Say | Edit:
        """Something to say, or an edit whose outcome goes to `report`."""
        if is_overheard(heard) and self._state.is_echo(heard.text, now - heard.delay):
            return self._state.keep_silent()
        step = self._step(heard, now)
        return self._state.note(step, now) if isinstance(step, Say) else step

    def report(self, order: Edit, outcome: Outcome, now: float) -> Say | Edit:
        """That something was learned or forgotten is only said here, when memory has answered."""
        state, refusal = self._state, outcome if isinstance(outcome, Refusal) else None
        if self._forgetting and order == Forget(object=self._forgetting[0]):
            if refusal is None or refusal.reason == "missing":
                del self._forgetting[0]
                if self._forgetting:
                    return Forget(object=self._forgetting[0])
                return state.note(state.say("forgotten_all"), now)
            self._forgetting.clear()
        if refusal:
            return state.note(report_refused(order, refusal, state, self.lexicon, now), now)
        assert isinstance(outcome, Changes)
        if isinstance(order, SetKit | EndKit):
            return state.note(self._counts.report(order), now)
        state.rejected = None
        done = report_done(order, outcome.changes, state, self.lexicon)
        if isinstance(order, Teach | Confirm):
            may_wait = not self._offers.is_quiet
            if warning := self._twins.in_reply(outcome.changes[-1], self.lexicon, may_wait):
                done = joined(done, warning)
        return state.note(done, now)

    def _step(self, heard: Heard, now: float) -> Say | Edit:
        state = self._state
        had_question = state.question is not None
        spoken_at = now - heard.delay
        state.open_question(now)
        question = state.ended_question(spoken_at) if heard.delay else None
        if question is None or question.is_outlived_by(heard.showing):
            question = state.open_question(now, heard.showing)
        is_early = heard.early and question is state.question
        is_early |= question is not None and spoken_at < question.asked
        if question and heard.showing is None:  # the object was put down to answer
            heard = heard.model_copy(update={"showing": question.showing})
        is_in_time = question is not None and (
            not is_overheard(heard) or spoken_at < question.overheard_until
        )
        name_wanted = question is not None and is_in_time and question.takes_name_for(heard.showing)
        meaning = meaning_of(heard, self.lexicon, name_wanted)
        is_checking = question is not None and question.kind == "request"
        if is_checking and meaning.is_tentative and is_overheard(heard):
            return self._not_understood(question, heard, now)
        match meaning.intent:
            case "yes" | "no" if is_early:
                return state.keep_silent()
            case "yes" | "no" if question is None:
                return self._unasked(meaning.intent == "yes", had_question, heard, now)
            case "yes" if question:
                return self._yes(question, heard, is_in_time)
            case "no" if question:
                return self._no(question, now)
            case "thanks" | "remark" if not (question and question.takes_yes_or_no):
                return state.say("okay" if meaning.intent == "thanks" else "remark")
            case "cancel" if question is None and is_overheard(heard):
                return state.keep_silent()
            case "thanks" | "remark" | "other":
                return self._not_understood(question, heard, now)
        state.close_question()
        return self._obey(meaning, question, heard, now)

    def _obey(
        self, meaning: Meaning, question: Question | None, heard: Heard, now: float
    ) -> Say | Edit:
        state, lexicon, offers = self._state, self.lexicon, self._offers
        orders = Orders(state, lexicon, heard, now)
        match intent := meaning.intent:
            case "invite" if heard.showing is None:
                return state.say("help")
            case "name" if meaning.is_spelling and (rename := orders.respell(meaning)):
                return rename
            case "name" | "label" | "also" | "no_name" if heard.showing is None:
                return orders.without_showing(meaning)
            case "name" | "label" | "also":
                offers.spoken_for = heard.showing
                return orders.name(meaning) if intent == "name" else orders.label(meaning, question)
            case "no_name" | "invite":
                offers.spoken_for = heard.showing
                return state.ask(Question("name", heard.showing), now, intent)
            case "add_category":
                return orders.add_category(meaning)
            case "rename":
                return orders.rename(meaning)
            case "undo":
                return orders.undo()
            case "forget" | "forget_shown":
                return orders.forget(meaning)
            case "forget_all":
                return orders.forget_all()
            case "what" if state.percept.showing is None and state.percept.objects:
                return self._answers.scene(lexicon, now)
            case "what":
                return offers.offer(lexicon, now)
            case "certainty" | "explain":
                return offers.justify(intent == "explain", lexicon, now)
            case "category":
                return offers.categorize(meaning.facet, lexicon, now)
            case "quiet" | "speak":
                offers.is_quiet = intent == "quiet"
                return state.say("quiet" if offers.is_quiet else "okay")
            case "list":
                return self._answers.list_objects(lexicon)
            case "count":
                return self._answers.count(lexicon)
            case "count_in_view":
                return self._counts.how_many(meaning.name, lexicon)
            case "missing":
                return self._counts.missing(meaning.name, lexicon)
            case "set_kit":
                return self._counts.set_kit(meaning.is_tentative or is_overheard(heard), now)
            case "end_kit":
                return self._counts.end_kit(meaning.is_tentative or is_overheard(heard), now)
            case "watch_kit":
                return self._counts.watch_kit(meaning.name, lexicon, now)
            case "list_kit":
                return self._counts.list_kit()
            case "unwatch" if state.percept.kit and not (meaning.name or self._answers.is_watching):
                return self._counts.end_kit(True, now)
            case "scene":
                return self._answers.scene(lexicon, now)
            case "knows" | "show" | "where" | "watch" | "watch_gone":
                return self._answers.about(meaning, lexicon, now)
            case "unwatch":
                return self._answers.unwatch(meaning.name, lexicon)
            case "help" | "no_such_category":
                return state.say(intent, name=meaning.name)
        return state.say("okay")

    def _yes(self, question: Question, heard: Heard, is_in_time: bool) -> Say | Edit:
        state = self._state
        if is_overheard(heard) and not question.takes_yes_or_no:
            return state.keep_silent()
        if question.on_yes is None:
            return state.say("what_then")
        state.close_question()
        if not is_in_time:
            return state.say("too_late")
        if question.and_forget and isinstance(question.on_yes, Forget):
            self._forgetting = [question.on_yes.object, *question.and_forget]
        return question.on_yes

    def _no(self, question: Question, now: float) -> Say:
        state = self._state
        if question.on_yes is None:
            return state.say("what_then")
        state.close_question()
        if teach := question.instead:
            check = Question("request", question.showing, teach)
            return state.ask(check, now, "really_name", name=teach.name)
        if question.kind != "request":
            state.rejected = question.showing
        if question.on_no:
            return state.ask(Question("name", question.showing), now, question.on_no)
        return state.say("okay")

    def _unasked(self, yes: bool, has_lapsed: bool, heard: Heard, now: float) -> Say:
        """A yes or a no while no question is open."""
        state, percept = self._state, self._state.percept
        if not yes and percept.lesson is not None:
            state.rejected = percept.showing
            return state.say("wrong_lesson")
        if is_overheard(heard) and not has_lapsed:
            return state.keep_silent()
        if not yes and percept.object is not None and percept.showing == self._offers.spoken_for:
            state.rejected = percept.showing
            return state.ask(Question("name", percept.showing), now, "what_then")
        return state.say("no_question")

    def _not_understood(self, question: Question | None, heard: Heard, now: float) -> Say:
        state = self._state
        if question and question.kind == "guess" and is_overheard(heard):
            # People are talking, and the next yes may be theirs.
            question.overheard_until = min(question.overheard_until, now - heard.delay)
        question = state.question  # one that has ended is not asked again
        if not is_overheard(heard):
            is_yes_or_no = question and question.takes_yes_or_no
            return state.ask_again() if is_yes_or_no else state.say("not_understood")
        is_open = question is not None and now < question.overheard_until
        if question and is_open and question.kind == "request" and question.repeats < REPEATS:
            question.repeats += 1
            question.overheard_until = now + SPOKEN_YES_SECONDS
            return state.ask_again()
        return state.keep_silent()
