"""The browser module, on a page of another origin."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect

from showtell_common.config.settings import Settings
from showtell_common.security.keys import read_token
from tests import scenes
from tests.browser.console import CUP
from tests.running import free_port, up
from tests.waiting import wait_for

EXAMPLE = Path(__file__).parents[2] / "examples" / "camera.html"
GUIDE = Path(__file__).parents[2] / "docs" / "guide" / "web-pages.md"
CONNECT = """async ([port, options]) => {
    const { connect } = await import(`http://127.0.0.1:${port}/console/showtell.js`);
    window.showtell = await connect(options);
}"""
SEND_LARGE_CANVAS = """async () => {
    const stream = await navigator.mediaDevices.getUserMedia({ video: true });
    const video = Object.assign(document.createElement("video"), { srcObject: stream });
    await video.play();
    const canvas = Object.assign(document.createElement("canvas"), { width: 1280, height: 960 });
    setInterval(() => canvas.getContext("2d").drawImage(video, 0, 0, 1280, 960), 100);
    await showtell.send({ elt: canvas });
}"""


@pytest.fixture(scope="module")
def port():
    return free_port()


@pytest.fixture(scope="module")
def site(tmp_path_factory, port):
    folder = tmp_path_factory.mktemp("site")
    snippet = GUIDE.read_text("utf-8").split("```html")[1].split("```")[0]
    for name, text in {"index.html": EXAMPLE.read_text(), "guide.html": snippet}.items():
        (folder / name).write_text(text.replace(":8000/", f":{port}/"))
    (folder / "favicon.ico").touch()
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def running(tmp_path_factory, site, port):
    data = tmp_path_factory.mktemp("pages") / "data"
    with up(data, port=port, SHOWTELL_ALLOWED_ORIGINS=json.dumps([site])) as system:
        system.wait_until_ready()
        yield system


def start(chromium, site, token):
    page = chromium.open(site, "camera").page
    page.get_by_label("Token").fill(token)
    page.get_by_role("button", name="Start").click()
    return page, page.get_by_role("heading")


def test_the_example_sends_its_camera_teaches_and_hears_the_name(chromium, system, site):
    chromium.put_before_camera(CUP)
    page, heading = start(chromium, site, system.token)
    expect(heading).to_have_text("What is this?")
    page.get_by_label("Name").fill("<b>cup</b>")
    page.get_by_role("button", name="Teach").click()
    expect(heading).to_have_text("<b>cup</b>")
    expect(start(chromium, site, system.token)[1]).to_contain_text("Another tab or program")


def test_the_guides_page_teaches_although_typing_stops_the_frames(chromium, system, site):
    alerts, names = [], ["", "cup"]

    def answer(dialog):
        if dialog.type == "alert":
            alerts.append(dialog.message)
            dialog.accept()
        elif "token" in dialog.message:
            dialog.accept(system.token)
        else:
            if name := names.pop(0):
                system.wait_for_percept("offline")
            dialog.accept(name)

    chromium.put_before_camera(CUP)
    system.wait_for_percept("offline")  # the last page's frames have lapsed
    chromium.context.on("dialog", answer)
    page = chromium.open(f"{site}/guide.html", "camera").page
    expect(page.locator("video")).to_be_visible()
    system.wait_for_percept("unknown")
    with page.expect_event("dialog", lambda dialog: dialog.type == "alert"):
        page.get_by_role("heading").click()
    page.get_by_role("heading").click()
    expect(page.get_by_role("heading")).to_have_text("cup")
    assert len(alerts) == 1 and "name" in alerts[0]
    chromium.expect_errors("Failed to load resource: the server responded with a status of 422")


def test_hidden_boxes_are_in_the_pixels_of_the_source(chromium, system, site):
    hidden = [{"object": 1, "name": "cup", "box": [1, 2, 3, 4]}]
    percept = {"type": "percept", "frame_size": [100, 50], "objects": [], "hidden": hidden}
    lines = []
    chromium.context.route_web_socket("**/api/events*", lambda line: lines.append(line))
    chromium.context.route_web_socket("**/camera*", lambda line: line.send("next"))
    page = chromium.open(site).page
    page.evaluate(CONNECT, [system.port, {"token": system.token}])
    page.evaluate("showtell.send(document.querySelector('canvas'))")  # 300 pixels wide
    lines[0].send(json.dumps(percept))
    assert page.wait_for_function("showtell.percept?.hidden[0].box").json_value() == [3, 6, 9, 12]


def test_boxes_are_in_the_pixels_of_a_large_canvas_and_a_restart_is_survived(
    chromium, system, site
):
    chromium.put_before_camera(CUP, count=1)
    system.wait_for_percept("offline")  # the last page's frames have lapsed
    page = chromium.open(site, "camera").page
    page.evaluate(CONNECT, [system.port, {"token": system.token}])
    page.evaluate(SEND_LARGE_CANVAS)
    percept = page.wait_for_function("showtell.objects.length && showtell.percept").json_value()
    (shot,) = scenes.shots(CUP, count=1)
    wanted = [each * 1280 / shot.image.shape[1] for each in shot.box]
    assert percept["objects"][0]["box"] == pytest.approx(wanted, abs=wanted[2] / 4)
    assert percept["frame_size"] == [1280, 960]
    assert "mug" in page.evaluate("showtell.say('This is a mug')")

    system.process_of("status").kill()
    page.wait_for_function("showtell.percept === null")
    page.wait_for_function("showtell.objects[0]?.name === 'mug' && showtell.percept.age < 1")
    page.evaluate("showtell.stop()")
    wait_for(lambda: not system.get("/api/stations")[0]["taken"], "the station to be free")
    chromium.expect_errors("Failed to load resource: net::", "WebSocket connection to")


def test_a_page_needs_an_allowed_origin_and_the_token(chromium, system, site):
    unlisted = site.replace("127.0.0.1", "localhost")
    looking = read_token(Settings(data=system.data))
    for origin, token, cause in [
        (unlisted, system.token, "allowed_origins"),
        (site, "", "token is not this system's"),
        (site, "wrong", "token is not this system's"),
        (site, looking, "read-only"),
    ]:
        page, heading = start(chromium, origin, token)
        expect(heading).to_contain_text(cause)
    with pytest.raises(Error, match="no station “attic”"):
        page.evaluate(CONNECT, [system.port, {"token": looking, "station": "attic"}])
    assert not system.get("/api/stations")[0]["taken"]
    chromium.expect_errors("Failed to load resource", "Access to script")
