"""Answers to questions about what is known, and where it was seen. None changes the memory."""

from showtell_common.language.twins import any_of
from showtell_dialogue.lexicon import NAMES_LISTED, Lexicon
from showtell_dialogue.meaning import Meaning
from showtell_dialogue.sightings import Departure, Sightings
from showtell_dialogue.state import DialogueState, joined
from showtell_proto.knowledge import KnownObject
from showtell_proto.talk import Say

LATELY_SECONDS = 60.0
"""An object that was seen this recently is mentioned among what is there."""
_UNITS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}


class Answers:
    def __init__(self, state: DialogueState, sightings: Sightings) -> None:
        self._state = state
        self._sightings = sightings
        self._watched: set[int] = set()
        self._departures: dict[int, Departure] = {}

    @property
    def is_watching(self) -> bool:
        return bool(self._watched or self._departures)

    def list_objects(self, lexicon: Lexicon) -> Say:
        names, more = lexicon.list_of(lexicon.objects), len(lexicon.objects) - NAMES_LISTED
        key = "more_objects" if more > 0 else "known_objects" if names else "no_objects"
        return self._state.say(key, names=names, count=more)

    def count(self, lexicon: Lexicon) -> Say:
        count = len(lexicon.objects)
        return self._state.say({0: "no_objects", 1: "count_one"}.get(count, "count"), count=count)

    def scene(self, lexicon: Lexicon, now: float) -> Say:
        state, parts = self._state, self._in_view(lexicon)
        in_view = [each.object for each in state.percept.objects]
        lately = [
            known
            for known in lexicon.objects
            if (seen := self._sightings.find(known.id, now))
            and seen.station == state.station
            and (seen.seconds_ago or 0) < LATELY_SECONDS
            and known.id not in in_view
        ]
        if lately:
            parts.append(state.say("seen_lately", names=lexicon.list_of(lately)))
        return joined(*parts)

    def about(self, meaning: Meaning, lexicon: Lexicon, now: float) -> Say:
        """For the intents `knows`, `show`, `where`, `watch` and `watch_gone`."""
        if not (name := meaning.name or self._state.percept.name):
            return self._state.say("watch_which")
        if known := lexicon.object_asked_for(name):
            return self._about(known, meaning, now)
        offer = self._state.reply(lexicon.not_known(name))
        similar = lexicon.similar_objects(name)
        if len(similar) != 1 or meaning.intent == "knows":
            return offer
        return joined(offer, self._about(similar[0], meaning, now))

    def unwatch(self, name: str, lexicon: Lexicon) -> Say:
        """Ends the watches for what the name may mean, or all of them if there is no name."""
        meant = _meant_by(name, lexicon) if name else lexicon.objects
        watched = self._watched.union(self._departures)
        if not (ended := [each for each in meant if each.id in watched]):
            return self._state.say("unwatch_which" if watched and name else "no_watches")
        for each in ended:
            self._watched.discard(each.id)
            self._departures.pop(each.id, None)
        return self._state.say("unwatched", names=lexicon.list_of(ended))

    def follow(self, now: float) -> None:
        """For each percept, also while nothing can be announced."""
        for departure in self._departures.values():
            departure.follow(now)

    def announce(self, lexicon: Lexicon, now: float) -> Say | None:
        """Once, when an object that was asked for comes into any station's view, or has gone."""
        for known in lexicon.objects if self.is_watching else ():
            if known.id in self._watched and self._sightings.station_of(known.id, now):
                self._watched.remove(known.id)
                return self._where(known, now)
            if (departure := self._departures.get(known.id)) and departure.has_happened(now):
                del self._departures[known.id]
                return self._state.say("gone", name=known.name, station=departure.station)
        return None

    def _in_view(self, lexicon: Lexicon) -> list[Say]:
        state, percept = self._state, self._state.percept
        in_view = [each.object for each in percept.objects]
        shown = [known for known in lexicon.objects if known.id in in_view]
        parts = [state.say("in_view", names=lexicon.list_of(shown))] if shown else []
        unsure = [each.candidates for each in percept.objects if each.candidates]
        for names in dict.fromkeys(tuple(sorted(each)) for each in unsure):
            listed = any_of(names, lexicon.language.phrases.say)
            parts.append(state.say("in_view_unsure", names=listed))
        if unknown := in_view.count(None) - len(unsure):
            key = "in_view_unknown" if unknown == 1 else "in_view_unknowns"
            parts.append(state.say(key, count=unknown))
        return parts or [state.say("offline" if percept.state == "offline" else "nothing")]

    def _about(self, known: KnownObject, meaning: Meaning, now: float) -> Say:
        say, intent = self._state.say, meaning.intent
        is_in_view = self._sightings.station_of(known.id, now) is not None
        if intent in ("knows", "show"):
            return say(intent, name=known.name)
        # Whatever the words for it were, what is there already can only go.
        if intent == "watch_gone" or (intent == "watch" and is_in_view and meaning.is_tentative):
            departure = self._departures[known.id] = Departure(known.id, self._sightings)
            departure.follow(now)
            return say("watching_gone" if departure.station else "watching_later", name=known.name)
        if intent == "watch" and not is_in_view:
            self._watched.add(known.id)
            return say("watching", name=known.name)
        return self._where(known, now)

    def _where(self, known: KnownObject, now: float) -> Say:
        say, seen = self._state.say, self._sightings.find(known.id, now)
        if seen is None:
            return say("not_seen", name=known.name)
        facts = {"name": known.name, "station": seen.station, "side": say(f"side_{seen.side}").text}
        if seen.seconds_ago is None:
            return say("seen_now", **facts)
        counts = ((unit, int(seen.seconds_ago / seconds)) for unit, seconds in _UNITS.items())
        unit, count = next((each for each in counts if each[1] >= 2), ("moment", 0))
        return say("seen_ago", ago=say(unit, count=count).text, **facts)


def _meant_by(name: str, lexicon: Lexicon) -> list[KnownObject]:
    known = lexicon.object_asked_for(name)
    return [known] if known else lexicon.similar_objects(name)
