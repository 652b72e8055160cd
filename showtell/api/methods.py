"""The methods of `showtell.open()` and of `Client`, which differ only in how they reach memory."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from showtell.api.failures import as_path, explained
from showtell.api.results import Answer, Picture, Results, Scene, Scenes, Thing
from showtell_common.errors import ShowtellError
from showtell_common.footage.inventory import expected_counts
from showtell_common.language.names import clean_name, loose_key, name_key
from showtell_common.media.file import File
from showtell_proto.knowledge import Change, KnownObject, Lesson
from showtell_proto.work import Found

if TYPE_CHECKING:  # the launcher uses `Client`, and should not load OpenCV
    from showtell.api.inputs import Input

AnyPath = str | os.PathLike[str]
Skipped = list[str]
"""A sentence for each file or lesson that was passed over. They become warnings."""


class Methods(ABC):
    """A picture is a path, bytes, a PIL image or a BGR array, and a video a path or bytes."""

    _uploads = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def teach(
        self, name: str, *files: "Input | Iterable[Input]", calibration: AnyPath | None = None
    ) -> list[Change]:
        """One lesson from all pictures, one from each video, and those in each folder or zip.

            memory.teach("red cup", "front.jpg", "back.jpg")
            memory.teach("stapler", *frames)

        With a `calibration`, the pictures are side-by-side stereo. If the object looks the same as
        another, the lesson's `confused_with` names that one, and its `warning` is also issued.
        """
        from showtell.api.inputs import gathered

        name, stereo, skipped = checked_name(name), path_or_none(calibration), Skipped()
        with explained():
            inputs = gathered(files, self._uploads)
            changes = self._teach(name, inputs.files, stereo, skipped) if inputs.files else []
            for path in inputs.collections:
                changes += self._teach_collection(path, name, stereo, skipped)
        return _unless_none(changes, skipped)

    def teach_all(self, folder: AnyPath, calibration: AnyPath | None = None) -> list[Change]:
        """Teaches a folder, zip, project or data set whose own layout gives the names.

        memory.teach_all("photos")  # photos/red cup/1.jpg, photos/stapler.mp4, ...
        """
        stereo, skipped = path_or_none(calibration), Skipped()
        with explained():
            changes = self._teach_collection(as_path(folder), None, stereo, skipped)
        return _unless_none(changes, skipped)

    def recognize(
        self, *files: "Input | Iterable[Input]", calibration: AnyPath | None = None
    ) -> Results[Answer]:
        """One answer for all pictures together, then one for each video and each folder.

        (answer,) = memory.recognize(frame)
        print(answer.state, answer.name, answer.confidence)
        """
        from showtell.api.inputs import gathered
        from showtell_common.media.folders import pictures_in
        from showtell_common.media.pictures import holds_picture

        answers, skipped = Results[Answer](), Skipped()
        with explained():
            for folder, group in gathered(files, self._uploads).groups(pictures_in):
                first, *others = self._recognize(group, path_or_none(calibration), skipped)
                pictures = [file for file in group if holds_picture(file)]
                is_of_one = len(pictures) == 1 and len(others) == len(group) - 1
                # With stereo, boxes refer to the rectified left eye, which is not the picture.
                if is_of_one and not calibration:
                    first.about(Picture.of(pictures[0]))
                if folder:
                    first = first.model_copy(update={"source": str(folder)})
                answers += [first, *others]
        _warn(skipped, stacklevel=3)
        return answers

    def find(
        self,
        *files: "Input | Iterable[Input]",
        expect: Mapping[str, int] | Iterable[str] | None = None,
    ) -> Scenes:
        """Finds and counts the taught objects, in each picture or video by itself.

            (scene,) = memory.find("kit.jpg", expect={"screw": 4, "hex key": 1})
            print(scene.counts, scene.missing, scene.extra)

        A video's things are counted once each. `expect` may also list texts such as "screw=4".
        The list's `to_csv()` gives the counts as text.
        """
        from showtell.api.inputs import gathered
        from showtell_common.media.folders import files_in
        from showtell_common.media.pictures import holds_picture

        scenes = Scenes()
        with explained():
            expected = None if expect is None else expected_counts(_entries(expect), self.objects())
            for _, group in gathered(files, self._uploads).groups(files_in):
                for file in group:
                    found, problem = self._find(file)
                    things = [Thing(**dict(each)) for each in found]
                    scene = Scene.of(file.shown, things, expected, problem)
                    scenes.append(scene.about(Picture.of(file) if holds_picture(file) else None))
        _warn([each.error for each in scenes if each.error], stacklevel=3)
        return scenes

    def rename(self, object_id: int | str, name: str) -> Change:
        """Renames an object, given by its id or name. Another object's name merges the two.

        memory.rename("cup", "red cup")
        """
        with explained():
            return self._rename(self._id_of(object_id), checked_name(name))

    def forget(self, object_id: int | str) -> Change:
        """Erases an object, given by its id or name, with its pictures. It cannot be undone.

        memory.forget("red cup")
        """
        with explained():
            return self._forget(self._id_of(object_id))

    def undo(self, lesson_id: int | None = None) -> Change:
        """Reverses the last action, or erases the lesson that is given.

        memory.undo()
        """
        if not isinstance(lesson_id, Integral | None):
            raise ShowtellError("Give the lesson's id, as `lessons()` lists it, or nothing.")
        with explained():
            return self._undo(None if lesson_id is None else int(lesson_id))

    @abstractmethod
    def objects(self) -> list[KnownObject]:
        """All that was taught.

        names = [known.name for known in memory.objects()]
        """

    @abstractmethod
    def lessons(self) -> list[Lesson]:
        """All lessons, oldest first."""

    @abstractmethod
    def close(self) -> None:
        """Frees the folder or the connection. The end of a `with` block calls it."""

    @abstractmethod
    def _teach(
        self, name: str, files: list[File], calibration: Path | None, skipped: Skipped
    ) -> list[Change]: ...

    @abstractmethod
    def _teach_collection(
        self, path: Path, name: str | None, calibration: Path | None, skipped: Skipped
    ) -> list[Change]: ...

    @abstractmethod
    def _recognize(
        self, files: list[File], calibration: Path | None, skipped: Skipped
    ) -> list[Answer]: ...

    @abstractmethod
    def _find(self, file: File) -> tuple[Sequence[Found], str | None]:
        """Gives the things, and why some may have been left out."""

    @abstractmethod
    def _rename(self, object_id: int, name: str) -> Change: ...

    @abstractmethod
    def _forget(self, object_id: int) -> Change: ...

    @abstractmethod
    def _undo(self, lesson_id: int | None) -> Change: ...

    def _id_of(self, given: object) -> int:
        if isinstance(given, str):
            return object_named(self.objects(), given).id
        if isinstance(given, bool) or not isinstance(given, Integral):
            raise ShowtellError("Give the object's id or its name.")
        return int(given)


def object_named(listed: Sequence[KnownObject], name: str) -> KnownObject:
    for known in listed:
        if name_key(known.name) == name_key(name):
            return known
    alike = [repr(each.name) for each in listed if loose_key(each.name) == loose_key(name)]
    hint = f"did you mean {' or '.join(alike)}?" if alike else "`showtell objects` lists them."
    raise ShowtellError(f"There is no object named {name!r}; {hint}", "missing")


def path_or_none(given: AnyPath | None) -> Path | None:
    return None if given is None else as_path(given)


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise ShowtellError('The name must be text, as in teach("cup", picture).')
    return clean_name(name)


def _entries(expect: object) -> list[str]:
    if isinstance(expect, Mapping):
        return [f"{name}={count}" for name, count in expect.items()]
    is_several = isinstance(expect, Iterable) and not isinstance(expect, str)
    entries = list(cast(Iterable[Any], expect)) if is_several else [expect]
    if not all(isinstance(each, str) for each in entries):
        raise ShowtellError('Give names and counts, as in expect={"screw": 4} or expect=["cup"].')
    return list(map(str, entries))


def _unless_none(changes: list[Change], skipped: Skipped) -> list[Change]:
    if not changes:
        raise ShowtellError(" ".join(["Nothing was taught.", *skipped[-3:]]), "conflict")
    _warn([*skipped, *dict.fromkeys(each.warning for each in changes if each.warning)], 4)
    return changes


def _warn(skipped: Skipped, stacklevel: int) -> None:
    for sentence in skipped:
        warnings.warn(sentence, stacklevel=stacklevel)
