"""Which pictures of a data set are its validation and test parts."""

from collections.abc import Iterator
from contextlib import suppress

from showtell_common.errors import ShowtellError
from showtell_common.media.file import File
from showtell_common.media.lessons.labels.data_set import MAX_MEGABYTES, DataSet
from showtell_common.media.lessons.labels.matching import (
    Located,
    Reference,
    is_held_out,
    outwards,
    place_of,
    words,
)
from showtell_common.media.lessons.tree import Parts, split_path


class HeldOut:
    """A list of pictures counts most, then data.yaml, then the names of files and folders.

    What is given for both training and testing is taught.
    """

    def __init__(self, data_set: DataSet) -> None:
        self._data_set = data_set
        self._listed: dict[File, bool] = {}
        self._places: dict[Parts, bool] = {}
        lists = {each.file.name: is_held_out([each.file.stem]) for each in data_set.ending(".txt")}
        for source, path, held_out in self._declared():
            if path.endswith(".txt"):
                lists[split_path(path)[-1]] = held_out
            else:
                self._add_place(source, path, held_out)
        for source in data_set.ending(".txt"):
            # VOC's trainval.txt is train.txt and val.txt together.
            if (part := lists[source.file.name]) is not None and source.file.stem != "trainval":
                self._add_list(source, part)

    def has(self, picture: Located, about: Reference) -> bool:
        place = place_of(picture.above)
        verdicts = (
            self._listed.get(picture.file),
            *map(self._places.get, outwards(place)),
            is_held_out(words(about.source.file.stem)) if about.is_listed else None,
            is_held_out(place),
        )
        return next((each for each in verdicts if each is not None), False)

    def _declared(self) -> Iterator[tuple[Located, str, bool]]:
        for source in self._data_set.ending(".yaml", ".yml"):
            with suppress(ShowtellError):  # YOLO's reader reports it, if it matters.
                content = source.file.read_yaml()
                for key in ("train", "val", "valid", "test") if "names" in content else ():
                    paths = content.get(key)
                    for path in paths if isinstance(paths, list) else [paths]:
                        if path and isinstance(path, str):
                            yield source, f"{content.get('path', '')}/{path}", key != "train"

    def _add_place(self, source: Located, path: str, held_out: bool) -> None:
        """The path may begin on another computer, or with Roboflow's stray ".."."""
        stated = place_of(tuple(split_path(path)))
        for start in range(len(stated)):
            for outer in outwards(place_of(source.above)):
                if self._data_set.pictures.lie_below(place := (*outer, *stated[start:])):
                    self._places[place] = held_out and self._places.get(place, True)
                    return

    def _add_list(self, source: Located, held_out: bool) -> None:
        above, file = source
        if "ImageSets" in above:
            above = above[: above.index("ImageSets")]
        with self._data_set.reading(file, "as a list of pictures"):
            for line in filter(str.strip, file.read_text(MAX_MEGABYTES).splitlines()):
                about = Reference(Located(above, file), line.strip(), is_listed=True)
                if found := self._data_set.pictures.find(about):
                    picture = found[0].file
                    self._listed[picture] = held_out and self._listed.get(picture, True)
