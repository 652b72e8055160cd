"""What is said about how many things there are, and about the station's kit."""

from collections.abc import Mapping

from showtell_common.counts import compare
from showtell_dialogue.lexicon import NAMES_LISTED, Lexicon
from showtell_dialogue.state import DialogueState, Question, joined
from showtell_proto.commands import Edit, EndKit, SetKit
from showtell_proto.percepts import MAX_IN_VIEW
from showtell_proto.talk import Say


class Counts:
    def __init__(self, state: DialogueState) -> None:
        self._state = state
        self._told: dict[str, int] | None = None
        """What the kit was last said to lack. None without a kit."""

    def how_many(self, name: str, lexicon: Lexicon) -> Say:
        """Of all things, or of those that the name may mean."""
        state, percept = self._state, self._state.percept
        meant = lexicon.objects_of_kind(name) if name else lexicon.objects
        if name and not meant:
            return state.reply(lexicon.not_known(name))
        if percept.counting == "blind":
            return self._doubts()[0]
        names = {each.name for each in meant}
        counts = {each: n for each, n in percept.counts.items() if each in names}
        unknown = 0 if name else sum(each.object is None for each in percept.objects)
        if name and len(counts) == 1:
            ((only, count),) = counts.items()
            parts = [state.say("counted_one_kind", count=count, name=only)]
        elif total := sum(counts.values()) + unknown:
            parts = [state.say("counted", count=total), *self._listing("there", counts)]
        else:
            parts = [state.say("none_in_view" if name else "nothing", names=lexicon.list_of(meant))]
        if unknown:
            key = "in_view_unknown" if unknown == 1 else "in_view_unknowns"
            parts.append(state.say(key, count=unknown))
        parts += self._listing("uncounted", {e: n for e, n in percept.unsure.items() if e in names})
        lacking = percept.kit.missing if percept.kit else {}
        parts += self._listing("missing", {e: n for e, n in lacking.items() if e in names})
        return joined(*parts, *self._out_of_sight(names), *self._doubts())

    def missing(self, name: str, lexicon: Lexicon) -> Say:
        """What the kit lacks and has too much of, or the number of a thing that is not missing."""
        state, kit = self._state, self._state.percept.kit
        names = {each.name for each in lexicon.objects_of_kind(name)} if name else set()
        if name and not names:
            return state.reply(lexicon.not_known(name))
        if names and (kit is None or not names & kit.missing.keys()):
            is_whole = kit and names & kit.expected.keys() and not self._doubts()
            none = [state.say("none_missing")] if is_whole else []
            return joined(*none, self.how_many(name, lexicon))
        if state.percept.counting == "blind":
            last = self._listing("was_missing", kit.missing if kit else {})
            return joined(*self._doubts(), *last)
        if kit is None:
            return state.say("no_kit")
        parts = self._listing("missing", kit.missing) or [state.say("nothing_missing")]
        parts += self._listing("extra", kit.extra)
        return joined(*parts, *self._out_of_sight(set(kit.expected)), *self._doubts())

    def set_kit(self, must_ask: bool, now: float) -> Say | Edit:
        state = self._state
        order, count = SetKit(station=state.station), sum(state.percept.counts.values())
        if must_ask and count:
            return state.ask(Question("request", on_yes=order), now, "really_set_kit", count=count)
        return order

    def end_kit(self, must_ask: bool, now: float) -> Say | Edit:
        state, order = self._state, EndKit(station=self._state.station)
        if must_ask and state.percept.kit:
            return state.ask(Question("request", on_yes=order), now, "really_end_kit")
        return order

    def list_kit(self) -> Say:
        kit = self._state.percept.kit
        return self._listing("kit", kit.expected)[0] if kit else self._state.say("no_kit")

    def watch_kit(self, name: str, lexicon: Lexicon, now: float) -> Say | Edit:
        """It offers a new kit unless there is one with what the name may mean."""
        state, meant = self._state, lexicon.objects_of_kind(name)
        if name and not meant:
            return state.reply(lexicon.not_known(name))
        if (kit := state.percept.kit) and (not meant or any(e.name in kit.expected for e in meant)):
            return state.say("watching_kit")
        return self.set_kit(True, now) if state.percept.counts else state.say("no_kit")

    def report(self, order: SetKit | EndKit) -> Say:
        """Memory sends the percept with the new kit before it answers."""
        state, percept = self._state, self._state.percept
        if isinstance(order, EndKit):
            return state.say("kit_ended")
        self._told = {}
        parts = [state.say("okay"), self.list_kit(), *self._listing("uncounted", percept.unsure)]
        if unknown := sum(each.object is None for each in percept.objects):
            parts.append(state.say("left_out", count=unknown))
        return joined(*parts, state.say("watching_kit"))

    def announce(self) -> Say | None:
        """Once, when more is missing than before, and when nothing is any more."""
        kit, told = self._state.percept.kit, self._told
        self._told = kit.missing if kit else None
        if kit is None or told is None:
            return None
        if compare(kit.missing, told).missing:
            return self._listing("missing", kit.missing)[0]
        return self._state.say("complete_again") if told and kit.complete else None

    def _doubts(self) -> list[Say]:
        percept = self._state.percept
        key = "offline" if percept.state == "offline" else f"count_{percept.counting}"
        return [] if key == "count_ready" else [self._state.say(key, count=MAX_IN_VIEW)]

    def _out_of_sight(self, names: set[str]) -> list[Say]:
        count = sum(each.name in names for each in self._state.percept.hidden)
        return [self._state.say("out_of_sight", count=count)] if count else []

    def _listing(self, key: str, counts: Mapping[str, int]) -> list[Say]:
        """One sentence, or none if there is nothing to list."""
        say = self._state.say
        listed = [
            say("listed" if count == 1 else "several", name=name, count=count).text
            for name, count in counts.items()
        ]
        if more := listed[NAMES_LISTED:]:
            listed[NAMES_LISTED:] = [say("others", count=len(more)).text]
        return [say(key, names=", ".join(listed))] if listed else []
