"""The objects that memory knows while it is measured: the one that is shown, and many others."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path

import numpy as np

from showtell.lab.evaluation.scratch_memory import ScratchMemory
from showtell_capture.cameras.sim import Act, Scene, render, thing_names
from showtell_common.features.distances import spread_over, unit
from showtell_common.imaging.codecs import encode_jpeg, encode_mask
from showtell_common.imaging.regions import Region
from showtell_common.imaging.resampling import cut
from showtell_memory.memory import MemoryCore
from showtell_proto.commands import TeachFootage
from showtell_proto.sight import Detection, Footage
from showtell_vision.features.deep import DEEP
from showtell_vision.segmentation.figure_ground import PICTURE_MARGIN, PICTURE_SIDE
from showtell_vision.vision import Vision

SHOWN = "shown thing"
VIEWS_PER_OBJECT = 40


def simulated_views(vision: Vision, objects: int, seconds: float = 1.0) -> dict[str, Detection]:
    """One view each of the simulator's things, so far into their turn. From 80 on they have twins.

    The first thing is left out, since the bench's own footage shows it.
    """

    def view_of(name: str) -> Detection:
        shot = render(Scene(stereo=False), [Act("show", name)], seconds)
        assert shot.box is not None
        box = Region.of(shot.box)
        square = Region(box.x, box.y, box.side, box.side).grown(PICTURE_MARGIN).box
        colours, shape = (
            cut(e, square, (PICTURE_SIDE,) * 2) for e in (shot.image, shot.object_mask)
        )
        picture, mask = encode_jpeg(colours), encode_mask((shape > 127) * np.uint8(255))
        vector = vision.embed(picture, mask)
        return Detection(
            picture=picture, mask=mask, space=DEEP.name, vector=vector, box=shot.box, outline=[]
        )

    names = thing_names(objects + 1)[1:]
    with ThreadPoolExecutor(2) as pool:
        return dict(zip(names, pool.map(view_of, names), strict=True))


@contextmanager
def memory_knowing(
    data: Path, shown: Sequence[Detection], others: dict[str, Detection]
) -> Iterator[MemoryCore]:
    """Each other object has one real vector. Its further views differ from that as `shown` do."""
    turn = np.stack([shown[row].vector for row in spread_over(len(shown), VIEWS_PER_OBJECT)])
    lessons = {SHOWN: list(shown)} | {
        name: [
            view.model_copy(update={"vector": row}) for row in unit(view.vector + turn - turn[0])
        ]
        for name, view in others.items()
    }
    with closing(MemoryCore(data, {DEEP.kind: DEEP})) as memory:
        for name, views in lessons.items():
            footage = Footage(frames=len(views), detections=views)
            ScratchMemory(memory).ask(TeachFootage(name=name, footage=footage))
        memory.consolidate()
        yield memory


def add_copies(memory: MemoryCore, others: dict[str, Detection], copies: int) -> None:
    """A copy stores one view and shares its object's prototypes, or they would take gigabytes."""
    store, held = memory._store, memory.objects._long_term
    with store.database.transaction():
        for copy, (name, view) in product(range(copies), others.items()):
            added = store.add_object(f"{name} {copy}, a copy")
            store.add_views(store.add_lesson(added, None, str(added)), [view])
            own = held[store.object_named(name) or 0]
            memory.objects._settle(added, own.summary, own.blocks[0])
    memory.knowledge.refresh()
    memory.knowledge.categories.consolidate()
    memory.objects.match(view.vector)  # the first search builds the shortlist


def shortlist_loss(memory: MemoryCore, views: Sequence[Detection]) -> float:
    """The share of views whose nearest object, by the exact search, the shortlist leaves out."""
    objects, known = memory.objects, memory.knowledge.names
    nearest = (min(known, key=lambda each: objects.nearest(each, v.vector) or ()) for v in views)
    lost = [each not in objects.match(v.vector) for each, v in zip(nearest, views, strict=True)]
    return float(np.mean(lost))
