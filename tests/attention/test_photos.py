import numpy as np
import pytest

from showtell_capture import hints
from showtell_capture.previews import insights
from showtell_common.errors import ShowtellError
from showtell_common.footage.photos import with_photo_flags
from showtell_common.footage.stepping import tracked
from showtell_common.imaging.codecs import decode
from showtell_common.media.frame import Frame
from tests.attention.scenes import Station, Truth, holds, room_with, texture

THING = (130, 90, 60, 50)


def flags(pictures, source="picture.jpg"):
    frames = [Frame(picture, n / 10, source=source) for n, picture in enumerate(pictures)]
    return [photo for _, photo in with_photo_flags(frames)]


def test_pictures_that_follow_each_other_are_a_film_and_others_are_photos():
    film = [room_with((20 + 30 * n, 90, 60, 50)) for n in range(3)]
    assert flags([texture(7), *film, texture(8), texture(8, 160, 120)]) == [1, 0, 0, 0, 1, 1]
    assert flags([texture(7)], source=None) == [True]


def test_a_camera_that_moves_makes_a_film():
    wide = texture(1, 640, 240, 24)
    assert not any(flags([wide[:, n * 25 : n * 25 + 320] for n in range(4)]))
    assert not any(flags([texture(7), texture(8)], source=None))


def test_each_photo_is_seen_by_itself():
    station = Station(mode="photo")
    for seed, (x, y) in enumerate([(20, 20), (220, 150), (30, 160), (200, 10)]):
        photo = np.full((240, 320, 3), 235, np.uint8)
        photo[y : y + 50, x : x + 50] = texture(seed, 50, 50)
        step = station.see(photo, loose=[(x, y, 50, 50)])
        assert step.view.header.photo and step.is_on((x, y, 50, 50)) and step.is_viewed


def test_beside_a_person_a_photo_shows_only_what_is_held():
    station, person = Station(mode="lesson photo"), (200, 40, 100, 200)
    assert station.see(room_with(THING), THING, hand=person).is_on(THING)
    assert station.see(room_with(THING), loose=[THING], hand=person).view.hint == hints.ONLY_PERSON


def test_the_header_has_the_time_of_capture():
    def header(frame):
        return tracked(frame, Station().loop, Truth(), None).view.header

    assert header(Frame(room_with(), 2.5)).time == 2.5
    assert header(Frame(room_with(), 2.6, captured=1.7e9)).time == 1.7e9


def test_a_given_box_is_cut_at_full_resolution_and_one_outside_is_refused():
    large, box = texture(0, 2400, 1800, 100), (2000, 100, 200, 150)
    (roi,) = Station(mode="photo").see(large, drawn=box).described.values()
    assert holds(roi.box, box) and roi.size == roi.box[2:]
    with pytest.raises(ShowtellError, match="outside the picture"):
        Station(mode="photo").see(room_with(), drawn=box)


def test_the_held_things_mask_is_previewed():
    station, picture = Station(), room_with()
    picture[90:140, 130:190] = (0, 0, 250)
    station.see(picture, THING)
    mask = decode(insights(station.loop, 1)["mask"])
    assert np.allclose(mask[80, 80], (0, 0, 250), atol=10) and mask[3, 3].max() < 60


@pytest.mark.parametrize(
    ("size", "passes"), [((800, 600), 1), ((1280, 960), 1), ((1920, 1080), 5), ((1920, 1440), 5)]
)
def test_a_search_takes_few_passes_to_see_a_picture_finely_enough(size, passes):
    asked = Station(mode="search").see(texture(1, *size)).asked
    assert len(asked) == passes
    assert asked[-1].box[2] * asked[-1].box[3] / asked[-1].patches <= 48**2
