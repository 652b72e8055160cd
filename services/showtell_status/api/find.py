"""`find` on uploaded pictures."""

from fastapi import APIRouter
from pydantic import BaseModel

from showtell_common.errors import ShowtellError
from showtell_common.media.pictures import read_photo
from showtell_proto.work import Found
from showtell_status.api import Service
from showtell_status.api.receiving import Received, described
from showtell_status.api.uploads import in_turn, watcher_for

router = APIRouter(tags=["uploads"])


class Scene(BaseModel):
    source: str
    objects: list[Found] = []
    error: str | None = None
    """Why the picture could not be read or searched."""


@router.post("/find", openapi_extra=described(bare="image/jpeg"))
async def find(service: Service, upload: Received) -> list[Scene]:
    """Finds the taught objects in each picture. It is refused only if none can be searched."""
    watcher = watcher_for(service, upload)

    def search() -> list[Scene]:
        scenes, errors = [], []
        for path, source in upload.sent_as.items():
            try:
                with path.open("rb") as content:
                    photo = read_photo(content, source)
                scenes.append(Scene(source=source, objects=watcher.find(photo, upload.remote)))
            except ShowtellError as error:
                if error.reason in ("unavailable", "conflict"):  # no fault of this picture
                    raise
                errors.append(error)
                scenes.append(Scene(source=source, error=str(error)))
        if len(errors) == len(scenes):
            raise errors[0]
        return scenes

    return await in_turn(search)
