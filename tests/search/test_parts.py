"""The parts of the search that need no model."""

import numpy as np
import pytest

from showtell.lab.evaluation.scenes import Label, read_scenes, rightness
from showtell_common.errors import ShowtellError
from showtell_common.imaging.drawing import annotated
from showtell_proto.work import Found


def test_a_label_makes_one_answer_right_and_needs_its_name_and_place():
    box, elsewhere = (10, 10, 50, 50), (40, 10, 50, 50)
    given = [("mug", elsewhere), ("pen", box), (None, box), ("Mug", box), ("mug", box)]
    answers = [Found(name=name, box=at) for name, at in given]
    assert list(rightness(answers, [Label(name="mug", box=box)])) == [False, False, True, False]


def test_a_faulty_label_is_named(tmp_path):
    (labels := tmp_path / "boxes.json").write_text('{"a.jpg": [{"name": "mug", "box": [1, 2]}]}')
    with pytest.raises(ShowtellError, match=r"a\.jpg 0 box"):
        read_scenes(labels)


@pytest.mark.parametrize("name", ["mug", "茶碗", "кружка", None])
def test_an_outline_is_drawn_on_a_copy_at_the_pictures_scale(name):
    picture = np.zeros((200, 300, 3), np.uint8)
    drawn = annotated(picture, [Found(name=name, box=(200, 200, 200, 100))], scale=2)
    assert not picture.any() and drawn.shape == picture.shape
    assert drawn[149:152, 150].any() and not drawn[125, 150].any() and drawn[85:98, 100:110].any()
