import io
import shutil
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from showtell.runtime.annotating import _write_video
from showtell_common.errors import ShowtellError
from showtell_common.media.file import File
from showtell_common.media.folders import showings_of
from showtell_common.media.frame import Frame
from showtell_common.media.lessons.tree import from_disk, from_zip
from showtell_common.media.pictures import holds_picture
from showtell_common.media.showings import read_showing
from showtell_common.media.videos import read_video
from tests import scenes

ORANGE = (20, 120, 230)  # Rounding moves it by 4 levels, and the wrong matrix by 10.
ANIMATED = ["a.gif", "a.png", "a.webp", "a.avif"]


def read(path, **options):
    return list(read_showing(path, pytest.fail, **options))


def encode(path, picture, prepare=lambda stream: None, colours=None):
    height, width = picture.shape[:2]
    with av.open(path, "w") as container:
        options = {"preset": "ultrafast", "crf": "12"}
        stream = container.add_stream("libx264", 25, options, width=width, height=height)
        prepare(stream)
        frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
        planes = frame.reformat(format="yuv420p", dst_colorspace=colours, dst_color_range="MPEG")
        for _ in range(3):  # A copy of the planes states nothing about them.
            container.mux(stream.encode(av.VideoFrame.from_ndarray(planes.to_ndarray(), "yuv420p")))
        container.mux(stream.encode())
    return path


def animate(path, pictures, **options):
    first, *others = (Image.fromarray(picture[..., ::-1]) for picture in pictures)
    first.save(path, save_all=True, append_images=others, loop=0, speed=10, **options)
    return path


@pytest.mark.parametrize("quarters", range(4))
def test_a_mirrored_video_is_shown_as_a_player_shows_it(tmp_path, quarters):
    (clean,) = scenes.images("red cup", count=1)
    stored = np.ascontiguousarray(np.rot90(clean[:, ::-1], -quarters))
    path = encode(
        tmp_path / "a.mov", stored, lambda s: s.set_display_rotation(90 * quarters, hflip=True)
    )
    frame = read(path)[0]
    assert cv2.PSNR(frame.image, clean) > 28
    assert frame.own_size == (480, 360)


@pytest.mark.parametrize("name", ["a.mts", "a.mp4", "a.mkv"])
def test_wide_pixels_are_made_square(tmp_path, name):
    (clean,) = scenes.images("red cup", count=1)
    stored = cv2.resize(clean, (360, 360), interpolation=cv2.INTER_AREA)

    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    frame = read(encode(tmp_path / name, stored, widen))[0]
    assert cv2.PSNR(frame.image, clean) > 28
    assert frame.scale == 1


@pytest.mark.parametrize(
    ("size", "colours", "tag"),
    [
        ((720, 1280), "ITU709", 2),
        ((1280, 720), "ITU709", 2),
        ((720, 1280), "ITU601", 6),
        ((640, 480), "ITU601", 2),
        ((480, 1280), "ITU601", 2),  # two small eyes side by side
    ],
)
def test_untagged_colours_go_by_the_size(tmp_path, size, colours, tag):
    def state(stream):
        stream.codec_context.colorspace = tag

    path = encode(tmp_path / "a.mp4", np.full((*size, 3), ORANGE, np.uint8), state, colours)
    assert read(path)[0].image[9, 9].tolist() == pytest.approx(ORANGE, abs=5)


def test_hd_from_opencv_keeps_its_colours(tmp_path):
    writer = cv2.VideoWriter(tmp_path / "a.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 25, (1280, 720))
    writer.write(np.full((720, 1280, 3), ORANGE, np.uint8))
    writer.release()
    assert read(tmp_path / "a.mp4")[0].image[9, 9].tolist() == pytest.approx(ORANGE, abs=5)


def test_an_annotated_copy_in_hd_keeps_its_colours(tmp_path):
    picture = np.full((720, 1280, 3), ORANGE, np.uint8)
    _write_video([(Frame(picture, 0), picture)], tmp_path / "a.mp4")
    assert read(tmp_path / "a.mp4")[0].image[9, 9].tolist() == pytest.approx(ORANGE, abs=5)


@pytest.fixture(scope="module")
def small():
    return [cv2.resize(picture, (160, 120)) for picture in scenes.images("red cup", count=4)]


@pytest.mark.parametrize("name", ANIMATED)
def test_an_animation_is_a_video(tmp_path, small, name):
    path = animate(tmp_path / name, small, duration=[40, 200, 40, 40], quality=95)
    assert not holds_picture(path)
    for frames in (read(path), list(read_video(io.BytesIO(path.read_bytes()), name))):
        assert [frame.time for frame in frames] == pytest.approx([0, 0.04, 0.24, 0.28])
        for frame, clean in zip(frames, small, strict=True):
            assert frame.source is None
            assert cv2.PSNR(frame.image, clean) > 28
    with pytest.raises(ShowtellError, match="too long"):
        read(path, max_seconds=0.1)


@pytest.mark.parametrize("name", ANIMATED)
def test_one_frame_is_a_photo(tmp_path, small, name):
    path = animate(tmp_path / name, small[:1])
    assert holds_picture(path)
    assert [frame.source for frame in read(path)] == [str(path)]


def test_an_animation_among_photos_is_a_showing_of_its_own(tmp_path, small):
    (cup := tmp_path / "set" / "cup").mkdir(parents=True)
    animate(cup / "clip.gif", small)
    animate(cup / "still.gif", small[:1])
    assert showings_of(cup) == [cup, cup / "clip.gif"]
    assert [frame.source for frame in read(cup)] == [str(cup / "still.gif")]
    archive = Path(shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set"))
    for top in (from_disk(cup.parent, []), from_zip(File.at(archive), cleanup := ExitStack())):
        inner = top.folders["cup"]
        assert [each.name for each in inner.pictures + inner.videos] == ["still.gif", "clip.gif"]
        assert len(inner.videos) == 1
    cleanup.close()


def test_a_gif_without_delays_plays_as_in_a_browser(tmp_path, small):
    frames = read(animate(tmp_path / "a.gif", small, duration=0))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.1, 0.2, 0.3])


def test_the_stand_in_of_a_png_is_no_frame(tmp_path, small):
    frames = read(animate(tmp_path / "a.png", small, default_image=True))
    assert np.array_equal([frame.image for frame in frames], small[1:])


def test_a_gif_that_is_cut_short_gives_what_it_has(tmp_path, small):
    path, errors = animate(tmp_path / "a.gif", small), []
    path.write_bytes(path.read_bytes()[:-500])
    assert len(list(read_showing(path, errors.append))) == 3
    assert "damaged" in str(errors[0])
