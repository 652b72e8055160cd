"""Makes the manual's pictures in docs/pictures, from the simulator and the real console.

    uv run python -m scripts.pictures

It needs Chromium and an idle machine, since it plays in real time for about three minutes.
"""

import base64
import io
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
from PIL import Image
from playwright.sync_api import Locator, Page, Request, expect, sync_playwright

from showtell.runtime.launcher import System, launch
from showtell_capture.cameras.sim import Act, Scene, render
from showtell_capture.cameras.sim.table import MOVE_SECONDS
from showtell_common.config.loading import load_settings
from showtell_common.config.settings import Settings
from showtell_common.files import scratch_folder
from showtell_common.ports import listen
from showtell_proto.base import Image as Pixels

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
WINDOW = (1200, 720)
FILM_WIDTH = 800
FILM_RATE = 8
PATIENCE_MS = 60_000
CUP, BOX, BOTTLE, DUCK = "red cup", "blue box", "green bottle", "yellow duck"


class Studio:
    """The console of a system whose camera is the simulator, and the file that cues that."""

    def __init__(self, system: System, page: Page, cue: Path) -> None:
        self.client, self.page, self._cue = system.client, page, cue
        self._lead = page.locator("#answer-lead")
        self._loading: set[Request] = set()
        page.on("request", lambda request: self._loading.add(request))
        page.on("requestfinished", lambda request: self._loading.discard(request))
        page.on("requestfailed", lambda request: self._loading.discard(request))

    def show(self, act: str, until: str | None = None) -> None:
        self._cue.write_text(act)
        if until:
            expect(self._lead).to_have_text(until)

    def name(self, thing: str) -> None:
        self.page.keyboard.type(f"This is a {thing}\n", delay=50)
        expect(self.page.locator("#counter")).to_contain_class("enough")

    def go(self, view: str) -> None:
        self.page.get_by_role("link", name=view, exact=True).click()

    def pause(self, seconds: float) -> None:
        self.page.wait_for_timeout(1000 * seconds)

    def shoot(self, name: str, part: Locator | None = None) -> None:
        self.page.mouse.move(0, 0)
        while self._loading:
            self.pause(0.2)
        self.pause(0.5)
        (part or self.page).screenshot(path=FOLDER / f"{name}.jpg", quality=75)

    @contextmanager
    def filming(self, name: str) -> Iterator[None]:
        frames: dict[int, str] = {}
        session = self.page.context.new_cdp_session(self.page)

        def keep(frame: dict[str, Any]) -> None:
            frames.setdefault(int(frame["metadata"]["timestamp"] * FILM_RATE), frame["data"])
            session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

        session.on("Page.screencastFrame", keep)
        session.send("Page.startScreencast", {"format": "jpeg", "quality": 90})
        yield
        session.send("Page.stopScreencast")
        _save_film(FOLDER / f"{name}.webp", frames)


def _save_film(path: Path, frames: dict[int, str]) -> None:
    """`frames` has a JPEG in Base64 for each tick at which the page was painted."""
    ticks = sorted(frames)
    size = FILM_WIDTH, FILM_WIDTH * WINDOW[1] // WINDOW[0]
    first, *others = (
        Image.open(io.BytesIO(base64.b64decode(frames[tick]))).resize(size) for tick in ticks
    )
    ends = [*ticks[1:], ticks[-1] + FILM_RATE]
    lengths = [1000 * (end - tick) // FILM_RATE for tick, end in zip(ticks, ends, strict=True)]
    first.save(path, save_all=True, append_images=others, duration=lengths, quality=45, method=4)


def photo(act: Act, second: float, take: int = 0) -> Pixels:
    scene = Scene(room=take, person=take, take=take, stereo=False, bench=act.kind == "table")
    return render(scene, [act], second).image


def first_lesson(studio: Studio) -> None:
    studio.show("table")  # this also keeps the simulator's head from turning
    studio.pause(3)
    studio.show("nothing", until="Ready")
    studio.pause(5)
    with studio.filming("teaching"):
        studio.show(CUP, until="Unknown")
        studio.pause(0.7)
        studio.name(CUP)
        studio.pause(2.5)
        studio.show("nothing", until="Ready")
        studio.pause(1.5)
        studio.show(CUP, until="I think this is")
        studio.pause(2.5)
    studio.show("nothing", until="Ready")
    studio.show(BOX, until="Unknown")
    studio.name(BOX)
    studio.shoot("learning")
    studio.go("System")
    studio.pause(2)
    studio.shoot("insights", studio.page.locator("#insights"))
    studio.go("Teach")
    studio.show("nothing", until="Ready")


def from_photos(studio: Studio, folder: Path) -> None:
    for thing in (BOTTLE, DUCK):
        (folder / thing).mkdir(parents=True)
        for number in range(8):
            picture = photo(Act("show", thing, 20), 2 + number, take=number % 3)
            cv2.imwrite(str(folder / thing / f"{number + 1}.jpg"), picture)
    studio.go("Objects")
    studio.page.locator("#chosen-folder").set_input_files(folder)
    expect(studio.page.locator("#report-parts")).to_contain_text(DUCK)
    studio.page.locator("#report-close").click()
    studio.pause(1)
    studio.shoot("objects")
    studio.page.locator("#gallery").get_by_text(CUP).click()
    studio.pause(1.5)
    studio.shoot("views", studio.page.locator("#details"))
    studio.page.locator("#details-close").click()
    studio.go("Teach")
    (answer,) = studio.client.recognize(photo(Act("show", DUCK, 20), 2.5, take=3))
    _save("answer", answer.draw())


def on_the_table(studio: Studio, things: Sequence[str]) -> None:
    studio.show("table")
    studio.pause(5)
    studio.show(f"table {'/'.join(things)}")
    expect(studio.page.locator("#in-view > *")).to_have_count(len(list(filter(None, things))))
    studio.pause(MOVE_SECONDS)
    studio.page.keyboard.type("What's on the table?\n")
    studio.pause(2)
    studio.shoot("table")


def counted(studio: Studio) -> None:
    state = studio.page.locator("#kit-state")
    studio.show(f"table {CUP}/{CUP}/{BOX}/{CUP}/{BOTTLE}")
    expect(state).to_have_text("5 things")
    studio.pause(MOVE_SECONDS)
    expect(state).to_have_text("5 things")
    studio.page.keyboard.type("How many cups are there?\n")
    studio.pause(1)
    studio.page.keyboard.type("Everything is here now\n")
    expect(state).to_have_text("Complete")
    studio.show(f"table {CUP}/{CUP}/{BOX}//{BOTTLE}")
    expect(state).to_have_text("1 missing")
    studio.pause(2)
    studio.shoot("counting")


def searched(studio: Studio, things: tuple[str, ...]) -> None:
    (scene,) = studio.client.find(photo(Act("table", layout=things, before=things), 3, take=1))
    _save("find", scene.draw())


def _save(name: str, picture: Pixels) -> None:
    cv2.imwrite(str(FOLDER / f"{name}.jpg"), picture, [cv2.IMWRITE_JPEG_QUALITY, 75])


@contextmanager
def opened(scratch: Path) -> Iterator[Studio]:
    with listen("127.0.0.1", 0) as probe:
        port = probe.getsockname()[1]
    cue = scratch / "cue"
    settings = Settings.model_validate(
        load_settings({}).model_dump(include={"models", "speech"})
        | {"data": scratch / "data", "camera": f"sim:cue={cue}", "port": port}
        | {"log": {"level": "warning"}}
    )
    with launch(settings) as system, sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, BROWSERS)), None)
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        page = browser.new_page(viewport={"width": WINDOW[0], "height": WINDOW[1]})
        expect.set_options(timeout=PATIENCE_MS)
        page.goto(f"{system.address}/?token={system.token}")
        yield Studio(system, page, cue)


def main() -> None:
    with scratch_folder() as scratch, opened(scratch) as studio:
        first_lesson(studio)
        from_photos(studio, scratch / "photos")
        searched(studio, (DUCK, CUP, "", BOX, "purple ball"))
        on_the_table(studio, (CUP, "", BOX, "", "orange car"))
        counted(studio)


if __name__ == "__main__":
    main()
