"""The doctor's checks. Each one uses the thing as the service that needs it would."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from showtell.runtime.opencv import check_opencv
from showtell.runtime.roles import missing_package
from showtell.runtime.session import running_on
from showtell_common.bus.probe import probe_hub
from showtell_common.config.settings import Settings
from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.security.keys import api_token, hub_key, machine_key
from showtell_common.web import is_loopback, uses_tls

DARK = 12
"""A mean grey level below this is a covered lens."""


class Finding(NamedTuple):
    verdict: Literal["ok", "FAILED", "found", "absent"]
    text: str


def _try(check: Callable[[], str], subject: str = "") -> Finding:
    try:
        return Finding("ok", subject + check())
    except ShowtellError as error:
        return Finding("FAILED", subject + str(error))


def _at_each_station(
    check: Callable[[StationSettings], str], settings: Settings
) -> Iterator[Finding]:
    for station in settings.chosen_stations:
        yield _try(partial(check, station), f"{station.name}: ")


def _devices(listed: Callable[[], list[tuple[int, str]]]) -> list[Finding]:
    """Having none is no fault, since the browser's may be used."""
    try:
        lines = [f"{number}: {name}" for number, name in listed()]
    except ShowtellError as error:
        lines = [f"None. {error}"]
    return [Finding("found", line) for line in lines or ["None on this machine."]]


def _cameras(settings: Settings) -> Iterator[Finding]:
    from showtell_capture.cameras.device import list_cameras

    yield from _devices(list_cameras)
    yield from _at_each_station(_camera, settings)


def _camera(station: StationSettings) -> str:
    from showtell_capture.cameras import check_station
    from showtell_capture.cameras.camera import PATIENCE
    from showtell_capture.cameras.feed import Feed
    from showtell_capture.stereo.calibration import Calibration

    if station.camera == "browser":
        return "It is the browser's, which the console asks for."
    check_station(station)
    if station.calibration:
        Calibration.load(station.calibration)
    with closing(Feed(station)) as feed:
        # A camera's first frames are often black, until its exposure has settled.
        is_black, deadline = False, time.monotonic() + 2 * PATIENCE
        while time.monotonic() < deadline:
            if frame := feed.take(0.2):
                if frame.image.mean() >= DARK:
                    return f"It gives pictures of {frame.image.shape[1]} x {frame.image.shape[0]}."
                is_black = True
            elif feed.problem:
                break
        if is_black:
            raise ShowtellError("Its pictures are black; is the lens covered?")
        raise ShowtellError(feed.problem or "It gives no pictures.")


def _microphone(station: StationSettings) -> str:
    from showtell_speech.audio.devices import Microphone

    if station.microphone == "browser":
        return "It is the browser's, which the console asks for."
    with closing(Microphone(station.microphone)) as microphone:
        time.sleep(1.0)
        peak = np.abs(microphone.take(time.monotonic())).max(initial=0.0)
    if not peak:
        raise ShowtellError("It records pure silence; is it muted, or barred to this program?")
    return f"It records, with a peak of {20 * np.log10(peak):.0f} dB."


def _microphones(settings: Settings) -> Iterator[Finding]:
    if settings.speech.enabled:
        from showtell_speech.audio.devices import list_microphones

        yield from _devices(list_microphones)
        yield from _at_each_station(_microphone, settings)


def _models(settings: Settings) -> Iterator[Finding]:
    def vision() -> str:
        from showtell_vision.vision import Vision

        return f"The networks for {Vision(settings).space.name} load from {settings.models}."

    def speech() -> str:
        from showtell_speech.engines.loading import prepare

        return f"The speech engine {prepare(settings)} loads."

    yield _try(vision)
    if settings.speech.enabled:
        yield _try(speech)


def _keys(settings: Settings) -> Iterator[Finding]:
    is_guest = not (settings.key_folder / "hub.key").exists() and (
        settings.key or settings.key_file
    )

    def usable() -> str:
        if is_guest:
            machine_key(settings)
            return "This machine has a key to a hub elsewhere."
        names = hub_key(settings).machines()
        api_token(settings)
        return f"The hub's keys are in {settings.key_folder}, and let in: {', '.join(names)}."

    yield _try(usable)
    for path in (settings.key_folder, settings.key_file):
        if os.name == "posix" and path and path.exists() and path.stat().st_mode & 0o077:
            yield Finding("FAILED", f"Other users can read {path}; run chmod go= on it.")
    published = settings.console.rpartition(":")[0] if settings.console else settings.host
    # In a container the host is always 0.0.0.0, and only `console` says what is published.
    is_known = settings.console or not settings.pulse_file
    if is_known and not is_loopback(published.strip("[]")) and not uses_tls(settings):
        yield Finding("FAILED", "The console is open to the network, and tls is switched off.")


def _hub(settings: Settings) -> Iterator[Finding]:
    def reach() -> str:
        target = settings
        if "hub" not in settings.model_fields_set:
            if not (running := running_on(settings.data)):
                return "None is named or running; `showtell up` starts its own."
            target = settings.model_copy(update=running.model_dump())
        delay = probe_hub(target.hub, machine_key(target))
        return f"{target.hub} takes this machine's key; a round trip takes {1000 * delay:.1f} ms."

    yield _try(reach)


CHECKS: dict[str, Callable[[Settings], Iterator[Finding]]] = {
    "opencv": lambda _: iter([_try(check_opencv)]),
    "camera": _cameras,
    "microphone": _microphones,
    "models": _models,
    "keys": _keys,
    "hub": _hub,
}


def findings(check: str, settings: Settings) -> Iterator[Finding]:
    try:
        yield from CHECKS[check](settings)
    except ModuleNotFoundError as error:
        yield Finding("absent", missing_package(error))
