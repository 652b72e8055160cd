"""Views with made-up vectors, so that a test knows exactly which object each one shows."""

import sqlite3
import time
import zlib
from contextlib import closing
from unittest.mock import patch

import numpy as np

from showtell_common.config.settings import Settings
from showtell_common.imaging.codecs import decode, encode_jpeg, encode_mask
from showtell_memory.memory import MemoryCore
from showtell_memory.storage.schema import DATABASE
from showtell_memory.storage.undo import KEEP_PICTURES_SECONDS
from showtell_proto.commands import (
    Command,
    ListHistory,
    ListObjects,
    Recognize,
    Teach,
    TeachFootage,
)
from showtell_proto.sight import Detection, Footage, FrameHeader, Track, View
from showtell_vision.features.deep import DEEP
from showtell_vision.features.registry import Registry

SPACES = Registry(Settings()).spaces
SPREAD = 1.5 * DEEP.object
"""Between any two sides of one object: distinct views, yet a match."""


def direction(text):
    vector = np.random.default_rng(zlib.crc32(text.encode())).normal(size=DEEP.size)
    return vector / np.linalg.norm(vector)


HELD_BACK = 3
"""The views that wait to be admitted, at ten a second."""


def detection_of(thing, side=0):
    share = SPREAD**2 / 2
    vector = (1 - share) ** 0.5 * direction(thing) + share**0.5 * direction(f"{thing} {side}")
    return Detection(
        picture=f"<picture of {thing}/{side}>".encode() * 50,
        mask=b"mask",
        space=DEEP.name,
        vector=(vector / np.linalg.norm(vector)).astype(np.float32),
        box=(1, 2, 3, 4),
        outline=[],
    )


def pictured(thing, side=0):
    """With a real picture: a disc of the thing's colour, in a room of noise."""
    random = np.random.default_rng(zlib.crc32(f"{thing} {side}".encode()))
    mask = (np.hypot(*np.indices((64, 64)) - 32) < 14) * np.uint8(255)
    picture = random.integers(0, 256, (64, 64, 3), np.uint8)
    picture[mask > 0] = colour_of(thing)
    pictures = {"picture": encode_jpeg(picture), "mask": encode_mask(mask)}
    return detection_of(thing, side).model_copy(update=pictures)


def colour_of(thing):
    return list(zlib.crc32(thing.encode()).to_bytes(4)[:3])


def is_picture_of(thing, jpeg):
    return np.allclose(decode(jpeg)[28:36, 28:36].mean(axis=(0, 1)), colour_of(thing), atol=8)


def footage_of(thing, sides=range(5)):
    return Footage(frames=len(sides), detections=[detection_of(thing, side) for side in sides])


def track_of(number, state, thing=None, side=50, box=(1, 2, 3, 4)):
    """Without a thing, it has no detection in this frame."""
    found = detection_of(thing, side).model_copy(update={"box": box}) if thing else None
    return Track(id=number, state=state, box=box, detection=found)


def views_of(*parts):
    """A video of ten frames a second. Each part is its seconds and its (number, state, thing)s.

    A held thing is described in each frame, and any other in the part's first.
    """
    frames = ((at, tracks) for seconds, *tracks in parts for at in range(round(10 * seconds)))
    for seq, (at, listed) in enumerate(frames):
        header = FrameHeader(station="main", run="file", seq=seq, frame_size=(9, 9), time=seq / 10)
        tracks = [
            track_of(number, state, thing if state == "held" or not at else None, seq, *box)
            for number, state, thing, *box in listed
        ]
        yield View(header=header, tracks=tracks)


class Desk:
    """A memory, and a camera in front of it that gives ten views a second."""

    def __init__(self, data, space=DEEP, **options):
        self.data = data
        self.options = {"spaces": {space.kind: space} | SPACES, **options}
        self.memory = MemoryCore(data, **self.options)
        self.now, self.seq, self.run = 0.0, 0, "first"
        self.period = 0.1
        self.track = 1
        """The held thing's. Unless a test changes it, only memory can tell two things apart."""
        self.lying = []
        """The tracks that each view lists besides."""

    def restart(self):
        self.memory.close()
        self.memory = MemoryCore(self.data, **self.options)

    def wait_until_final(self):
        """Until removed pictures are no longer kept for undo."""
        with patch("time.time", return_value=time.time() + KEEP_PICTURES_SECONDS):
            self.memory.tidy()

    def send(self, detection, station="main", seq=None, run=None):
        if detection is None:
            return self.see(station=station, seq=seq, run=run)
        held = Track(id=self.track, state="held", box=detection.box, detection=detection)
        return self.see(held, station=station, seq=seq, run=run)

    def see(self, *tracks, hint=None, station="main", seq=None, run=None):
        """Sends one view. A lying thing whose track is given no longer lies."""
        self.lying = [each for each in self.lying if each.id not in {e.id for e in tracks}]
        self.now += self.period
        self.seq += 1
        header = FrameHeader(
            station=station,
            run=run or self.run,
            seq=seq or self.seq,
            frame_size=(9, 9),
            time=self.now,
        )
        view = View(header=header, tracks=[*tracks, *self.lying], hint=hint)
        return self.memory.see(view, self.now)

    def lay(self, *tracks):
        """These are all that lies there from now on. Gives the percept of a second later."""
        self.lying = []
        self.see(*tracks)
        self.lying = [each.model_copy(update={"detection": None}) for each in tracks]
        return self.lower()

    def feedback(self):
        return self.memory.stations["main"].feedback()

    def show(self, thing, sides=range(10), station="main"):
        for side in sides:
            self.send(detection_of(thing, side), station)
        return self.percept(station)

    def pass_by(self, thing, sides=range(100, 112), station="main"):
        """Shows it with real pictures, which the history keeps, and takes it away again."""
        for side in sides:
            self.send(pictured(thing, side), station)
        showing = self.percept(station).showing
        for _ in range(10):
            self.send(None, station)
        return showing

    def history(self, **filters):
        return self.do(ListHistory(**filters)).showings

    def lower(self, seconds=1.0):
        for _ in range(round(seconds * 10)):
            self.send(None)
        return self.percept()

    def percept(self, station="main"):
        self.memory.expire(self.now)
        return self.memory.stations[station].percept(self.now)

    def do(self, order, **command):
        return self.memory.execute(
            Command(sender="t", source="test", order=order, **command), self.now
        )

    def attempt(self, order):
        """The changes of an edit, which are none if it was refused."""
        return getattr(self.do(order), "changes", [])

    def name(self, name, showing=None, station="main"):
        showing = showing or self.percept(station).showing
        return self.do(Teach(station=station, showing=showing, name=name))

    def teach(self, name, footage=None):
        (change,) = self.do(TeachFootage(name=name, footage=footage or footage_of(name))).changes
        return change

    def objects(self):
        return {known.name: known for known in self.do(ListObjects()).objects}

    def recognize(self, thing):
        return self.do(Recognize(footage=footage_of(thing, range(100, 105)))).verdict

    def verdict(self, footage):
        return self.do(Recognize(footage=footage)).verdict

    def on_disk(self):
        return b"".join(path.read_bytes() for path in self.data.iterdir() if path.is_file())

    def tables(self, *names):
        return tables(self.data / DATABASE, *names)

    def stored(self):
        """For each name, the (thing, side) of every picture on disk."""
        query = """SELECT name, picture FROM objects JOIN lessons ON object = objects.id
                   JOIN views ON lesson = lessons.id"""
        found = {}
        with closing(sqlite3.connect(self.data / DATABASE)) as database:
            for name, picture in database.execute(query):
                thing, side = picture.decode().split(">")[0].removeprefix("<picture of ").split("/")
                found.setdefault(name, set()).add((thing, int(side)))
        return found


def tables(path, *names):
    with closing(sqlite3.connect(path)) as database:
        return [database.execute(f"SELECT * FROM {n} ORDER BY 1, 2").fetchall() for n in names]


def outdate(data):
    """Makes the folder's vectors and prototypes those of a release with other features."""
    with closing(sqlite3.connect(data / DATABASE)) as database, database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute("UPDATE vectors SET space = 'deep-0', vector = x'00'")
        database.execute("UPDATE consolidated SET recipe = 'deep-0'")
        database.execute("UPDATE features SET space = 'deep-0', wanted = 'deep-0'")


def sides(thing, numbers):
    return {(thing, side) for side in numbers}
