import io
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from showtell_common.errors import ShowtellError
from showtell_common.media.pictures import read_photo, to_pixels
from showtell_common.media.quiet import quiet_pillow
from showtell_common.media.showings import read_showing
from tests import scenes


@pytest.fixture(scope="module")
def clean():
    return scenes.images("red cup", count=1)[0]


@pytest.fixture(scope="module")
def photo(clean):
    return Image.fromarray(clean[..., ::-1])


def decode_picture(data):
    return read_photo(io.BytesIO(data), "The frame").image


def read(path):
    (frame,) = read_showing(path, pytest.fail)
    return frame.image


def saved(picture, kind, **options):
    buffer = io.BytesIO()
    if kind == "HEIF":
        pillow_heif.from_pillow(picture).save(buffer, **options)
    else:
        picture.save(buffer, kind, **options)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "mode", "kind"),
    [
        ("IMG_1.JPG", "RGB", "JPEG"),
        ("crème brûlée 茶.png", "RGB", "PNG"),
        ("a.webp", "RGB", "WEBP"),
        ("a.HEIC", "RGB", "HEIF"),
        ("a.avif", "RGB", "AVIF"),
        ("a.tif", "RGB", "TIFF"),
        ("a.bmp", "RGB", "BMP"),
        ("cmyk.jpg", "CMYK", "JPEG"),
        ("opaque.png", "RGBA", "PNG"),
        ("really a png.jpg", "RGB", "PNG"),
        ("upload", "RGB", "JPEG"),
    ],
)
def test_each_kind_of_file_gives_the_clean_picture(tmp_path, clean, photo, name, mode, kind):
    quality = {} if kind == "TIFF" else {"quality": 85}
    (tmp_path / name).write_bytes(saved(photo.convert(mode), kind, **quality))
    assert cv2.PSNR(read(tmp_path / name), clean) > 30


@pytest.mark.parametrize("kind", ["JPEG", "HEIF", "WEBP", "PNG"])
def test_a_rotated_phone_photo_is_upright(clean, photo, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    data = saved(photo.rotate(90, expand=True), kind, exif=exif.tobytes(), quality=85)
    assert cv2.PSNR(decode_picture(data), clean) > 30


def test_grey_and_16_bit_pictures_keep_their_brightness(clean):
    grey = cv2.cvtColor(clean, cv2.COLOR_BGR2GRAY)
    for pixels, expected in ((grey, np.dstack([grey] * 3)), (clean, clean)):
        for stored in (pixels, pixels.astype(np.uint16) * 257):
            for suffix in (".png", ".tif"):
                data = cv2.imencode(suffix, stored)[1].tobytes()
                assert np.array_equal(decode_picture(data), expected)


@pytest.mark.parametrize(
    ("kind", "dtype", "white"),
    [
        ("PNG", "u2", 4095),
        ("PNG", "u2", 1023),
        ("PPM", "u2", 65535),
        ("TIFF", ">u2", 65535),
        ("TIFF", "i4", 255),
        ("TIFF", "i4", 65535),
        ("TIFF", "f4", 1),
        ("TIFF", "f4", 255),
    ],
)
def test_wide_grey_keeps_its_brightness_whatever_stands_for_white(clean, kind, dtype, white):
    grey = cv2.cvtColor(clean, cv2.COLOR_BGR2GRAY)
    values = (grey * (white / 255)).astype(dtype)
    values[0, :2] = (np.nan, np.inf) if dtype == "f4" else 65535  # hot pixels
    picture = Image.fromarray(values)
    for image in (decode_picture(saved(picture, kind)), to_pixels(picture)):
        assert np.abs(image[1:].astype(int) - grey[1:, :, None]).max() <= 1
    large = decode_picture(saved(Image.fromarray(np.tile(values[1:], (5, 5))), kind))
    assert large.mean() == pytest.approx(grey.mean(), abs=1)


@pytest.mark.parametrize(("dtype", "black", "white"), [("u2", 7900, 8400), ("f4", -1, 1)])
def test_a_narrow_or_signed_range_is_stretched(clean, dtype, black, white):
    grey = cv2.cvtColor(clean, cv2.COLOR_BGR2GRAY)
    values = (black + grey * ((white - black) / 255)).astype(dtype)
    image = decode_picture(saved(Image.fromarray(values), "TIFF"))[..., 0]
    assert (image.min(), image.max()) == (0, 255)
    assert np.corrcoef(image.ravel(), grey.ravel())[0, 1] > 0.99


@pytest.mark.slow
def test_reading_leaves_pillow_as_the_program_set_it(tmp_path, photo):
    (tmp_path / "a.heic").write_bytes(saved(photo, "HEIF"))
    program = """if True:
        import pathlib, warnings, numpy, PIL.Image
        state = lambda: (PIL.Image.MAX_IMAGE_PIXELS, list(warnings.filters))
        before = state()
        from showtell_common.media.pictures import read_picture
        assert read_picture(pathlib.Path("a.heic")).any()
        assert state() == before and ".heic" not in PIL.Image.registered_extensions()"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_what_is_transparent_is_white(clean):
    alpha = np.full(clean.shape[:2], 255, np.uint8)
    alpha[:100] = 0
    image = decode_picture(cv2.imencode(".png", np.dstack([clean, alpha]))[1].tobytes())
    assert (image[:100] == 255).all()
    assert np.array_equal(image[100:], clean[100:])


def test_a_colour_profile_is_applied_and_a_damaged_one_ignored(clean, photo):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "sBGR".encode("utf-16-be"))
    data = saved(Image.fromarray(clean), "PNG", icc_profile=swapped)
    assert cv2.PSNR(decode_picture(data), clean) > 40
    assert np.array_equal(decode_picture(saved(photo, "PNG", icc_profile=b"junk")), clean)


def test_48_megapixels_are_scaled_down_and_full_hd_stereo_is_not(clean):
    large = decode_picture(scenes.jpeg(cv2.resize(clean, (8000, 6000))))
    assert large.shape == (1774, 2366, 3)
    assert cv2.PSNR(cv2.resize(large, (480, 360), interpolation=cv2.INTER_AREA), clean) > 30
    assert decode_picture(scenes.jpeg(cv2.resize(clean, (3840, 1080)))).shape == (1080, 3840, 3)


@pytest.mark.slow
def test_200_megapixels_from_a_phone_are_read_upright_with_their_scale(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (16320, 12240), 90).save(tmp_path / "a.jpg", exif=exif.tobytes())
    (frame,) = read_showing(tmp_path / "a.jpg", pytest.fail)
    assert np.multiply(frame.image.shape[:2], frame.scale) == pytest.approx((16320, 12240), 1e-3)
    assert (frame.image == 90).all()
    assert frame.own_size == (12240, 16320)


@pytest.mark.parametrize(
    ("mode", "value"), [("P", 0), ("RGBA", (0, 0, 0, 0)), ("I;16", 65535), ("1", 1), ("LA", (0, 0))]
)
def test_a_large_picture_of_any_mode_is_shrunk(mode, value):
    options = {"transparency": 0} if mode == "P" else {}
    data = saved(Image.new(mode, (2400, 1800), value), "PNG", compress_level=1, **options)
    image = decode_picture(data)
    assert image.shape == (1774, 2366, 3)
    assert (image == 255).all()


def test_a_picture_past_the_limit_is_refused_by_its_header(photo):
    data = saved(photo, "PNG")
    header = b"IHDR" + struct.pack("!II", 10900, 10900) + data[24:29]
    with pytest.raises(ShowtellError, match="52 megapixels") as raised:
        decode_picture(data[:12] + header + struct.pack("!I", zlib.crc32(header)) + data[33:])
    assert raised.value.reason == "too_large"


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "HEIF", "TIFF", "GIF"])
def test_damage_gives_a_picture_or_a_sentence_and_no_noise(photo, kind, capfd):
    options = {"compression": "tiff_lzw"} if kind == "TIFF" else {}
    data = saved(photo.resize((64, 48)), kind, **options)

    @given(st.integers(0, len(data) - 1), st.integers(0, 255), st.booleans())
    def decode(place, value, cut):
        try:
            image = decode_picture(data[:place] + bytes([value]) + data[place + 1 :] * (not cut))
        except ShowtellError as error:
            assert str(error).startswith("The frame is")
        else:
            assert (image.dtype, image.shape[2]) == (np.uint8, 3)

    quiet_pillow()
    decode()
    assert capfd.readouterr().err == ""
