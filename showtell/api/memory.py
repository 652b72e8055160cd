"""`showtell.open`: a data folder in this process, or through the system that runs on it."""

import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from showtell.api.failures import explained
from showtell.api.frames import CameraFrame
from showtell.api.holding import Hold
from showtell.api.inputs import Input
from showtell.api.methods import AnyPath, Methods, Skipped, checked_name, path_or_none
from showtell.api.results import Answer, LiveObject, LivePercept
from showtell.api.watching import Watch
from showtell.runtime.pipeline import Watcher
from showtell.runtime.session import Session, settle_features, state_of
from showtell_common.checking import with_warnings
from showtell_common.config.loading import load_settings
from showtell_common.config.settings import Settings
from showtell_common.errors import ShowtellError
from showtell_common.media.bundles import read_together, visible
from showtell_common.media.file import File
from showtell_common.media.frame import Frame
from showtell_common.media.lessons import open_lessons
from showtell_common.media.lessons.labels import refuse_labels
from showtell_proto import commands
from showtell_proto.knowledge import Change, KnownObject, Lesson
from showtell_proto.percepts import Percept
from showtell_proto.work import Found


def open(data: AnyPath | None = None, config: AnyPath | None = None, **settings: Any) -> "Memory":
    """Opens a data folder, which is made if it is new. Without `data`, it is that of the commands.

        with showtell.open("shelf", min_confidence=0.8) as memory:
            memory.teach("cup", *frames)
            (answer,) = memory.recognize(frame)

    `config` is a settings file, and each further keyword is a setting. If `showtell up` runs on
    the folder, all goes through that system, which keeps its own `min_confidence`.
    """
    with explained():
        chosen = load_settings({"data": path_or_none(data), **settings}, path_or_none(config))
        return Memory(chosen)


class Memory(Methods):
    """What `showtell.open` returns. Any thread may use it."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._latest: Percept | None = None
        self._hold: Hold | None = Hold.on(settings, user=self)
        try:
            settle_features(self._session(), settings.features)
            if not self._hold.is_local and "min_confidence" in settings.model_fields_set:
                self._warn_of_other_strictness()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Frees the folder for other programs. Each lesson was saved when it was given."""
        hold, self._hold = self._hold, None
        if hold:
            with explained():
                hold.release(self)

    def watch(
        self, source: int | AnyPath | Iterable[Input | CameraFrame], **equipment: Any
    ) -> Generator[LivePercept]:
        """Yields a percept for each frame of a camera, a video or any iterable of pictures.

            for percept in memory.watch(0):
                if percept.settled and percept.state == "unknown":
                    memory.name(input("What is this? "))

        Each keyword is a station's setting, such as `rotate`, `zone` or `calibration`. `rate` says
        how many frames a second an iterable has. Without it, a list has 10, and an iterator is
        timed by the clock. A `CameraFrame` brings its own time, or depth.
        """
        with explained():
            watch = Watch(self._session, self._settings, equipment)
            return self._noted(watch.of(source))

    def name(
        self,
        name: str,
        percept: Percept | LiveObject | str | None = None,
        *,
        track: str | None = None,
        replace: bool = False,
    ) -> Change:
        """Names what the latest percept of `watch` shows, or the percept that is given.

            memory.name("red cup")
            memory.name("stapler", percept.objects[1])  # or track=percept.objects[1].track

        It goes on learning from the frames that follow, for as long as that object is shown.
        A showing that has another name is refused, unless `replace` corrects that lesson.
        """
        if isinstance(percept, str):
            percept, track = None, percept
        about = self._latest if percept is None else percept
        showing: str | None
        if isinstance(about, LiveObject):
            station, showing = about._station, about.track
        elif isinstance(about, Percept):
            station, showing = about.station, track or about.showing
        else:
            raise ShowtellError("There is no percept from watch to name.", "conflict")
        with explained():
            name = checked_name(name)
            order = commands.Teach(station=station, showing=showing, name=name, replace=replace)
            return self._session().ask(order).changes[-1]

    def objects(self) -> list[KnownObject]:
        return self._session().ask(commands.ListObjects()).objects

    def lessons(self) -> list[Lesson]:
        return self._session().ask(commands.ListLessons()).lessons

    def _session(self) -> Session:
        if self._hold is None:
            raise ShowtellError("This memory is closed; open it again.", "conflict")
        return self._hold.session(self._settings.min_confidence)

    def _warn_of_other_strictness(self) -> None:
        if (own := state_of(self._session()).min_confidence) != self._settings.min_confidence:
            sentence = f"The running system keeps its min_confidence of {own:g}."
            warnings.warn(sentence, stacklevel=4)

    def _noted(self, percepts: Generator[LivePercept]) -> Generator[LivePercept]:
        self._latest = None
        with closing(percepts):
            for self._latest in percepts:
                yield self._latest

    def _watcher(self, calibration: Path | None) -> Watcher:
        return Watcher.of(self._settings, calibration, self._session())

    def _teach(
        self, name: str, files: list[File], calibration: Path | None, skipped: Skipped
    ) -> list[Change]:
        refuse_labels(visible(files))
        watcher, orders = self._watcher(calibration), []
        for source, frames in _showings(files, skipped):
            footage = watcher.lesson(frames, source, skipped.append)
            if not footage.shows_object:  # before any is stored
                cause = footage.hint or f"I don't see anything in {source}."
                raise ShowtellError(cause, "conflict")
            orders.append(commands.TeachFootage(name=name, footage=footage))
        changes = [self._session().ask(order).changes[-1] for order in orders]
        return with_warnings(changes, self._session())

    def _teach_collection(
        self, path: Path, name: str | None, calibration: Path | None, skipped: Skipped
    ) -> list[Change]:
        watcher, changes = self._watcher(calibration), []
        with open_lessons([path], name) as found:
            skipped += found.notes
            for lesson in found.lessons:
                try:
                    frames = lesson.frames(lambda error: skipped.append(str(error)))
                    changes.append(watcher.teach(lesson, frames, self._session(), skipped.append))
                except ShowtellError as error:
                    if error.reason == "unavailable":
                        raise
                    skipped.append(f"{lesson.source}: {error}")
        return with_warnings(changes, self._session())

    def _recognize(
        self, files: list[File], calibration: Path | None, skipped: Skipped
    ) -> list[Answer]:
        watcher = self._watcher(calibration)
        return [
            Answer(**dict(watcher.recognize(frames, source, self._session())), source=source)
            for source, frames in _showings(files, skipped)
        ]

    def _find(self, file: File) -> tuple[list[Found], str | None]:
        search = self._watcher(None).search(file, self._session())
        return search.things, search.problem

    def _rename(self, object_id: int, name: str) -> Change:
        return self._session().ask(commands.Rename(object=object_id, name=name)).changes[-1]

    def _forget(self, object_id: int) -> Change:
        return self._session().ask(commands.Forget(object=object_id)).changes[-1]

    def _undo(self, lesson_id: int | None) -> Change:
        order = commands.UndoLast() if lesson_id is None else commands.Undo(lesson=lesson_id)
        change = self._session().ask(order).changes[-1]
        settle_features(self._session(), None)  # views that come back may lack their vectors
        return change


def _showings(files: list[File], skipped: Skipped) -> Iterator[tuple[str, Iterator[Frame]]]:
    """Each that has a frame, with its name. It raises if none has."""
    broken: list[ShowtellError] = []
    is_empty = True
    for file, frames in read_together(files, broken.append):
        if first := next(frames, None):
            is_empty = False
            yield file.shown if file else "the pictures", chain([first], frames)
    if is_empty:
        raise broken[0] if broken else ShowtellError(f"{files[0].shown} is no picture or video.")
    skipped += map(str, broken)
