"""Lessons about live showings: giving them, and keeping the open ones in step with the store."""

from collections.abc import Iterable, Sequence

from showtell_common.errors import ShowtellError
from showtell_memory.edits import Edits
from showtell_memory.knowledge import Knowledge
from showtell_memory.showings.showing import OpenLesson, Showing
from showtell_memory.storage.store import Store
from showtell_proto.commands import Confirm, Label, Teach
from showtell_proto.sight import Detection


class TaughtAlready(ShowtellError):
    def __init__(self, name: str | None) -> None:
        super().__init__(
            f"This has been taught as “{name}”; to correct that, set `replace` to true.", "conflict"
        )
        self.name = name


def name_showing(
    order: Teach | Confirm, showing: Showing, edits: Edits, knowledge: Knowledge, now: float
) -> OpenLesson | None:
    """None if the showing has that name already."""
    detections = _detections(showing)
    object_id = order.object if isinstance(order, Confirm) else edits.object_for(order.name)
    earlier = next((each for each in edits.store.lessons_in(showing.id) if each.object), None)
    if earlier and earlier.object == object_id:
        edits.repeat_lesson("confirm", earlier)
        return None
    if earlier and isinstance(order, Teach) and not order.replace:
        raise TaughtAlready(earlier.name)
    if (
        isinstance(order, Teach)
        and order.if_alike
        and knowledge.looks_different(object_id, showing.samples())
    ):
        name = edits.name_of(object_id)
        raise ShowtellError(f"This looks quite different from the “{name}” that I know.", "doubt")
    lesson = edits.give_lesson(
        order.kind, object_id, order.station, showing.id, detections, replaced=earlier
    )
    return OpenLesson(lesson, object_id, now, len(detections), learning=not showing.is_over)


def label_showing(order: Label, showing: Showing, edits: Edits, now: float) -> OpenLesson | None:
    """None if an earlier lesson of the showing has its views."""
    seen = None if showing.named else showing.verdict().object
    if edits.store.views_in(showing.id):
        edits.label(order, showing.id, [], seen)
        return None
    detections = _detections(showing)
    lesson = edits.label(order, showing.id, detections, seen)
    return OpenLesson(lesson, None, now, len(detections), learning=not showing.is_over)


def follow_edits(showings: Iterable[Showing], edits: Edits, store: Store) -> None:
    """Ends the open lessons that were undone or forgotten, and follows those merged."""
    given = {each.lesson for each in edits.changes}
    for showing in showings:
        if not showing.named and (named := stored_lesson(showing, store)) and named.id in given:
            showing.lesson = named  # it was named in the history
        elif showing.lesson and (stored := store.lesson(showing.lesson.id)):
            showing.lesson.object, showing.lesson.stored = stored.object, stored.views
        elif showing.lesson:
            showing.lesson = stored_lesson(showing, store)  # the one that a correction replaced
        if edits.removed_picture:
            showing.sensory.withhold(edits.removed_picture)


def stored_lesson(showing: Showing, store: Store) -> OpenLesson | None:
    """The lesson on disk that names the showing. It stores nothing more."""
    for lesson in store.lessons_in(showing.id):
        if lesson.object:
            return OpenLesson(lesson.id, lesson.object, 0, lesson.views, learning=False)
    return None


def _detections(showing: Showing) -> list[Detection]:
    showing.admit()  # the teacher vouches for what was seen up to now
    if not showing.sensory.detections:
        raise ShowtellError("All views of this showing were removed; show it again.", "conflict")
    return showing.sensory.detections


def extend_lesson(
    showing: Showing, detections: Sequence[Detection], edits: Edits, knowledge: Knowledge
) -> None:
    """Stores further views in the showing's lesson, which ends if there is no room for them."""
    lesson = showing.lesson
    assert lesson is not None
    if lesson.object is not None and edits.room_in(lesson.object) < len(detections):
        showing.stop_learning()
        return
    try:
        with edits.store.database.transaction():
            views = edits.extend_lesson(lesson.object, lesson.id, detections)
    except ShowtellError:
        showing.stop_learning()
        raise
    lesson.stored += len(detections)
    if lesson.object is not None:
        knowledge.recount(lesson.object)
        vectors = (detection.vector for detection in detections)
        knowledge.objects.extend(lesson.object, dict(zip(views, vectors, strict=True)))
