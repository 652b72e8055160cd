"""`find` on uploaded pictures and videos."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from showtell_common.errors import ShowtellError
from showtell_common.footage.inventory import Inventory, as_csv, expected_counts
from showtell_common.media.bundles import sent_files
from showtell_proto.commands import ListObjects
from showtell_status.api import Service
from showtell_status.api.receiving import Received, described
from showtell_status.api.uploads import in_turn, watcher_for

router = APIRouter(tags=["uploads"])
EXPECT = {
    "type": "array",
    "items": {"type": "string"},
    "description": "Each is NAME or NAME=COUNT.",
}


class Scene(Inventory):
    """All that was found in one picture or video."""


@router.post(
    "/find",
    response_model=list[Scene],
    response_model_exclude_unset=True,
    responses={200: {"content": {"text/csv": {}}}},
    openapi_extra=described(bare="image/jpeg", expect=EXPECT),
)
async def find(
    service: Service,
    upload: Received,
    expect: Annotated[list[str] | None, Query()] = None,
    format: Literal["json", "csv"] = "json",
) -> Any:
    """Finds and counts the taught objects in each picture or video.

    Each `expect`, in the form or the query, is `NAME` or `NAME=COUNT`. `?format=csv` gives the
    counts as CSV. The upload is refused only if no file can be searched.
    """
    watcher, entries = watcher_for(service, upload), [*(expect or []), *upload.expected]

    def search() -> list[Scene]:
        expected, scenes, errors = None, [], []
        if entries:
            expected = expected_counts(entries, upload.remote.ask(ListObjects()).objects)
        for file in sent_files(upload.sent_as):
            try:
                found = watcher.search(file, upload.remote)
                scenes.append(Scene.of(file.shown, found.things, expected, found.problem))
            except ShowtellError as error:
                if error.reason in ("unavailable", "conflict"):  # no fault of this file
                    raise
                errors.append(error)
                scenes.append(Scene(source=file.shown, error=str(error)))
        if len(errors) == len(scenes):
            raise errors[0]
        return scenes

    scenes = await in_turn(search)
    if format == "csv":
        return Response(as_csv(scenes), media_type="text/csv")
    return [
        e.model_dump(exclude={"missing", "extra"} if e.missing is None else None) for e in scenes
    ]
