"""Decides what each path is, and which of its lessons are taught."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from showtell_common.errors import ShowtellError
from showtell_common.language.names import clean_name, name_key
from showtell_common.media.file import File
from showtell_common.media.folders import FOOTAGE_SUFFIXES, is_hidden
from showtell_common.media.lessons import layouts, naming
from showtell_common.media.lessons.labels import labelled_lessons, refuse_labels
from showtell_common.media.lessons.lesson import LessonFiles, Lessons, passed_over
from showtell_common.media.lessons.tree import (
    ARCHIVE_SUFFIXES,
    Folder,
    from_disk,
    from_zip,
    split_path,
)
from showtell_common.media.pictures import holds_picture

HOW_TO_NAME = "give a --name, or give each object a folder of its own"


@contextmanager
def open_lessons(
    paths: Sequence[Path], name: str | None = None, sent_as: Mapping[Path, str] | None = None
) -> Iterator[Lessons]:
    """The lessons in folders, zips, Teachable Machine projects and labelled data sets.

    With `name`, all that they show is that object, and pictures and videos are taken too. Of a
    data set or project with several classes, `name` picks one.
    `sent_as` gives uploaded files the relative paths that their sender knows.
    It raises before any frame is read. The reason "doubt" means that a name would help.
    """
    name = None if name is None else clean_name(name)
    with ExitStack() as cleanup:
        finder = _Finder(name, cleanup)
        if sent_as is None:
            lessons = finder.in_paths(paths)
        else:
            lessons = finder.in_upload({path: sent_as[path] for path in paths})
        if name is None:
            lessons = _with_objects(lessons, finder.notes)
        yield Lessons([_cleanly_named(lesson) for lesson in lessons], finder.notes)


class _Finder:
    def __init__(self, name: str | None, cleanup: ExitStack) -> None:
        self._name = name
        self._cleanup = cleanup
        self.notes: list[str] = []

    def in_paths(self, paths: Sequence[Path]) -> list[LessonFiles]:
        lessons, loose = [], {}
        for path in paths:
            file = File.at(path)
            if os.path.isdir(path):  # noqa: PTH112 (before 3.14, `is_dir` raises for a long name)
                lessons += self._in_folder(from_disk(path, self.notes))
            elif file.suffix in ARCHIVE_SUFFIXES:
                lessons += self._in_folder(from_zip(file, self._cleanup), maybe_wrapped=True)
            else:
                loose[path] = file
        return self._in_loose_files(loose) + lessons if loose else lessons

    def _in_loose_files(self, files: Mapping[Path, File]) -> list[LessonFiles]:
        """All pictures are one lesson, and each other file is one."""
        regular = {path: file for path, file in files.items() if os.path.isfile(path)}  # noqa: PTH113
        refuse_labels(regular.values())
        if self._name is None:
            path, file = next(iter(files.items()))
            with file.open():  # That it is missing would be the better thing to say.
                raise ShowtellError(f"{path} is no folder or zip; {HOW_TO_NAME}.", "doubt")
        pictures = {path: file for path, file in regular.items() if holds_picture(path)}
        if len(pictures) < 2:
            return [layouts.file_lesson(self._name, file) for file in files.values()]
        return [
            layouts.pictures_lesson(self._name, "the pictures", list(pictures.values())),
            *(
                layouts.file_lesson(self._name, files[path])
                for path in files
                if path not in pictures
            ),
        ]

    def in_upload(self, sent_as: Mapping[Path, str]) -> list[LessonFiles]:
        top, lessons = Folder("", ""), []
        for path, sent in sent_as.items():
            *folders, name = [part for part in split_path(sent) if part != ".."] or ["upload"]
            file = File.at(path, name, sent or name)
            if len(sent_as) > 1 and any(map(is_hidden, (*folders, name))):
                continue
            if file.suffix in ARCHIVE_SUFFIXES and not folders:
                lessons += self._in_folder(from_zip(file, self._cleanup), maybe_wrapped=True)
            else:
                top.add(folders, _with_suffix(file, path))
        if top.has_footage or not lessons:
            return lessons + self._in_folder(top, maybe_wrapped=True)
        refuse_labels(file for _, file in top.walk())
        return lessons

    def _in_folder(self, top: Folder, maybe_wrapped: bool = False) -> list[LessonFiles]:
        shown = top.shown or "The upload"
        self._drop_models_output(top)
        self._open_samples(top)
        if not top.has_footage:
            raise ShowtellError(f"{shown} holds no picture or video.")
        if _is_backup(top) or _is_backup(_unwrapped(top)):
            raise ShowtellError(
                f"{shown} is a backup; use `showtell import`, or Restore in the console."
            )
        notes: list[str] = []
        inner = _unwrapped(top) if maybe_wrapped else top
        lessons = labelled_lessons(top, self._name, notes)
        is_data_set = lessons or layouts.project_lessons(inner) or layouts.is_split_up(inner)
        if not lessons and (is_data_set or self._name is None):
            lessons = _named_lessons(inner, notes)
        is_unclear = inner is not top and inner.pictures and not layouts.samples_class(inner.name)
        if is_unclear and not is_data_set and self._name is None:
            raise ShowtellError(
                f"{shown} is one folder with loose pictures, so it may be one object or several; "
                f"{HOW_TO_NAME}.",
                "doubt",
            )
        if not lessons:
            if self._name is None:
                raise ShowtellError(
                    f"{shown} has no folder or video that is named after an object; {HOW_TO_NAME}.",
                    "doubt",
                )
            return layouts.all_showings(self._name, top)
        if self._name is not None:
            lessons = _one_class(lessons, self._name, shown)
        self.notes += notes
        return _without_held_out(lessons, self.notes)

    def _drop_models_output(self, folder: Folder) -> None:
        for inner in folder.subfolders:
            if naming.is_models_output(inner.name, inner.folders):
                self.notes += passed_over([inner.shown], "it holds a model's guesses")
                del folder.folders[inner.name]
            else:
                self._drop_models_output(inner)

    def _open_samples(self, folder: Folder) -> None:
        """Teachable Machine's zips of one class count as folders. Any other zip may be anything."""
        for inner in folder.subfolders:
            self._open_samples(inner)
        for file in (each for each in folder.files if each.suffix in ARCHIVE_SUFFIXES):
            if not layouts.samples_class(file.stem):
                self.notes += passed_over([file.shown], "a zip is taught only when it is given")
            elif file.stem not in folder.folders:  # Else it has been unpacked beside itself.
                folder.folders[file.stem] = from_zip(file, self._cleanup)


def _with_suffix(file: File, path: Path) -> File:
    """Programs upload footage under any name, so one with no known suffix is judged by content."""
    if file.suffix in FOOTAGE_SUFFIXES:
        return file
    if holds_picture(path):
        return replace(file, name=f"{file.name}.jpg")
    return file if file.suffix else replace(file, name=f"{file.name}.mp4")


def _is_backup(folder: Folder) -> bool:
    """Taught as a folder, it would give objects called "objects" and "masks"."""
    return "masks" in folder.folders and any(file.name == "manifest.json" for file in folder.files)


def _unwrapped(top: Folder) -> Folder:
    """Zipping or dropping a folder puts it around everything."""
    inner = [folder for folder in top.subfolders if folder.has_footage]
    is_wrapped = len(inner) == 1 and not top.pictures and not top.videos
    return inner[0] if is_wrapped else top


def _named_lessons(folder: Folder, notes: list[str]) -> list[LessonFiles]:
    name = layouts.samples_class(folder.name)
    if name and folder.pictures and not folder.folders:
        return layouts.all_showings(name, folder)
    return layouts.named_lessons(folder, notes)


def _one_class(lessons: list[LessonFiles], name: str, shown: str) -> list[LessonFiles]:
    """Teaching several classes under one name would mix them for good."""
    chosen = [lesson for lesson in lessons if name_key(lesson.name) == name_key(name)]
    if not chosen:
        chosen = [lesson for lesson in lessons if not naming.means_no_object(lesson.name)]
        classes = sorted({lesson.name for lesson in chosen})
        if len(classes) != 1:
            raise ShowtellError(
                f'{shown} has no class called "{name}"; give no name, or one of its classes: '
                f"{', '.join(classes[:10])}."
            )
    return [replace(lesson, name=name, may_be_empty=False) for lesson in chosen]


def _without_held_out(lessons: list[LessonFiles], notes: list[str]) -> list[LessonFiles]:
    """Teaching a set's test pictures would spoil every later test on them."""
    trained = {name_key(lesson.name) for lesson in lessons if not lesson.held_out}
    kept = [each for each in lessons if not (each.held_out and name_key(each.name) in trained)]
    if len(kept) < len(lessons):
        notes += passed_over(["the validation and test pictures"], "they are left for testing")
    return kept


def _with_objects(lessons: list[LessonFiles], notes: list[str]) -> list[LessonFiles]:
    empty = [lesson.source for lesson in lessons if naming.means_no_object(lesson.name)]
    notes += passed_over(empty, "a scene with no object needs no lesson")
    if empty and len(empty) == len(lessons):
        raise ShowtellError(f"{empty[0]} is named as a scene with no object.", "doubt")
    return [lesson for lesson in lessons if not naming.means_no_object(lesson.name)]


def _cleanly_named(lesson: LessonFiles) -> LessonFiles:
    try:
        return replace(lesson, name=clean_name(lesson.name))
    except ShowtellError as error:
        raise ShowtellError(f"{lesson.source}: {error}") from None
