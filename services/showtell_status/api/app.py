"""The web application: guard, routes, errors and the console."""

import mimetypes
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from showtell_common.bus.identity import RELEASE
from showtell_common.config.settings import Settings
from showtell_common.errors import STATUS_CODES, ShowtellError
from showtell_common.security.keys import api_token, read_token
from showtell_status.api import (
    ERRORS,
    backup,
    find,
    history,
    lessons,
    monitoring,
    objects,
    sockets,
    speech,
    stations,
    uploads,
)
from showtell_status.api.guard import Guard
from showtell_status.api.login import Tickets, login_router
from showtell_status.service import StatusService

CONSOLE = Path(__file__).parents[1] / "console"


def create_app(settings: Settings, service: StatusService, tickets: Tickets) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(
        title="showtell",
        version=RELEASE,
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False},
    )
    app.state.service = service
    app.state.senders = set()
    token = api_token(settings)
    if token == read_token(settings):
        raise ShowtellError("The read-only token must differ from the token.")
    app.add_middleware(Guard, settings=settings)
    if settings.allowed_origins:
        # It stands before the guard, since a browser's preflight request carries no token.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allowed_origins,
            allow_methods=["*"],
            allow_headers=["Authorization"],
        )

    @app.exception_handler(ShowtellError)
    async def refused(request: Request, error: ShowtellError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, STATUS_CODES[error.reason])

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        if isinstance(error.body, bytes):  # FastAPI parses only what is declared as JSON
            sentence = "Send the body as JSON, with the header Content-Type: application/json."
            return await refused(request, ShowtellError(sentence))
        first = error.errors()[0]
        where = " ".join(map(str, first["loc"])).encode(errors="replace").decode()
        # pydantic would quote the regular expression.
        cause = "Its form is not valid" if "pattern" in first.get("ctx", {}) else first["msg"]
        return await refused(request, ShowtellError(f"In the {where}: {cause}."))

    documented_token = [Depends(HTTPBearer(auto_error=False))]  # the guard does the checking
    for subject in (objects, history, stations, speech, uploads, find, lessons, backup):
        app.include_router(
            subject.router, prefix="/api", dependencies=documented_token, responses=ERRORS
        )
    app.include_router(sockets.router, prefix="/api")
    app.include_router(speech.socket_router, prefix="/api")
    app.include_router(monitoring.router)
    app.include_router(login_router(token, tickets))
    # Windows may have .js registered as plain text, which browsers refuse to run as a module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/console", StaticFiles(directory=CONSOLE))
    app.add_route("/", _front_page, include_in_schema=False)
    return app


async def _front_page(request: Request) -> FileResponse:
    return FileResponse(CONSOLE / "index.html")
