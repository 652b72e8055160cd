"""Teachable Machine's recipe: MobileNetV2 on the frame's centre square, and nearest neighbour."""

from collections import Counter

import numpy as np

from showtell.lab.evaluation.clips import Clip, Clips, progress
from showtell.lab.evaluation.scores import Tally
from showtell_common.config.settings import Settings
from showtell_common.features.distances import unit
from showtell_common.imaging.codecs import decode
from showtell_proto.base import FloatMap
from showtell_vision.networks.runtime import MobileNet


def baseline(clips: Clips, settings: Settings) -> dict[str, Tally]:
    """It has no "nothing" and no "unknown", so it gets only frames of taught objects."""
    network = MobileNet(settings)

    def vectors(clip: Clip) -> FloatMap:
        rows = np.stack([network(decode(each)).mean(axis=(1, 2)) for each in clip.centres])
        return unit(rows)

    lessons = [clip for clip in clips.teach if clip.centres]
    names = [clip.name for clip in lessons for _ in clip.centres]
    stored = np.vstack([vectors(clip) for clip in progress(lessons, "Teaching the baseline")])
    showings, frames = Tally(), Tally()
    for clip in progress(clips.only(clips.names).test, "Testing the baseline"):
        rows = (vectors(clip) @ stored.T).argmax(axis=1) if clip.centres else []
        votes = Counter(names[row] for row in rows)
        frames.add(name == clip.name for name in votes.elements())
        showings.add([bool(votes) and votes.most_common(1)[0][0] == clip.name])
    return {"showings": showings, "frames": frames}
