"""Lessons from a labelled data set. Once it has label files, only what they say is taught."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from showtell_common.errors import ShowtellError
from showtell_common.language.names import clean_name, name_key
from showtell_common.media.file import File
from showtell_common.media.folders import FOOTAGE_SUFFIXES
from showtell_common.media.frame import Frame
from showtell_common.media.lessons.labels import coco, labelme, multiclass, unsupported, voc, yolo
from showtell_common.media.lessons.labels.boxes import Matched, place_boxes
from showtell_common.media.lessons.labels.data_set import Corners, DataSet, Entry
from showtell_common.media.lessons.labels.matching import Fit, Located, is_rendering
from showtell_common.media.lessons.labels.parts import HeldOut
from showtell_common.media.lessons.lesson import NAMED_IN_A_NOTE, LessonFiles, passed_over
from showtell_common.media.lessons.tree import Folder
from showtell_common.media.showings import OnBroken, one_showing, read_pictures
from showtell_proto.sight import MAX_DETECTIONS

FORMATS = (coco, labelme, voc, yolo, multiclass)
"""Of those that label one picture, the first counts."""
UNMATCHED = "the labels fit no picture, or several"
UNSUPPORTED = "that format of labels is not read; export the set as COCO, YOLO or Pascal VOC"

Example = tuple[File, Corners | None]


def labelled_lessons(top: Folder, name: str | None, notes: list[str]) -> list[LessonFiles]:
    """One for each class and part. Empty only if the folder has no label file."""
    data_set = DataSet(top)
    if (formats := _read(data_set)) is None:
        return []
    names = _names(data_set, formats)
    if name is not None:
        _check_name(name, names.values(), data_set)
    matched, held_out = _matched(data_set, formats), HeldOut(data_set)
    classes: dict[tuple[str, bool], list[Example]] = defaultdict(list)
    for (picture, about, label), box in place_boxes(data_set, matched):
        if label.name in names:
            classes[names[label.name], held_out.has(picture, about)].append((picture.file, box))
    if not classes:
        cause = " ".join(_problems(data_set)) or "Its label files hold no label."
        raise ShowtellError(f"No label in {data_set.shown} can be used. {cause}")
    notes += _problems(data_set) + passed_over(_unlabelled(data_set, matched), "no label is known")
    for lost in set(names.values()) - {each for each, _ in classes}:
        classes[lost, False] = []  # Its lesson fails, which fails a command.
    lessons = []
    for (each, is_held_out), examples in sorted(classes.items()):
        source = f"the labels of {each} in {data_set.shown}"
        sample = _sample(distinct := list(dict.fromkeys(examples)))
        if len(sample) < len(distinct) and not is_held_out:
            notes.append(f"Took {len(sample)} of {source}, evenly from all {len(distinct)}.")
        lessons.append(
            LessonFiles(each, source, partial(_frames, sample, source), held_out=is_held_out)
        )
    return lessons


def refuse_labels(loose: Iterable[File]) -> None:
    """For files that would be taught whole. They have no folders to match labels by."""
    if _read(DataSet(Folder("", "", list(loose)))) is not None:
        raise ShowtellError(
            "There are label files among these; teach the folder that holds the whole data set, "
            "or leave them out."
        )


def _read(data_set: DataSet) -> list[list[Entry]] | None:
    """The entries of each format, or None if there is no label file."""
    formats = [list(kind.read(data_set)) for kind in FORMATS]
    data_set.claimed.update(each.about.source.file for entries in formats for each in entries)
    for file in dict.fromkeys(unsupported.find(data_set)):
        data_set.pass_over(file.shown, UNSUPPORTED)
    return formats if any(formats) or data_set.faults or data_set.unused else None


def _names(data_set: DataSet, formats: list[list[Entry]]) -> dict[str, str]:
    """Each spelling of a class, with the first one that means the same object."""
    names, firsts = {}, dict[str, str]()
    labels = (label for entries in formats for each in entries for label in each.labels)
    for spelling in dict.fromkeys(label.name for label in labels):
        try:
            names[spelling] = firsts.setdefault(name_key(spelling), clean_name(spelling))
        except ShowtellError as error:
            data_set.faults.append(f"The class {spelling[:20]!r} cannot be taught. {error}")
    return names


def _check_name(name: str, stated: Iterable[str], data_set: DataSet) -> None:
    """A set's only class may get another name, unless its files say, or may say, otherwise."""
    key = name_key(name)
    is_in_doubt = key in map(name_key, data_set.classes) or data_set.faults or data_set.unused
    if is_in_doubt and key not in map(name_key, stated):
        cause = f'No label of "{name}" in {data_set.shown} can be used.'
        raise ShowtellError(" ".join([cause, *_problems(data_set)]))


def _matched(data_set: DataSet, formats: list[list[Entry]]) -> list[Matched]:
    claims: dict[Located, list[tuple[Fit, int, Entry]]] = defaultdict(list)
    for order, entries in enumerate(formats):
        for entry in entries:
            if found := data_set.pictures.find(entry.about):
                claims[found[0]].append((found[1], order, entry))
            elif entry.labels:
                data_set.pass_over(entry.about.shown, UNMATCHED)
    matched = []
    for picture in filter(claims.__contains__, data_set.pictures.all):
        best = min((fit, order) for fit, order, _ in claims[picture])
        chosen = [entry for fit, order, entry in claims[picture] if (fit, order) == best]
        is_contested = best[0] == Fit.INFERRED and len(set(map(_identity, chosen))) > 1
        for fit, order, entry in claims[picture]:
            is_beaten = (fit, order) != best and (order == best[1] or fit == Fit.INFERRED)
            if entry.labels and (is_contested or is_beaten):
                data_set.pass_over(entry.about.shown, UNMATCHED)
        own = [Matched(picture, each.about, label) for each in chosen for label in each.labels]
        if len({each.label.name for each in own if each.label.corners is None}) > 1:
            data_set.pass_over(picture.file.shown, "it has several classes, and no box for each")
        elif not is_contested:
            matched += own
    return matched


def _identity(entry: Entry) -> object:
    """Two files that give one path with folders mean one picture."""
    path = entry.about.path
    return path if "/" in path or "\\" in path else entry.about


def _problems(data_set: DataSet) -> list[str]:
    faults = list(dict.fromkeys(data_set.faults))
    problems = faults[:NAMED_IN_A_NOTE]
    if more := len(faults) - len(problems):
        problems.append(f"{more} more labels or files cannot be read.")
    for why, what in data_set.unused.items():
        problems += passed_over(what, why)
    return problems


def _unlabelled(data_set: DataSet, matched: list[Matched]) -> list[str]:
    labelled = {each.picture for each in matched}
    footage = data_set.ending(*FOOTAGE_SUFFIXES)
    return [each.file.shown for each in footage if each not in labelled and not is_rendering(each)]


def _sample(examples: list[Example]) -> list[Example]:
    """As many as a lesson takes."""
    count = min(len(examples), MAX_DETECTIONS)
    return [examples[each * len(examples) // count] for each in range(count)]


def _frames(examples: list[Example], source: str, on_broken: OnBroken) -> Iterator[Frame]:
    if not examples:
        raise ShowtellError("No label of this class can be used.")
    yield from one_showing(_boxed(examples, on_broken), source)


def _boxed(examples: list[Example], on_broken: OnBroken) -> Iterator[Frame]:
    for file, own in groupby(examples, lambda example: example[0]):
        for photo in read_pictures([file], on_broken):
            height, width = photo.image.shape[:2]
            for _, box in own:
                if box is None:
                    yield photo
                    continue
                left, right = round(box.left * width), round(box.right * width)
                top, bottom = round(box.top * height), round(box.bottom * height)
                yield replace(photo, box=(left, top, right - left, bottom - top))
