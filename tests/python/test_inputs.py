"""What a program hands in, and what comes back, with no model."""

import io
import pickle
import subprocess
import sys
from itertools import repeat

import cv2
import numpy as np
import PIL.Image
import pytest

import showtell
from showtell.api import inputs
from showtell.api.inputs import gathered, pixels_of
from showtell.api.results import Picture, Results

PIXELS = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
SQUARE = [(10, 20), (29, 20), (29, 39), (10, 39)]


def test_importing_loads_no_library_and_every_name_exists():
    program = "import sys, showtell; print({'numpy', 'pydantic', 'httpx'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"
    assert [getattr(showtell, name).__name__ for name in showtell.__all__] == showtell.__all__


def test_each_form_of_a_picture_gives_the_same_pixels(tmp_path):
    cv2.imwrite(tmp_path / "a.png", PIXELS)
    rgb = PIXELS[..., ::-1].copy()
    sideways = PIL.Image.fromarray(np.rot90(rgb))
    sideways.getexif()[PIL.ExifTags.Base.Orientation] = 6
    sideways.save(saved := io.BytesIO(), "PNG", exif=sideways.getexif())
    forms = [
        *(PIXELS, rgb[..., ::-1], cv2.cvtColor(PIXELS, cv2.COLOR_BGR2BGRA)),
        *(PIL.Image.fromarray(rgb), PIL.Image.open(saved)),
        *(tmp_path / "a.png", (tmp_path / "a.png").read_bytes()),
    ]
    contents = [each.read_bytes(1) for each in gathered([forms, np.stack([PIXELS] * 2)]).files]
    assert len(contents) == len(forms) + 2
    assert all(np.array_equal(pixels_of(each), PIXELS) for each in [*forms, *contents])


@pytest.mark.parametrize("array", [PIXELS[:, 1:], PIXELS[..., 0], PIXELS[..., [0, 1, 2, 0]]])
def test_an_array_gives_the_same_pixels_whether_it_is_packed_for_an_upload_or_not(array):
    local, sent = (gathered([array], each).files[0].read_bytes(1) for each in (False, True))
    assert sent.startswith(b"\x89PNG") and np.array_equal(pixels_of(local), pixels_of(sent))


def test_a_generator_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(inputs, "MOST_MEGABYTES", 1)
    with pytest.raises(showtell.ShowtellError, match="up to 1 MB"):
        gathered([repeat(PIXELS)])


@pytest.mark.parametrize(
    ("kind", "white"), [(np.uint16, 65535), (np.int32, 65535), (np.float32, 1)]
)
def test_a_grey_picture_of_wide_values_keeps_its_shades(kind, white):
    grey = PIXELS[..., 0]
    wide = PIL.Image.fromarray((grey * (white / 255)).astype(kind))
    assert np.array_equal(pixels_of(wide), cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))


def test_a_picture_a_million_pixels_wide_is_refused():
    wide = np.zeros((2, 10**6 + 1, 3), np.uint8)
    for picture in (wide, wide[..., 0], wide.transpose(1, 0, 2), PIL.Image.fromarray(wide)):
        with pytest.raises(showtell.ShowtellError, match="1000001"):
            gathered([picture])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a = " + "[" * 5000, "nested too deeply"), ("port = " + "9" * 5000, "not valid TOML")],
    ids=["nested", "long number"],
)
def test_a_settings_file_that_overwhelms_its_parser_is_named(tmp_path, text, cause):
    (tmp_path / "odd.toml").write_text(text)
    with pytest.raises(showtell.ShowtellError, match=f"odd.toml is {cause}"):
        showtell.open(tmp_path / "shelf", config=tmp_path / "odd.toml")


def answer(picture, **more):
    told = {"state": "known", "name": "<b>cup", "box": (10, 20, 20, 20), "outline": SQUARE}
    return showtell.Answer(source="a", **told | more).about(picture and Picture(picture))


def test_an_answer_has_a_mask_and_draws_on_a_copy():
    frame = np.zeros((60, 80, 3), np.uint8)
    cup = answer(cv2.imencode(".png", frame)[1].tobytes())
    assert cup.mask.shape == (60, 80)
    assert cv2.boundingRect(cup.mask.astype(np.uint8)) == cup.box
    assert cup.draw(frame)[39, 20].any()
    assert not frame.any()
    assert cup.draw(np.zeros((120, 160, 3), np.uint8))[78, 40].any()
    assert pickle.loads(pickle.dumps(cup)) == cup
    assert cup._repr_jpeg_().startswith(b"\xff\xd8")
    page = Results([cup, answer(None)])._repr_html_()
    assert page.count("<img") == 1
    assert "<b>" not in page


def test_the_mask_of_a_large_photo_has_the_photos_size():
    photo = cv2.imencode(".jpg", np.zeros((2501, 1999, 3), np.uint8))[1].tobytes()
    assert answer(photo).mask.shape == (2501, 1999)


def test_an_answer_about_a_video_draws_only_on_a_given_frame():
    assert answer(None).mask is None
    assert not np.array_equal(answer(None).draw(PIXELS), PIXELS)
    with pytest.raises(showtell.ShowtellError, match="give one"):
        answer(None).draw()
