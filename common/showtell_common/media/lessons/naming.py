"""Which names of files and folders a person chose for an object, and which say something else."""

import re
from collections.abc import Collection

_TRAINING = r"train(?:ing)?|teach|trainval"
_HELD_OUT = r"val(?:id(?:ation)?)?|test(?:ing)?|eval(?:uation)?|dev"
_SPLIT = re.compile(
    rf"(?:seg )?(?:(?:{_TRAINING})|(?P<held_out>{_HELD_OUT}))"
    r"(?: ?(?:set|data|images?|dir|split))?(?: ?\d+)?"
)
_COPY = r"(?: copy)?(?: ?\(\d+\))?(?: copy)?"
_CONTAINER = re.compile(
    r"(?:data(?: ?sets?)?|(?:jpeg)?images|imgs?|photos|pictures|pics|videos|clips|frames"
    r"|labels|annotations|classes|raw|export|archive|downloads|desktop|camera roll|screenshots"
    rf"|(?:new|untitled) folder(?: \d+)?){_COPY}"
)
_NUMBERED = re.compile(  # IMG_0001, take 2, video
    r"(?:img e?|image|photo|picture|pic|video|vid|movie|clip|take|showing|session|recording"
    rf"|capture|untitled|output|dsc[fn]?|mvi|mov|pxl|dji|gopr|win)[ \d]*{_COPY}"
)
_DATED = re.compile(
    r"(?<!\d)20[0-3]\d ?[01]\d ?[0-3]\d|(?<!\d)\d\d? \d\d? 20[0-3]\d(?!\d)|^20[1-3]\d(?: [01]\d)?$"
    r"|^movie on |[0-9a-f]{8}(?: [0-9a-f]{4}){3} [0-9a-f]{12}"
    r"|^(?:january|february|march|april|may|june|july|august|september|october|november|december)"
    r"(?: 20\d\d)?$"
)
_CAMERA_FOLDER = re.compile(r"DCIM|AVCHD|PRIVATE|[1-9]\d\d[A-Z_][A-Z0-9_]{4}")  # 100APPLE
_CAMERA_FILE = re.compile(r"[A-Z_]{0,2}0\d{3,}|[A-Z_][A-Z0-9_]{3}\d{4}|\d{1,2}|\d{8,}")  # GX010001
_SIDE = re.compile(
    r"(?:from )?(?:(?:front|back|rear|left|right|top|bottom|above|below|side) ?)+(?:view ?)?\d*"
)
_NO_OBJECT = re.compile(r"background|nothing|empty|none|no ?object|negatives?|unlabell?ed|ignore")


def is_models_output(name: str, inside: Collection[str]) -> bool:
    """Whether a folder holds what Ultralytics wrote while it trained or predicted."""
    if name == "runs":
        return not {"detect", "segment", "pose", "obb", "classify", "train"}.isdisjoint(inside)
    return re.fullmatch(r"predict-?\d*", name) is not None and "labels" in inside


def is_split(name: str) -> bool:
    return _SPLIT.fullmatch(_plain(name)) is not None


def is_held_out(name: str) -> bool:
    """Whether it is the name of a data set's validation or test part."""
    split = _SPLIT.fullmatch(_plain(name))
    return bool(split and split["held_out"])


def is_container(name: str) -> bool:
    """Whether it only says that files are inside, as "images" does."""
    return _CONTAINER.fullmatch(_plain(name)) is not None


def is_automatic(name: str, *, of_file: bool) -> bool:
    """Whether a camera, a program or a count gave the name. A folder called 3001 may be a part."""
    plain = _plain(name)
    if not of_file and plain in ("clip", "picture"):  # These are things too.
        return False
    by_camera = _CAMERA_FILE if of_file else _CAMERA_FOLDER
    return bool(by_camera.fullmatch(name) or _NUMBERED.fullmatch(plain) or _DATED.search(plain))


def are_sides(names: Collection[str]) -> bool:
    """Whether they all tell views of one object apart. Beside a car, a top is an object."""
    return len(names) > 1 and all(_SIDE.fullmatch(_plain(name)) for name in names)


def means_no_object(name: str) -> bool:
    """Classifiers need a class for the empty scene. Here an empty scene is `nothing` anyway."""
    return _NO_OBJECT.fullmatch(_plain(name)) is not None


def _plain(name: str) -> str:
    return re.sub(r"[\s_.-]+", " ", name.casefold()).strip()
