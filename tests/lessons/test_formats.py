"""What each format of labels says, and what happens when it cannot be read."""

import json

import numpy as np
import pytest

from showtell_common.errors import ShowtellError
from showtell_proto.sight import MAX_DETECTIONS
from tests.lessons.sets import (
    BOXES,
    NAMES,
    YOLO,
    as_folder,
    boxes,
    coco,
    each_form,
    greys,
    labelme,
    read,
    voc,
    write,
)

MASK = {"iscrowd": 1, "segmentation": {"counts": [5, 9], "size": [100, 200]}}
PREDICTIONS = json.dumps([{"image_id": 1, "category_id": 0, "bbox": [1, 2, 30, 40], "score": 0.9}])
SETS = {
    "yolo": {"data.yaml": NAMES, "train/images/1.jpg": 90, "train/labels/1.txt": YOLO},
    "yolo, names by number": {"config/set.yml": "names:\n  0: fig\n  1: no"}
    | {"images/train/1.jpg": 90, "labels/train/1.txt": YOLO},
    "yolo from windows, with confidences": {"classes.txt": "\ufefffig\r\nno\r\n", "1.png": 90}
    | {"1.txt": YOLO.replace("\n", " .9\r\n")},
    "yolo outlines": {"obj.names": "fig\nno", "obj/1.jpg": 90}
    | {"obj/1.txt": "0 .1 .1 .3 .1 .2 .6\n1 .5 .2 .9 .2 .9 .8 .5 .8"},
    "yolo poses": {"data.yaml": f"{NAMES}kpt_shape: [1, 2]", "images/1.jpg": 90}
    | {"labels/1.txt": YOLO.replace("\n", " .9 .9\n")},
    **{
        f"label studio's poses: {points}": {"classes.txt": "fig\nno", "images/1.jpg": 90}
        | {"labels/1.txt": YOLO.replace("\n", f" {points}\n")}
        for points in (".2 .3 2", ".2 .3 2 0.0 0.0 0", "0.0 0.0 0 0.0 0.0 0")
    },
    "label studio's own ids": {"classes.txt": "no\nfig", "images/1.jpg": 90, "labels/1.txt": YOLO}
    | {"notes.json": '{"categories": [{"id": 1, "name": "no"}, {"id": 0, "name": "fig"}]}'},
    "yolo beside other files": {"data.yaml": NAMES, "1.jpg": 90, "1.txt": YOLO}
    | {
        "deploy.yaml": "a: 1\n---\nnames: [x]",
        "README.txt": "Two things",
        "a.json": "{",
        "a.xml": "<",
    },
    "coco": {"train/_annotations.coco.json": coco(), "train/1.jpg": 90},
    "coco masks": {"a.json": coco(each=MASK), "1.jpg": 90},
    "coco beside predictions": {"a.json": coco(), "1.jpg": 90, "predictions.json": PREDICTIONS},
    "voc": {"Annotations/1.xml": voc(), "JPEGImages/1.jpg": 90},
    "voc with no size and a stale name": {"1.JPG": 90}
    | {"1.xml": voc(size=(0, 0), more="<filename>old.jpg</filename>")},
    "labelme": {"1.json": labelme(), "1.jpg": 90},
    "labelme apart": {"out/1.json": labelme("..\\shots\\1.jpg"), "shots/1.jpg": 90},
    "labelme renamed": {"2.json": labelme(), "2.jpg": 90},
    "two formats": {"1.jpg": 90, "1.xml": voc(), "1.txt": YOLO, "classes.txt": "fig\nno"},
}


@each_form
@pytest.mark.parametrize("kind", SETS)
def test_each_class_is_taught_from_its_boxes(tmp_path, form, kind):
    frames, notes = read(form(tmp_path, SETS[kind]))
    assert (boxes(frames), greys(frames)["fig"], notes) == (BOXES, [90], "")


def test_a_box_shrinks_with_its_picture(tmp_path):
    write(tmp_path, {"1.xml": voc(), "1.jpg": 90}, size=(4000, 2000))
    (frame,) = read({"paths": [tmp_path]})[0]["fig"]
    assert frame.scale > 1
    assert np.multiply(frame.box, frame.scale) == pytest.approx((400, 200, 800, 1000), abs=2)


def test_labelmes_shapes(tmp_path):
    shapes = [
        {"label": "coin", "shape_type": "circle", "points": [[50, 50], [62, 66]]},
        {
            "label": "pen",
            "shape_type": "polygon",
            "points": [[9, 9], [20, 9], [9, 20]],
            "group_id": 0,
        },
        {
            "label": "pen",
            "shape_type": "polygon",
            "points": [[60, 9], [70, 9], [70, 30]],
            "group_id": 0,
        },
        {"label": "tip", "shape_type": "point", "points": [[9, 9]]},
    ]
    files = {"1.json": labelme(shapes=shapes), "1.jpg": 9, "2.jpg": 9}
    files["2.json"] = labelme("2.jpg", [], flags={"cup": True, "pen": False})
    frames, notes = read(as_folder(tmp_path, files))
    assert boxes(frames) == {"coin": [(30, 30, 40, 40)], "pen": [(9, 9, 61, 21)], "cup": [None]}
    assert "tip in" in notes


@pytest.mark.parametrize(
    "table",
    [
        "filename, fig, no\n1.jpg, 1, 0\n2.jpg, 0, 1\n3.jpg, 1, 1\n4.jpg, 0, 0\n",
        "\ufeffMy set\r\n\r\nfig;no;Filename;\r\n1;;1.jpg;\r\n;;;\r\n0;1;2.jpg;\r\n1;1;3.jpg;",
        "filename,fig,no\n1.jpg,1,0\n2.jpg,0,1\n3.jpg,1,0\n3.jpg,0,1\n4.jpg,1\n",
    ],
)
def test_a_table_of_classes_teaches_the_pictures_that_have_one(tmp_path, table):
    files = {"train/_classes.csv": table} | {f"train/{at}.jpg": 10 * at for at in range(1, 5)}
    frames, notes = read(as_folder(tmp_path, files))
    assert (greys(frames), boxes(frames)["fig"]) == ({"fig": [10], "no": [20]}, [None])
    assert "3.jpg: it has several classes" in notes
    assert "4.jpg" in notes


def test_a_crowd_around_its_kind_is_named_and_not_taught(tmp_path):
    content = json.loads(coco())
    content["annotations"].append(content["annotations"][0] | MASK | {"bbox": [0, 0, 90, 90]})
    frames, notes = read(as_folder(tmp_path, {"a.json": json.dumps(content), "1.jpg": 9}))
    assert boxes(frames) == BOXES
    assert "iscrowd" in notes


def test_spellings_of_one_name_are_one_class(tmp_path):
    files = {"1.jpg": 9, "1.xml": voc({"Fig": BOXES["fig"], "fig": BOXES["no"], "": BOXES["no"]})}
    frames, notes = read(as_folder(tmp_path, files))
    assert boxes(frames) == {"Fig": BOXES["fig"] + BOXES["no"]}
    assert "name is empty" in notes


@pytest.mark.parametrize(
    "line", ["0 0,2 0,3 0,2 0,5", "0 20 10 40 50", "5 .5 .5 .2 .2", "0 .5 .5 .2", "0 nan .5 .2 .2"]
)
def test_a_bad_label_file_is_named_and_the_rest_is_taught(tmp_path, line):
    files = {"classes.txt": "fig\nno", "1.jpg": 9, "1.txt": YOLO, "2.jpg": 9, "2.txt": YOLO + line}
    frames, notes = read(as_folder(tmp_path, files))
    assert boxes(frames) == BOXES
    assert f"Line 3 of {tmp_path / 'set' / '2.txt'}" in notes


@pytest.mark.parametrize("bad", [(5, 5, 2, 2), (300, 5, 20, 20), (), (5, 5, None, 20)])
def test_one_unusable_box_among_many_is_only_a_note(tmp_path, bad):
    many = [(x, y, 20, 20) for x in range(50) for y in range(31)]
    frames, notes = read(
        as_folder(tmp_path, {"a.json": coco(boxes={"fig": [bad, *many]}), "1.jpg": 9})
    )
    taught = boxes(frames)["fig"]
    assert (len(set(taught)), taught[0], taught[-1][0]) == (MAX_DETECTIONS, many[0], 49)
    assert "all 1550" in notes
    assert "too small" in notes or "Annotation 1 of" in notes


@pytest.mark.parametrize("name", [None, "mug"])
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"1.txt": YOLO}, "no data.yaml or classes.txt"),
        ({"1.txt": YOLO, "classes.txt": "fig\n\nno"}, "empty line"),
        ({"1.txt": YOLO, "data.yaml": "names: [fig"}, "not valid YAML"),
        ({"1.txt": YOLO, "classes.txt": "fig".encode("utf-16")}, "not UTF-8"),
        ({"1.txt": YOLO, "classes.txt": "no\nfig", "data.yaml": NAMES}, "different names"),
        ({"1.txt": "", "classes.txt": "fig"}, "hold no label"),
        ({"2.txt": YOLO, "classes.txt": "fig\nno"}, "no picture, or several"),
        ({"a.json": coco()[:-9]}, "not valid COCO"),
        ({"a.json": coco().encode("utf-16")}, "not UTF-8"),
        ({"annotations.json": ""}, "is empty"),
        ({"a.json": coco(categories=[])}, "does not list both"),
        ({"a.json": coco(annotations=[])}, "hold no label"),
        ({"a.json": coco(each={"iscrowd": 1})}, "iscrowd"),
        ({"1.xml": "<annotation>"}, "not valid Pascal VOC"),
        ({"1.xml": voc(size=(100, 200))}, "turned or cut"),
        ({"1.json": labelme(shapes=[{"label": "fig"}])}, "not valid LabelMe"),
        ({"_classes.csv": "filename, fig\n"}, "lists no picture"),
        ({"_classes.csv": "filename, fig\n1.jpg, ripe"}, 'holds "ripe"'),
        ({"a.xml": '<annotations><image name="1.jpg"/></annotations>'}, "format of labels"),
        ({"a.json": '[{"label": "fig", "coordinates": {"x": 5}}]'}, "format of labels"),
        ({"a.json": '[{"result": [{"rectanglelabels": ["fig"]}]}]'}, "format of labels"),
        ({"a.csv": "filename,xmin,ymin\n1.jpg,5,5"}, "format of labels"),
        ({"a.csv": "image,label\n1.jpg,fig"}, "format of labels"),
        ({"a.txt": "1.jpg 20,10,60,60,0"}, "format of labels"),
    ],
)
def test_labels_that_say_nothing_usable_are_refused_with_any_name(tmp_path, files, cause, name):
    files = {f"desk/{path}": content for path, content in (files | {"1.jpg": 9}).items()}
    with pytest.raises(ShowtellError, match=cause) as raised:
        read(as_folder(tmp_path, files), name)
    assert raised.value.reason == "invalid"
    assert "--name" not in str(raised.value)


def test_a_name_picks_a_class_and_renames_only_a_sure_single_one(tmp_path):
    assert boxes(read(as_folder(tmp_path / "a", SETS["voc"]), "Fig")[0]) == {"Fig": BOXES["fig"]}
    single = {"classes.txt": "fig\nno", "1.jpg": 9, "1.txt": YOLO.splitlines()[0]}
    assert boxes(read(as_folder(tmp_path / "b", single), "mug")[0]) == {"mug": BOXES["fig"]}
    with pytest.raises(ShowtellError, match='No label of "no"'):
        read(as_folder(tmp_path / "b", single), "no")
    with pytest.raises(ShowtellError, match='No label of "mug"'):
        read(as_folder(tmp_path / "b", {"2.jpg": 9, "2.xml": "<annotation>"}), "mug")


@each_form
@pytest.mark.parametrize(
    "others",
    [
        {"cup/1.txt": "a photo of a cup"},
        {"cup/1.jpg.json": '{"title": "1.jpg"}', "cup/1.xml": "<meta/>"},
        {"classes.txt": "cup\npen", "K.txt": "1 0 0\n0 1 0"},
        {"index.csv": "path,label\ncup/1.jpg,0\npen/1.jpg,1"},
    ],
)
def test_other_files_beside_named_folders_are_no_labels(tmp_path, form, others):
    frames, _ = read(form(tmp_path, {"cup/1.jpg": 9, "pen/1.jpg": 9} | others))
    assert boxes(frames) == {"cup": [None], "pen": [None]}
