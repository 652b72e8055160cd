"""Files that go into the console and come out of it, and a page of another origin."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests import scenes
from tests.browser.console import BOX, CUP, OTHER
from tests.running import showtell, up
from tests.search.table import on_a_table

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def own_site():
    handler = partial(SimpleHTTPRequestHandler, directory=EXAMPLES)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def running(tmp_path_factory, own_site):
    data = tmp_path_factory.mktemp("files") / "data"
    with up(data, SHOWTELL_ALLOWED_ORIGINS=json.dumps([own_site])) as system:
        system.wait_until_ready()
        yield system


def drop(target, *paths):
    """As from a file manager: the browser itself reads the files and folders."""
    box = target.bounding_box()
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "data": data}
    session = target.page.context.new_cdp_session(target.page)
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, **place})


def test_dropped_files_are_taught_and_reported_backed_up_and_restored(chromium, system, tmp_path):
    for name, what in (("cup", CUP), ("box", BOX)):
        scenes.write_showing(tmp_path / "shelf" / name, what, count=3)
    (tmp_path / "shelf" / "cup" / "<b>cut.jpg").write_text("no picture")
    pens = scenes.write_showing(tmp_path / "IMG", OTHER, count=2)
    tab = chromium.open(f"{system.console}#objects")
    page, report, cards = tab.page, tab.page.locator("#report"), tab.page.locator("#gallery a")
    expect(page.locator("#no-objects")).to_be_visible()

    def reported(*texts):
        for text in texts:
            expect(report).to_contain_text(text)
        tab.button("Done").click()

    drop(page.locator("#no-objects"), tmp_path / "shelf")
    reported("Learned 2 objects", "3 pictures used", "<b>cut.jpg")
    expect(cards).to_have_count(2)

    drop(page.locator("#objects-title"), pens)
    page.get_by_label("The object's name").fill("pen")
    page.keyboard.press("Enter")
    reported("Learned 1 object", "2 pictures used")
    chromium.expect_errors("Failed to load resource: the server responded with a status of 409")

    more = scenes.write_showing(tmp_path / "more", CUP, take=1, count=2)
    drop(cards.filter(has_text="cup"), *more.iterdir())
    reported("Learned 1 object")
    taught = sorted(lesson["name"] for lesson in system.get("/api/lessons"))
    assert taught == ["box", "cup", "cup", "pen"]

    with page.expect_download() as download:
        tab.button("Back up").click()
    download.value.save_as(tmp_path / "backup.zip")
    reported("The backup is ready")
    system.http.delete(f"/api/objects/{system.get('/api/objects')[0]['id']}").raise_for_status()
    with page.expect_file_chooser() as chooser:
        tab.button("Restore").click()
    chooser.value.set_files(tmp_path / "backup.zip")
    page.locator("#question").get_by_role("button", name="Restore").click()
    reported("Restored")
    assert sorted(lesson["name"] for lesson in system.get("/api/lessons")) == taught

    drop(page.locator("#objects-title"), pens)
    page.get_by_label("The object's name").fill("other pen")
    page.keyboard.press("Enter")
    reported("Worth a look", "were also taught as “pen”", "I can't tell “other pen” from “pen”")
    chromium.expect_errors("Failed to load resource: the server responded with a status of 409")


def test_a_dropped_or_chosen_photo_is_searched(chromium, system, tmp_path):
    photos = scenes.write_showing(tmp_path / "cup", f"bench {CUP}", count=4).iterdir()
    files = [("files", (photo.name, photo.read_bytes())) for photo in photos]
    system.http.post("/api/teach", data={"name": "<b>cup"}, files=files).raise_for_status()
    table, _ = on_a_table((CUP, 60, 150, 170), (CUP, 380, 200, 170))
    (photo := tmp_path / "table.jpg").write_bytes(scenes.jpeg(table))
    tab = chromium.open(system.console)
    found = tab.page.locator("#found")
    expect(tab.lead).to_have_text("Offline")
    drop(tab.page.locator("#stage"), photo)
    expect(found.get_by_role("listitem")).to_have_text(["<b>cup \u00d7 2"])
    expect(found.locator("polygon")).to_have_count(2)
    tab.button("Done").click()

    tab.page.set_viewport_size({"width": 360, "height": 640})
    tab.go("Objects")
    (damaged := tmp_path / "damaged.jpg").write_text("no picture")
    with tab.page.expect_file_chooser() as chooser:
        tab.button("Search a photo").click()
    chooser.value.set_files([photo, damaged])
    expect(found).to_contain_text("damaged.jpg is not a picture")
    expect(found.locator("figure")).to_be_in_viewport(ratio=1)
    assert len(system.get("/api/lessons")) == 1


def test_the_example_page_recognises_from_its_own_origin(chromium, system, own_site, tmp_path):
    photos = sorted(scenes.write_showing(tmp_path, CUP, count=3).iterdir())
    files = [("files", (photo.name, photo.read_bytes())) for photo in photos]
    system.http.post("/api/teach", data={"name": "cup"}, files=files).raise_for_status()
    page = chromium.open(f"{own_site}/page.html").page
    page.get_by_label("Address").fill(f"http://127.0.0.1:{system.port}")
    page.get_by_label("Token").fill(showtell("token", "--read-only", "--data", system.data).stdout)
    page.get_by_label("Photo").set_input_files(photos[0])
    expect(page.get_by_role("heading")).to_have_text("cup")
