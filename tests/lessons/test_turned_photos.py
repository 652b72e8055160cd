"""Boxes in photos with an EXIF orientation. A box is right if it holds the black patch."""

import io
import json

import numpy as np
import PIL.Image
import pytest
from pillow_heif import from_pillow

from showtell_common.errors import ShowtellError
from tests.lessons.sets import NAMES, as_folder, boxes, coco, labelme, read, voc

UPRIGHT, SIZE = (10, 20, 30, 50), (100, 200)
STORING = {1: None, 2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM"} | {
    5: "TRANSPOSE",
    6: "ROTATE_90",
    7: "TRANSVERSE",
    8: "ROTATE_270",
}
LABEL_STUDIO = {"contributor": "Label Studio"}


def photo(orientation, kind="JPEG", box=UPRIGHT):
    """The file, and its size and box as stored."""
    x, y, width, height = box
    pixels = np.full((*SIZE[::-1], 3), 255, np.uint8)
    pixels[y : y + height, x : x + width] = 0
    picture = PIL.Image.fromarray(pixels)
    if turn := STORING[orientation]:
        picture = picture.transpose(PIL.Image.Transpose[turn])
    left, top, right, bottom = picture.point(lambda value: 255 - value).getbbox()
    exif, content = PIL.Image.Exif(), io.BytesIO()
    exif[0x0112] = orientation
    if kind == "HEIF":
        from_pillow(picture).save(content, exif=exif.tobytes())
    else:
        picture.save(content, kind, exif=exif)
    return content.getvalue(), picture.size, (left, top, right - left, bottom - top)


def labelled(stem, orientation, as_stored, kind="JPEG"):
    content, size, box = photo(orientation, kind)
    labels = voc({"fig": [box]}, size) if as_stored else voc({"fig": [UPRIGHT]}, SIZE)
    return {f"{stem}.jpg": content, f"{stem}.xml": labels}


def assert_right(tmp_path, files, count=1, box=UPRIGHT):
    frames, notes = read(as_folder(tmp_path, files))
    assert (boxes(frames), notes) == ({"fig": [box] * count}, "")
    x, y, width, height = box
    assert all(each.image[y : y + height, x : x + width].mean() < 20 for each in frames["fig"])


@pytest.mark.parametrize("as_stored", [False, True])
@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_the_stated_size_settles_a_quarter_turn(tmp_path, orientation, as_stored):
    assert_right(tmp_path, labelled(1, orientation, as_stored))


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "TIFF", "HEIF"])
def test_upright_boxes_in_other_kinds_of_picture(tmp_path, kind):
    assert_right(tmp_path, labelled(1, 6, False, kind))


@pytest.mark.parametrize("as_stored", [False, True])
@pytest.mark.parametrize("orientation", [2, 3, 4])
def test_another_turn_is_settled_only_by_the_photos_beside_it(tmp_path, orientation, as_stored):
    files = labelled(1, orientation, as_stored)
    with pytest.raises(ShowtellError, match="before or after that turn"):
        read(as_folder(tmp_path, files))
    assert_right(tmp_path, files | labelled(2, 6, as_stored), count=2)
    frames, notes = read(as_folder(tmp_path, labelled(3, 8, not as_stored)))
    assert boxes(frames) == {"fig": [UPRIGHT] * 2}
    assert "1.jpg: the photo has an EXIF tag" in notes


def test_a_box_in_the_middle_needs_no_settling(tmp_path):
    box = (30, 70, 40, 60)
    assert_right(
        tmp_path, {"1.jpg": photo(3, box=box)[0], "1.xml": voc({"fig": [box]}, SIZE)}, box=box
    )


def test_yolos_boxes_are_upright_only_where_the_tool_is_known(tmp_path):
    files = {"1.jpg": photo(6)[0], "1.txt": "0 .25 .225 .3 .25", "classes.txt": "fig"}
    with pytest.raises(ShowtellError, match="before or after that turn"):
        read(as_folder(tmp_path / "unknown", files))
    assert_right(tmp_path / "ultralytics", files | {"data.yaml": NAMES})
    assert_right(tmp_path / "label studio", files | {"notes.json": '{"categories": [{"id": 0}]}'})


@pytest.mark.parametrize("orientation", [3, 6])
def test_label_studio_and_labelme_draw_on_the_upright_photo(tmp_path, orientation):
    content, stored, _ = photo(orientation)
    stretched = np.multiply(UPRIGHT, np.divide(stored, SIZE).tolist() * 2).tolist()
    outline = {"segmentation": [[0, 0]]}
    shape = {"label": "fig", "points": [[10, 20], [40, 70]]}
    for labels in (
        coco(boxes={"fig": [UPRIGHT]}, size=stored, info=LABEL_STUDIO),
        coco(boxes={"fig": [stretched]}, size=stored, info=LABEL_STUDIO, each=outline),
        labelme(shapes=[shape], imageWidth=100, imageHeight=200),
    ):
        assert_right(tmp_path, {"1.jpg": content, "1.json": labels})


def test_a_box_that_fits_only_the_upright_photo_outweighs_the_stated_size(tmp_path):
    low = (10, 140, 30, 50)
    content = json.loads(coco("1.jpg", "2.jpg", boxes={"fig": [UPRIGHT]}))
    content["annotations"][1]["bbox"] = low
    files = {"1.jpg": photo(6)[0], "2.jpg": photo(6, box=low)[0], "a.json": json.dumps(content)}
    assert boxes(read(as_folder(tmp_path, files))[0]) == {"fig": [UPRIGHT, low]}
