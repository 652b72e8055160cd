"""How a process is doing and what to do about it, from its heartbeats and those of the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from showtell_common.bus.admission import objection, wanted_space
from showtell_common.bus.identity import RELEASE
from showtell_common.bus.watchdog import STUCK
from showtell_common.timing import SILENCE
from showtell_proto.base import VERSION
from showtell_proto.health import Heartbeat

ServiceState = Literal["ok", "slow", "stuck", "problem", "gone"]

SLOW_STEP = 2.0
FEW_VIEWS = 2.0
"""Per second and station. Below it, a vote over ten views takes more than five seconds."""
CHECK_HUB = "Start the hub, or check the network to it; nothing is heard without it."
ADVICE_ON_PROBLEM = {
    "capture": "The console and `showtell doctor camera` give the cause in full.",
    "vision": "`showtell doctor models` on its machine says why a model cannot be loaded.",
    "speech": "Check the microphone and the speech model with `showtell doctor`.",
}


class Diagnosis(NamedTuple):
    state: ServiceState
    problem: str | None = None
    advice: str | None = None


@dataclass(frozen=True)
class Pulse:
    """A process's heartbeats of the last `STUCK` seconds and one before, with their arrival."""

    history: tuple[tuple[float, Heartbeat], ...]

    @property
    def heard_at(self) -> float:
        return self.history[-1][0]

    @property
    def beat(self) -> Heartbeat:
        return self.history[-1][1]

    def followed_by(self, beat: Heartbeat, now: float) -> "Pulse":
        kept = self.history if now - self.heard_at <= SILENCE else ()
        old = sum(now - heard_at >= STUCK for heard_at, _ in kept)
        return Pulse((*kept[max(0, old - 1) :], (now, beat)))

    def is_gone(self, now: float) -> bool:
        return self.beat.leaving or now - self.heard_at > SILENCE

    def has_done_nothing(self) -> bool:
        return self.heard_at - self.history[0][0] >= STUCK and not self.rise("done")

    def rise(self, count: str, until: float | None = None) -> int:
        beats = [beat for heard_at, beat in self.history if until is None or heard_at <= until]
        return beats[-1].counts.get(count, 0) - beats[0].counts.get(count, 0) if beats else 0


def diagnose(pulse: Pulse, everyone: Sequence[Pulse], now: float) -> Diagnosis:
    alive = [each for each in everyone if not each.is_gone(now)]
    if pulse.is_gone(now):
        return _gone(pulse.beat, hub_answers=bool(_of("hub", alive)))
    return _refused(pulse.beat, alive) or _held_up(pulse, alive) or _working(pulse.beat, alive)


def advice_on_absent(service: str) -> str:
    """For one that was never heard. A worker loads its models before it joins."""
    if service == "vision":
        return "Check that it has its models with `showtell doctor models`, and that it is started."
    return f"Start it: `showtell run {service}`."


def _gone(beat: Heartbeat, hub_answers: bool) -> Diagnosis:
    removal = ""
    if beat.service == "capture" and beat.station:
        removal = f" If it is gone for good, run `showtell remove-station {beat.station}`."
    if beat.leaving:
        return Diagnosis("gone", "It was stopped.", f"Start it again.{removal}")
    advice = f"It is dead, frozen or cut off: check {beat.host} and its network, and restart it."
    advice = advice + removal if hub_answers else CHECK_HUB
    return Diagnosis("gone", "Its heartbeat has stopped.", advice)


def _refused(beat: Heartbeat, alive: list[Pulse]) -> Diagnosis | None:
    if reason := objection(beat, wanted_space(each.beat for each in alive)):
        return Diagnosis("problem", f"It is refused. {reason}", _advice_on_refused(beat))
    if beat.standing_by:
        other = "give it a station name of its own" if beat.station else "stop the other one"
        restart = " and restart this one" if beat.service == "memory" else ""
        return Diagnosis("problem", beat.problem, f"Stop it, or {other}{restart}.")
    return None


def _advice_on_refused(beat: Heartbeat) -> str:
    if beat.version < VERSION:
        return f"Upgrade showtell on {beat.host} to {RELEASE}, and start it again."
    if beat.version > VERSION:
        return f"Upgrade showtell on the other machines to the version on {beat.host}."
    return (
        "Run the same version of showtell on every machine; "
        "its log says if it could not load a model."
    )


def _held_up(pulse: Pulse, alive: list[Pulse]) -> Diagnosis | None:
    beat = pulse.beat
    if beat.busy_for >= STUCK:
        problem = f"It has been at one step for {beat.busy_for:.0f} s."
        return Diagnosis("stuck", problem, "Unless it is loading a model, restart it.")
    if beat.problem:
        usual = ADVICE_ON_PROBLEM.get(beat.service, "Remove the cause; its log has the details.")
        return Diagnosis("problem", beat.problem, beat.advice or usual)
    if pulse.has_done_nothing() and pulse.rise("errors") > 1:
        return Diagnosis("stuck", "All its work ends in errors.", "Read its log, and restart it.")
    if pulse.has_done_nothing() and beat.service == "vision":
        # Workers take turns, and the heartbeat that counts a piece may come some seconds later.
        until, hubs = pulse.heard_at - SILENCE, _of("hub", alive)
        offered = sum(hub.rise(count, until) for hub in hubs for count in ("done", "dropped"))
        if offered >= 3 * len(_of("vision", alive)):
            return Diagnosis("stuck", "There is work, and it does none.", "Restart it.")
    return None


def _working(beat: Heartbeat, alive: list[Pulse]) -> Diagnosis:
    # Turning one sentence into text takes seconds on any machine.
    step = 0.0 if beat.service == "speech" else max(beat.busy_for, beat.latency or 0.0)
    lighten = f"Take load off {beat.host}, or move it to a faster machine."
    if step >= SLOW_STEP:
        return Diagnosis("slow", f"One step takes it {step:.0f} s.", lighten)
    if beat.service == "vision" and beat.rate and beat.uptime > STUCK:
        captures = [each for each in _of("capture", alive) if each.beat.rate]
        if views := [each.beat.rate for each in captures if _is_held_back(each)]:
            problem = f"A station gets only {min(views):.1f} views a second."
            # A station has one job at a time, so it gains nothing from a second worker.
            is_shared = len(captures) > len(_of("vision", alive))
            advice = "Add vision workers, on a machine with idle cores."
            return Diagnosis("slow", problem, advice if is_shared else lighten)
    return Diagnosis("ok")


def _is_held_back(capture: Pulse) -> bool:
    """Whether it makes few views, because most of its frames come while it waits for vision."""
    return capture.beat.rate < FEW_VIEWS and capture.rise("dropped") > capture.rise("done")


def _of(service: str, pulses: list[Pulse]) -> list[Pulse]:
    return [each for each in pulses if each.beat.service == service]
