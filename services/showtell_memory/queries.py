"""The answers to orders that change nothing."""

from collections.abc import Callable

from showtell_common.errors import ShowtellError
from showtell_memory import health, search
from showtell_memory.edits import no_such_object, no_such_view
from showtell_memory.history.recording import Recorder
from showtell_memory.history.review import review
from showtell_memory.knowledge import NEW_FEATURES, Knowledge
from showtell_memory.showings.footage import recognize
from showtell_memory.storage.store import Store
from showtell_memory.undoing import undoable
from showtell_proto import commands, outcomes
from showtell_proto.knowledge import Lesson, MemoryState, ObjectDetails


def answer(
    order: commands.Query,
    store: Store,
    knowledge: Knowledge,
    recorder: Recorder,
    state: Callable[[], MemoryState],
) -> outcomes.Outcome:
    match order:
        case commands.Recognize() | commands.Judge() if knowledge.is_blind:
            raise ShowtellError(NEW_FEATURES, "unavailable")
        case commands.Recognize():
            return recognize(order.footage, knowledge)
        case commands.Judge():
            return search.judge(order, knowledge)
        case commands.ListObjects():
            return outcomes.Objects(objects=knowledge.listing())
        case commands.DescribeObject():
            return outcomes.Details(details=details(order.object, store, knowledge, recorder))
        case commands.ListTwins():
            return outcomes.Twins(twins=knowledge.twins_of(order.object))
        case commands.ReadView():
            return read_view(order.view, store)
        case commands.ReadSighting():
            if (picture := recorder.last_picture(order.object)) is None:
                raise ShowtellError(
                    f"There is no picture of where object {order.object} was.", "missing"
                )
            return outcomes.ViewPictures(picture=picture, mask=b"")
        case commands.ListHistory():
            recorder.save()
            known = None if order.name is None else store.object_named(order.name) or 0
            return outcomes.PastShowings(showings=store.history.listing(order, known))
        case commands.ReadCutout():
            if (picture := store.history.picture(order.showing)) is None:
                raise ShowtellError(f"There is no picture of showing {order.showing}.", "missing")
            return outcomes.ViewPictures(picture=picture, mask=b"")
        case commands.ListReview():
            recorder.save()
            return review(store.history, knowledge)
        case commands.CheckLessons():
            return health.check(order, store, knowledge)
        case commands.ListLessons():
            return outcomes.Lessons(lessons=lessons(store, knowledge))
        case commands.ListCategories():
            return outcomes.Categories(facets=knowledge.categories.facets.categories)
        case commands.DescribeMemory():
            return outcomes.State(state=state())
        case commands.ReadLog():
            return outcomes.Changes(changes=store.log.newest(order.limit))
        case commands.DescribeUndo():
            return outcomes.Changes(changes=undoable(order.station, store))


def lessons(store: Store, knowledge: Knowledge) -> list[Lesson]:
    facets = knowledge.categories.facets
    return [
        each.model_copy(update={"categories": facets.listed(facets.in_name(each.name))})
        if each.name
        else each
        for each in store.lessons()
    ]


def details(
    object_id: int, store: Store, knowledge: Knowledge, recorder: Recorder
) -> ObjectDetails:
    if object_id not in knowledge.names:
        raise no_such_object(object_id)
    return ObjectDetails(
        **dict(knowledge.known(object_id)),
        stored=[stored for view in store.views_of(object_id) if (stored := store.view(view))],
        look_alikes=knowledge.look_alikes(object_id),
        last_seen=recorder.sightings().get(object_id),
    )


def read_view(view: int, store: Store) -> outcomes.ViewPictures:
    if (pictures := store.pictures(view)) is None:
        raise no_such_view(view)
    return outcomes.ViewPictures(picture=pictures[0], mask=pictures[1])
