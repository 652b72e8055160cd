"""Lessons whose names are those of folders and files."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

from showtell_common.errors import ShowtellError
from showtell_common.media.file import File
from showtell_common.media.lessons import naming
from showtell_common.media.lessons.lesson import LessonFiles, passed_over
from showtell_common.media.lessons.tree import Folder
from showtell_common.media.showings import read_file, read_folder

_PROJECT_PICTURE = re.compile(r"(.+)-!-\d+", re.DOTALL)
_SAMPLES = re.compile(r"(.+)-samples(?: ?\(\d+\)| \d+)?")


def samples_class(name: str) -> str | None:
    """Teachable Machine downloads one class as NAME-samples.zip."""
    samples = _SAMPLES.fullmatch(name)
    return samples[1] if samples else None


def file_lesson(name: str, file: File) -> LessonFiles:
    return LessonFiles(name, file.shown, partial(read_file, file))


def all_showings(name: str, folder: Folder) -> list[LessonFiles]:
    """The loose pictures of each folder are one showing, and so is each video."""
    lessons = [pictures_lesson(name, folder.shown, folder.pictures)] if folder.pictures else []
    lessons += [lesson for inner in folder.subfolders for lesson in all_showings(name, inner)]
    return lessons + [file_lesson(name, video) for video in folder.videos]


def project_lessons(folder: Folder) -> list[LessonFiles]:
    """The classes of a Teachable Machine project, whose pictures are called NAME-!-0.jpg."""
    classes = defaultdict(list)
    for picture in folder.pictures:
        if named := _PROJECT_PICTURE.fullmatch(picture.stem):
            classes[named[1]].append(picture)
    return [
        replace(pictures_lesson(name, f"{name} in {folder.shown}", pictures), may_be_empty=True)
        for name, pictures in classes.items()
    ]


def is_split_up(folder: Folder) -> bool:
    """Whether its folders are a data set's parts. A train beside a car is an object."""
    names = [inner.name for inner in folder.subfolders if inner.has_footage]
    splits = sum(map(naming.is_split, names))
    return splits >= 2 or (splits == len(names) == 1 and not folder.videos)


def named_lessons(folder: Folder, notes: list[str]) -> list[LessonFiles]:
    """Of a folder with one entry for each name, or with such folders for a data set's parts."""
    project = project_lessons(folder)
    lessons = list(project)
    loose = [each.shown for each in folder.pictures if not _PROJECT_PICTURE.fullmatch(each.stem)]
    notes += passed_over(loose, "a picture is taught from a name's folder, or with a name given")
    split_up, nameless = is_split_up(folder), []
    for inner in folder.subfolders:
        if not inner.has_footage:
            notes += passed_over([inner.shown], "it holds no picture or video")
        elif split_up and not naming.is_split(inner.name):
            notes += passed_over([inner.shown], "it is no training, validation or test part")
        elif split_up:
            held_out = naming.is_held_out(inner.name)
            lessons += [replace(each, held_out=held_out) for each in named_lessons(inner, notes)]
        elif found := _lessons_of_entry(inner, notes):
            lessons += found
        else:
            nameless.append(inner.shown)
    for video in folder.videos:
        if _is_name(video.stem, of_file=True):
            lessons.append(file_lesson(video.stem, video))
        else:
            nameless.append(video.shown)
    notes += passed_over(nameless, "that is not an object's name")
    is_one_object = not (project or split_up) and naming.are_sides(
        {lesson.name for lesson in lessons}
    )
    return [] if is_one_object else lessons


def _lessons_of_entry(folder: Folder, notes: list[str]) -> list[LessonFiles]:
    """A folder is a name, unless it is only wrapped around the folders that are."""
    inner_notes: list[str] = []
    is_wrapper = naming.is_container(folder.name) or is_split_up(folder) or project_lessons(folder)
    if is_wrapper and (inner := named_lessons(folder, inner_notes)):
        notes += inner_notes
        return inner
    if not _is_name(folder.name, of_file=False):
        return []
    if naming.is_split(folder.name) and named_lessons(folder, inner_notes):
        raise ShowtellError(
            f"{folder.shown} may be an object or a data set's training part; teach that folder "
            "alone, with a name if it is an object."
        )
    return all_showings(samples_class(folder.name) or folder.name, folder)


def _is_name(name: str, *, of_file: bool) -> bool:
    is_part = naming.is_split(name) and name.casefold() != "train"
    return not (is_part or naming.is_container(name) or naming.is_automatic(name, of_file=of_file))


def pictures_lesson(name: str, shown: str, pictures: list[File]) -> LessonFiles:
    shown = shown or "the pictures"
    return LessonFiles(name, shown, partial(read_folder, pictures, shown))
