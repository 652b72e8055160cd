"""Teaching, recognising and searching from files. A subclass says where the loop runs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from showtell_common.config.stations import StationSettings
from showtell_common.errors import ShowtellError
from showtell_common.footage import stepping
from showtell_common.footage.counting import Paths, without_parts
from showtell_common.footage.gathering import Gathering, footage_of
from showtell_common.footage.pacing import Lingering, Result, at_rate, read_ahead, side_by_side
from showtell_common.footage.photos import with_photo_flags
from showtell_common.footage.stepping import Stepper, Workers, enlarged
from showtell_common.footage.timeline import recognize_views
from showtell_common.imaging.resampling import fitted, resized, size_of
from showtell_common.media.file import File
from showtell_common.media.frame import Frame
from showtell_common.media.lessons.lesson import LessonFiles
from showtell_common.media.showings import read_file
from showtell_proto.base import Image
from showtell_proto.commands import Asker, Judge, ListObjects, TeachFootage
from showtell_proto.knowledge import Change
from showtell_proto.media import Mode, Tracked
from showtell_proto.percepts import FileVerdict
from showtell_proto.sight import MAX_DETECTIONS, MAX_TRACKS, Feedback, Footage, View
from showtell_proto.work import Found

NO_OBJECT = "No object was found in it."
CROWDED = f"shows {MAX_TRACKS} or more things at once, so some may be missed; use a photo."
LONG_LESSON_SECONDS = 120.0
"""A longer video has sides enough for a lesson even if vision is spared most frames. Raise it for
more views, and slower teaching."""
SEARCHED_SIDE, LEAST_SIDE = 1920, 16
"""A larger picture is shrunk to so many pixels, and a narrower one holds nothing."""
WHOLE_SCORE = 0.7
"""From this score on, a found thing is judged as a shown one is, and reported even without a name.
Below it, the odds of a name shrink in step. Raise it for fewer false names, and more misses."""


class NeedsNoLesson(ShowtellError):
    """A class such as Teachable Machine's "Background"."""


class Seen(NamedTuple):
    frame: Frame
    picture: Image
    """The frame, or its rectified left eye. The view's boxes refer to it."""
    view: View


class Search(NamedTuple):
    things: list[Found]
    first: Frame
    timeline: FileVerdict | None
    """None for a picture."""
    problem: str | None
    """Why things may have been left out."""


class FileWatcher(ABC):
    """Boxes and outlines in its footage and answers are in pixels of the user's own pictures."""

    station: StationSettings
    workers: Workers
    at_once: int
    """How many frames the workers are given side by side."""

    @abstractmethod
    def loop(self, mode: Mode) -> Stepper:
        """A new one, which has seen nothing."""

    def lesson(
        self, frames: Iterable[Frame], showing: str, on_dropped: Callable[[str], None]
    ) -> Footage:
        """What someone teaches with. `on_dropped` is told of the photos that are not used."""
        gathering, photos, is_video = Gathering(), 0, False
        for frame, _, view in self.seen(frames, showing, teaching=True):
            is_taken = gathering.add(enlarged(view, frame.scale))
            is_video = not (frame.source or view.header.photo)
            photos += bool(frame.source and is_taken)
            if not (is_video or is_taken):
                on_dropped(f"{frame.source or showing}: {view.hint or NO_OBJECT}")
        if surplus := max(photos - MAX_DETECTIONS, 0):
            on_dropped(
                f"{surplus} of the {photos} pictures of {showing}: A lesson takes "
                f"{MAX_DETECTIONS}, spread evenly. Put them in several folders to teach them all."
            )
        return gathering.footage(is_video)

    def teach(
        self,
        lesson: LessonFiles,
        frames: Iterable[Frame],
        memory: Asker,
        on_dropped: Callable[[str], None],
    ) -> Change:
        """One lesson of a folder, a zip or a project. `frames` are the lesson's."""
        if lesson.may_be_empty and self._shows_nothing(lesson):
            raise NeedsNoLesson("It shows no object, so it needs no lesson.")
        footage = self.lesson(frames, lesson.source, on_dropped)
        return memory.ask(TeachFootage(name=lesson.name, footage=footage)).changes[-1]

    def recognize(
        self,
        frames: Iterable[Frame],
        showing: str,
        memory: Asker,
        on_view: Callable[[Seen], None] = lambda seen: None,
    ) -> FileVerdict:
        return self.verdict(self.seen(frames, showing), memory, on_view)

    def verdict(
        self, all_seen: Iterator[Seen], memory: Asker, on_view: Callable[[Seen], None]
    ) -> FileVerdict:
        def noted(seen: Seen) -> View:
            on_view(seen)
            return enlarged(seen.view, seen.frame.scale)

        if (first := next(all_seen, None)) is None:
            return FileVerdict(state="nothing")
        is_video = not (first.frame.source or first.view.header.photo)
        return recognize_views(map(noted, chain([first], all_seen)), is_video, memory)

    def find(self, photo: Frame, memory: Asker, doubt: float = 1) -> list[Found]:
        """Every taught object in a picture, and what else stands out. The surest come first.

        A faint thing without a name is listed too if its confidence is above `doubt`.
        """
        size = size_of(photo.image)
        if max(size) > SEARCHED_SIDE:
            image = resized(photo.image, fitted(size, SEARCHED_SIDE))
            photo = replace(photo, image=image, scale=photo.scale * max(size) / SEARCHED_SIDE)
        if min(size_of(photo.image)) < LEAST_SIDE:
            return []
        view, found = stepping.view_of(photo, self.loop("search"), self.workers), []
        for track in enlarged(view, photo.scale).tracks:
            if track.detection:
                prior = min(track.score / WHOLE_SCORE, 1)
                judged = memory.ask(Judge(detection=track.detection, prior=prior)).found
                may_be_taught = judged.name or judged.candidates or judged.confidence > doubt
                found += [judged] if may_be_taught or prior == 1 else []
        return sorted(without_parts(found), key=lambda each: -each.confidence)

    def search(
        self, file: File, memory: Asker, on_view: Callable[[Seen], None] = lambda seen: None
    ) -> Search:
        """Lists each thing of a picture or a video once. Only a video's views go to `on_view`."""
        problems: list[str] = []
        frames = read_file(file, lambda damage: problems.append(str(damage)))
        first, *more = islice(frames, 2)
        if not more:
            things = _naming(file.shown, partial(self.find, first, memory))
            return Search(things, first, None, " ".join(problems) or None)
        paths, film = Paths(), Lingering(chain([first], more, frames), self.station.rate)

        def note(seen: Seen) -> None:
            paths.add(seen.picture, seen.view, seen.frame.scale)
            on_view(seen)

        timeline = self.recognize(film, file.shown, memory, note)
        if paths.was_crowded:
            problems.append(f"{file.shown} {CROWDED}")
        objects = {each.name: each.id for each in memory.ask(ListObjects()).objects}
        things = paths.things(timeline.showings, objects, film.end)
        return Search(things, first, timeline, " ".join(problems) or None)

    def seen(
        self, frames: Iterable[Frame], showing: str, teaching: bool = False, thorough: bool = False
    ) -> Iterator[Seen]:
        """Each photo, and each frame that a live station would look at, with its view.

        A video is taken as a steady showing, unless it is a short lesson or `thorough` is set.
        """
        flagged = at_rate(with_photo_flags(frames), self.station.rate)
        if (first := next(flagged, None)) is None:
            return
        flagged, is_video = chain([first], flagged), first[0].source is None
        is_short_lesson = teaching and (first[0].length or 0) <= LONG_LESSON_SECONDS
        steady = is_video and not (thorough or is_short_lesson)
        film = self.loop("film" if is_video else "pictures")

        def of_photo(frame: Frame) -> Seen:
            loop = self.loop("lesson photo" if teaching else "photo")
            view = stepping.view_of(frame, loop, self.workers)
            return Seen(frame, loop.picture, view)

        def of_film(frame: Frame, picture: Image, step: Tracked) -> Seen:
            return Seen(frame, picture, stepping.described(step, self.workers))

        def tasks() -> Iterator[Callable[[], Seen]]:
            feedback = Feedback(station=self.station.name, steady=steady)
            for frame, photo in read_ahead(flagged) if is_video else flagged:
                if photo or frame.box:
                    yield partial(_naming, showing, partial(of_photo, frame))
                else:
                    track = partial(stepping.tracked, frame, film, self.workers, feedback)
                    step = _naming(showing, track)
                    yield partial(of_film, frame, film.picture, step)

        yield from side_by_side(tasks(), self.at_once)

    def _shows_nothing(self, lesson: LessonFiles) -> bool:
        """Judged as in recognising, since teaching takes each photo to hold an object."""
        seen = self.seen(lesson.frames(lambda error: None), lesson.source)
        return not footage_of(each.view for each in seen).shows_object


def _naming(showing: str, work: Callable[[], Result]) -> Result:
    """A fault of the frames is told with the showing's name."""
    try:
        return work()
    except ShowtellError as error:
        if error.reason in ("unavailable", "conflict"):
            raise
        raise ShowtellError(f"{showing}: {error}", error.reason) from error
