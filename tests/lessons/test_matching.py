"""Which picture a label is about, and which are left for testing. The right one has the grey 90."""

import pytest

from showtell_common.errors import ShowtellError
from tests.lessons.sets import NAMES, YOLO, as_folder, coco, each_form, greys, labelme, read, voc

BOX = [(20, 10, 40, 50)]
APPLE, BANANA = {"apple": BOX}, {"banana": BOX}
RIGHT = {"fig": [90], "no": [90]}
STRAYS = {
    "voc": {"banana/1.xml": voc(BANANA)},
    "voc at the top": {"1.xml": voc(BANANA)},
    "voc apart": {"Annotations/banana/1.xml": voc(BANANA)},
    "yolo": {"classes.txt": "banana", "banana/1.txt": "0 .5 .5 .2 .2"},
    "coco": {"banana/a.json": coco(boxes=BANANA)},
    "coco with folders": {"a.json": coco("banana/1.jpg", boxes=BANANA)},
    "coco with a count": {"banana.json": coco(boxes=BANANA), "banana/2.jpg": 0},
    "labelme": {
        "banana/1.json": labelme(shapes=[{"label": "banana", "points": [[0, 0], [50, 50]]}])
    },
}


@each_form
@pytest.mark.parametrize("kind", STRAYS)
def test_a_label_whose_photo_is_gone_takes_no_other(tmp_path, form, kind):
    files = STRAYS[kind] | {"apple/1.jpg": 90}
    for name in (None, "banana"):
        with pytest.raises(ShowtellError, match="fit no picture"):
            read(form(tmp_path, files), name)
    source = form(tmp_path, files | {"apple/1.xml": voc(APPLE)})
    frames, notes = read(source)
    assert greys(frames) == {"apple": [90], "banana": None}
    assert "fit no picture" in notes
    assert read(source, "banana")[0] == {"banana": None}


@each_form
@pytest.mark.parametrize(
    "files",
    [
        {"Annotations/1.xml": voc(), "JPEGImages/1.jpg": 90, "SegmentationClass/1.png": 0}
        | {"AnnotationsVisualization/1.jpg": 0, "previews/1.jpg": 0},
        {"data.yaml": NAMES, "labels/1.txt": YOLO, "images/1.jpg": 90, "masks/1.png": 0},
        {"data.yaml": NAMES, "labels/1.txt": YOLO, "images/1.jpg": 90, "labels/1.png": 0},
        {"data.yaml": NAMES, "a_labels/1.txt": YOLO, "a_images/1.jpg": 90, "b_images/1.jpg": 0},
        {"Annotations/1.xml": voc(), "desk/1.jpg": 90, "masks/1.png": 0},
        {"1.xml": voc(more="<filename>1.jpg</filename>"), "1.jpg": 90, "1.png": 0},
        {"a.json": coco("C:\\export\\a\\1.jpg"), "a/1.jpg": 90, "b/1.jpg": 0},
        {"annotations/instances_default.json": coco(), "images/default/1.jpg": 90, "1.jpg": 0},
        {"data.yaml": NAMES, "labels/82d9d721-my_desk.txt": YOLO, "images/my desk.jpg": 90},
        {"data.yaml": NAMES, "labels/82d9d721__caf%C3%A9.txt": YOLO, "images/cafe\u0301.jpg": 90},
        {"result.json": coco("/data/upload/3/82d9d721-1.jpg"), "images/1.jpg": 90},
        {"a/classes.txt": "fig\nno", "a/1.txt": YOLO, "a/1.jpg": 90}
        | {"b/classes.txt": "x\ny", "b/1.jpg": 0, "c/1.txt": YOLO, "c/1.jpg": 0},
    ],
)
def test_a_label_finds_its_own_picture(tmp_path, form, files):
    assert greys(read(form(tmp_path, files))[0]) == RIGHT


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": coco(), "a/2.jpg": 9, "b/1.jpg": 9, "c/1.jpg": 9},
        {"1.xml": voc(), "1.jpg": 9, "1.png": 9},
        {"Annotations/1.xml": voc(), "SegmentationClass/1.png": 9},
        {"annotations/instances_val.json": coco("a.jpg"), "train/a.jpg": 9},
        {"82d9d721-1.xml": voc(), "a30febcf-1.xml": voc(), "1.jpg": 9},
        {"82d9d721-1.xml": voc(), "a30febcf-1.jpg": 9},
        {"20260301-1.xml": voc(), "1.jpg": 9},
    ],
)
def test_a_doubtful_match_is_refused(tmp_path, files):
    with pytest.raises(ShowtellError, match="no picture, or several"):
        read(as_folder(tmp_path, files))


@pytest.mark.parametrize(
    "name", ["data cable", "label cable", "coco cable", "cable label", "cable frames"]
)
def test_a_things_name_is_no_kind_of_file(tmp_path, name):
    files = {f"{name}/1.xml": voc({name: BOX}), "cable/1.jpg": 0}
    with pytest.raises(ShowtellError, match="fit no picture"):
        read(as_folder(tmp_path, files))
    assert greys(read(as_folder(tmp_path, files | {f"{name}/1.jpg": 90}))[0]) == {name: [90]}


@pytest.mark.parametrize(
    ("label", "picture", "other"),
    [
        ("wine labels/1.xml", "wine labels/1.jpg", "wine/1.jpg"),
        ("label maker/1.xml", "label maker/1.png", "maker/1.png"),
        ("data cable labels/1.xml", "data cable/1.jpg", "cable/1.jpg"),
        ("a_labels/1.xml", "a_frames/1.jpg", "b_frames/1.jpg"),
        ("train_label/1.xml", "train_image/1.jpg", "b/1.jpg"),
        ("Annotations/1.xml", "face mask/1.png", "train_mask/1.png"),
        ("Annotations/1.xml", "face masks/1.jpg", "face_masks/1.png"),
        ("Annotations/1.xml", "thumb drive/1.jpg", "thumbs/1.jpg"),
        ("Annotations/1.xml", "masking tape/1.jpg", "mask_images/1.jpg"),
        ("Annotations/1.xml", "keyboard overlay/1.jpg", "overlays/1.jpg"),
    ],
)
def test_a_folder_may_be_named_after_any_thing(tmp_path, label, picture, other):
    assert greys(read(as_folder(tmp_path, {label: voc(), picture: 90, other: 0}))[0]) == RIGHT


@pytest.mark.parametrize(
    "text",
    [
        '{"type": "Feature", "bbox": [1, 2, 3, 4], "properties": {"photo": "fig/1.jpg"}}',
        '{"page": 3, "bbox": [1, 2, 3, 4]}',
        '{"file_name": "fig/1.jpg", "text": "a fig"}\r\n{"file_name": "no/1.jpg"}\r\n',
        '{"text": "a", "annotations": []}\n{"text": "b", "annotations": []}',
        '// settings\n{"file_name": "log"}',
    ],
)
def test_json_about_something_else_leaves_named_folders_alone(tmp_path, text):
    files = {"fig/1.jpg": 90, "no/1.jpg": 90, "about.json": text, "about.jsonl": text}
    assert greys(read(as_folder(tmp_path, files))[0]) == RIGHT


@pytest.mark.parametrize(
    "labels",
    [
        {"a.json": '{"file_name": "1.jpg", "bbox": [1, 2, 3, 4]}\n' * 2},
        {"a.json": '{"1": {"bbox": [1, 2, 3, 4]}}'},
        {"fig/1.jpg.json": '{"bbox": [1, 2, 3, 4]}'},
    ],
)
def test_json_with_boxes_in_the_pictures_is_still_refused(tmp_path, labels):
    with pytest.raises(ShowtellError, match="not read"):
        read(as_folder(tmp_path, {"fig/1.jpg": 90, "no/1.jpg": 90} | labels))


def pair(stem, grey, labels=None):
    return {f"{stem}.jpg": grey, f"{labels or stem}.txt": YOLO}


FLAT = pair("images/1", 90, "labels/1") | pair("images/2", 0, "labels/2")
VOC = {
    "JPEGImages/1.jpg": 90,
    "JPEGImages/2.jpg": 0,
    "Annotations/1.xml": voc(),
    "Annotations/2.xml": voc(),
}


@each_form
@pytest.mark.parametrize(
    "files",
    [
        {"data.yaml": NAMES} | pair("train/1", 90) | pair("valid/1", 0),
        {"obj.names": "fig\nno"} | pair("obj_train_data/1", 90) | pair("obj_valid_data/1", 0),
        {"data.yaml": f"{NAMES}path: /home/set\ntrain: images/may\nval: [images/june]"}
        | pair("images/may/1", 90, "labels/may/1")
        | pair("images/june/1", 0, "labels/june/1"),
        {"data.yaml": f"{NAMES}train: ../may/images\nval: ../may/images\ntest: ../june/images"}
        | pair("may/images/1", 90)
        | pair("june/images/1", 0),
        {"data.yaml": f"{NAMES}train: a.txt\nval: b.txt", "b.txt": "./images/2.jpg"} | FLAT,
        {"obj.names": "fig\nno", "train.txt": "data/images/1.jpg"}
        | {"test.txt": "data/images/1.jpg\r\ndata/images/2.jpg\r\n"}
        | FLAT,
        VOC | {"ImageSets/Main/test.txt": "2\n"},
        VOC | {"ImageSets/Main/val.txt": "2", "ImageSets/Main/trainval.txt": "1\n2"},
        {"annotations/instances_train.json": coco(), "annotations/instances_val.json": coco()}
        | {"train/1.jpg": 90, "val/1.jpg": 0},
        {"train.json": coco(), "val.json": coco("2.jpg"), "images/1.jpg": 90, "images/2.jpg": 0},
    ],
)
def test_validation_and_test_pictures_are_left_for_testing(tmp_path, form, files):
    frames, notes = read(form(tmp_path, files))
    assert greys(frames) == RIGHT
    assert notes == "Passed over the validation and test pictures: they are left for testing."


@each_form
def test_a_models_guesses_are_not_taught(tmp_path, form):
    guesses = pair("runs/detect/predict/2", 0, "runs/detect/predict/labels/2")
    files = {"data.yaml": NAMES, "images/2.jpg": 0} | pair("images/1", 90, "labels/1") | guesses
    frames, notes = read(form(tmp_path / "labelled", files))
    assert greys(frames) == RIGHT
    assert "runs: it holds a model's guesses" in notes
    folders = {"fig/1.jpg": 90, "no/1.jpg": 90} | guesses
    assert greys(read(form(tmp_path / "folders", folders))[0]) == RIGHT
