"""The shipped nouns, on the simulator's things."""

import tomllib
from pathlib import Path

import cv2
import numpy as np
import pytest
from safetensors.numpy import load

from showtell_common.config.settings import Settings
from showtell_common.imaging.regions import Region
from showtell_common.imaging.resampling import cut
from showtell_vision.features.deep import DEEP, DeepFeatures
from showtell_vision.features.extractor import shipped_file
from tests import scenes

NOUNS = Path(__file__).parents[2] / "training" / "features" / "nouns.toml"


def test_the_shipped_nouns_are_those_of_the_list():
    groups = tomllib.loads(NOUNS.read_text(encoding="utf-8"))["offered"].values()
    listed = [entry.partition("|")[0] for group in groups for entry in group]
    assert load(shipped_file("words.safetensors"))["offered"].tobytes().decode() == "\n".join(
        listed
    )
    assert len(set(listed)) == len(listed)


@pytest.mark.slow
def test_a_mug_gets_its_word_and_a_hand_gets_none():
    describe = DeepFeatures(Settings())

    def word_for(what, part):
        vectors = []
        for shot in scenes.shots(what, count=4):
            mask = (getattr(shot, part) > 0) * np.uint8(255)
            box = Region.of(cv2.boundingRect(mask))
            square = Region(box.x, box.y, 1.15 * box.side, 1.15 * box.side).box
            vectors.append(
                describe(*(cut(each, square, (256, 256)) for each in (shot.image, mask)))
            )
        return DEEP.nouns.suggest(np.stack(vectors))

    assert word_for("red cup", "object_mask") == "mug"
    assert word_for(scenes.EMPTY_HAND, "person_mask") is None
