"""The Teach view of one running system, whose camera is the browser's."""

import re
import time
from contextlib import suppress
from operator import gt

from playwright.sync_api import expect

from showtell_capture.cameras.sim.table import MOVE_SECONDS
from showtell_capture.parameters import TRACKING
from tests import scenes
from tests.browser.console import BOX, CUP, OTHER, SLOW_TURN, wait_until_later
from tests.running import showtell, up
from tests.waiting import wait_for


def frames_seen(system):
    services = system.get("/status")["services"]
    (capture,) = [each for each in services if each["service"] == "capture"]
    return capture["counts"]["done"]


def outcomes(system):
    """The counts of known, unknown and taught."""
    page = system.http.get("/metrics").text
    kinds = ("known", "unknown", "taught")
    return [float(re.search(f'{kind}_total{{station="main"}} (.*)', page)[1]) for kind in kinds]


def keeps_seeing(system):
    enough = frames_seen(system) + 10
    wait_for(lambda: frames_seen(system) > enough, "more frames")


def test_it_learns_from_the_camera_by_typing_and_recognises_later(chromium, system):
    before = outcomes(system)
    chromium.put_before_camera(CUP, count=SLOW_TURN)
    tab = chromium.open(system.console, "camera")
    expect(tab.answer).to_have_text("What is this?")
    assert "token" not in tab.page.url
    expect(tab.page.locator("#outline polygon")).to_have_attribute("points", re.compile(r"\d+,\d+"))
    expect(tab.page.locator("#scene")).to_have_css("scale", "-1 1")

    tab.page.keyboard.type("This is my mug\n")
    expect(tab.answer).to_have_text("my mug")
    expect(tab.page.locator("#counter")).to_have_text(re.compile(r"\d\d+ views"))

    tab.stop_camera()
    wait_until_later(system)
    chromium.put_before_camera(CUP, take=1, room=0)
    tab.button("Use this camera").click()
    expect(tab.lead).to_have_text("I think this is")
    expect(tab.answer).to_have_text("my mug")
    expect(tab.page.get_by_role("link", name="Nearest view")).to_be_visible()
    expect(tab.last_reply).to_have_text(re.compile("^(I think this|This) is “my mug”"))
    tab.type("yes")  # there is no button if it is sure
    wait_for(lambda: [each["name"] for each in system.get("/api/lessons")] == ["my mug"] * 2)
    expect(tab.button("Yes")).to_be_hidden()
    wait_for(lambda: all(map(gt, outcomes(system), before)), "each count to rise")
    expect(tab.page.locator("#last-lesson")).to_contain_text("my mug")
    tab.button("Undo the last lesson").click()
    expect(tab.toast).to_contain_text("Undid")
    assert len(system.get("/api/lessons")) == 1
    tab.go("System")
    expect(tab.page.locator("#legend")).to_contain_text(re.compile(r"(term views|prototypes)[1-9]"))


def test_a_name_goes_to_what_was_shown_when_typing_began(chromium, system):
    chromium.put_before_camera(CUP)
    tab = chromium.open(system.console, "camera")
    expect(tab.answer).to_have_text("What is this?")
    tab.box.fill("This is the")
    tab.stop_camera()
    expect(tab.page.get_by_text("when you began to type")).to_be_visible()
    tab.box.press("End")
    tab.page.keyboard.insert_text(" mug")
    tab.box.press("Enter")
    expect(tab.last_reply).to_contain_text("Okay")
    assert system.names() == ["mug"]


def test_a_second_tab_watches_and_then_takes_over(chromium, system):
    chromium.put_before_camera(scenes.WAVING, count=4)
    first = chromium.open(system.console, "camera")
    wait_for(lambda: system.get("/api/stations")[0]["taken"])
    second = chromium.open(str(system.http.base_url))
    expect(second.page.locator("#source")).to_contain_text("Another tab or program")
    expect(second.page.locator("#picture")).to_have_attribute("height", re.compile(r"\d+"))
    expect(second.page.locator("#scene")).to_have_css("scale", "none")
    # As a browser slows a tab that is in the background, only more so.
    first.page.evaluate("() => { for (let id = setTimeout(() => {}); id; id--) clearTimeout(id) }")
    keeps_seeing(system)

    first.page.close()
    expect(second.curtain).to_contain_text("The station is free")
    second.button("Use this camera").click()
    expect(second.page.locator("#source")).to_have_text("Your camera")
    keeps_seeing(system)


def test_without_a_camera_it_plays_pictures_and_videos(chromium, system, tmp_path):
    tab = chromium.open(system.console)
    expect(tab.curtain).to_contain_text("The camera was refused")

    def play(*paths):
        with tab.page.expect_file_chooser() as chooser:
            tab.button("Play a video or pictures").click()
        chooser.value.set_files(paths)

    (tmp_path / "notes.jpg").write_text("no picture")
    play(tmp_path / "notes.jpg")
    expect(tab.curtain).to_contain_text("notes.jpg is no picture")

    (tmp_path / "night.jpg").write_bytes(scenes.jpeg(scenes.images(CUP)[0] // 12))
    play(tmp_path / "night.jpg")
    expect(tab.page.locator("#hint")).to_contain_text("dark")
    tab.stop_camera()

    play(scenes.write_video(tmp_path / "clip.webm", BOX))
    expect(tab.answer).to_have_text("What is this?")
    expect(tab.page.locator("#scene")).to_have_css("scale", "none")


def test_the_simulator_stands_in_and_the_system_view_shows_how_it_sees(chromium, system):
    tab = chromium.open(system.console)
    tab.button("Try the simulator").click()
    expect(tab.page.locator("#picture")).to_be_visible()
    tab.go("System")
    for insight in ("Depth", "Attention", "Mask"):
        picture = tab.page.get_by_role("img", name=insight)
        expect(picture).to_have_attribute("width", re.compile(r"\d\d\d"))
    expect(tab.page.get_by_role("row", name="vision")).to_contain_text(re.compile(r"/s.*\d ms"))
    expect(tab.page.locator("#stations")).to_contain_text("Fed by a browser")

    tab.go("Teach")
    tab.stop_camera()
    chromium.put_before_camera(OTHER, count=4)
    chromium.context.grant_permissions(["camera"])
    tab.button("Use this camera").click()
    tab.go("System")
    expect(tab.page.get_by_text("This camera measures no depth.")).to_be_visible()


def test_it_asks_for_the_token_and_takes_a_ticket(chromium, system):
    tab = chromium.open(str(system.http.base_url))
    for token, result in (("wrong", "not this system's"), (system.token, "Ready")):
        tab.page.get_by_label("Token").fill(token)
        tab.button("Open").click()
        expect(tab.page.locator("#login-problem, #health", has_text=result)).to_be_visible()
    chromium.expect_errors("Failed to load resource: the server responded with a status of 401")

    tab.page.evaluate("localStorage.clear()")
    ticket = system.http.post("/api/ticket").json()["ticket"]
    for _ in range(2):  # as when the browser restores its tabs
        tab.page.goto(f"{system.http.base_url}/?ticket={ticket}")
        expect(tab.page.locator("#health")).to_have_text("Ready")
    assert "ticket" not in tab.page.url
    chromium.expect_errors("Failed to load resource: the server responded with a status of 401")


def test_the_read_only_token_is_offered_nothing_that_it_may_not_do(chromium, system):
    token = showtell("token", "--read-only", "--data", system.data).stdout.strip()
    tab = chromium.open(f"{system.http.base_url}/?token={token}", "camera")
    expect(tab.curtain).to_contain_text("No browser is this station's camera")
    expect(tab.page.get_by_text("can look, but change nothing")).to_be_visible()
    expect(tab.page.get_by_role("main").get_by_role("button")).to_have_text(["Full screen"])


def test_it_reconnects_by_itself(chromium, system):
    chromium.put_before_camera(scenes.ROOM, count=2)
    tab = chromium.open(system.console, "camera")
    wait_for(lambda: system.get("/api/stations")[0]["taken"], "the camera")
    system.process_of("status").kill()
    system.wait_until_ready()
    keeps_seeing(system)
    expect(tab.lead).to_have_text("Ready")
    tab.type("What do you know?")
    expect(tab.last_reply).to_have_text("I don't know any object yet.")
    expect(tab.page.locator("#health")).to_have_text("Ready")
    chromium.expect_errors("Failed to load resource: net::", "WebSocket connection to")


def test_it_starts_although_requests_for_its_code_were_dropped(chromium, system):
    """The encoder is fetched last, when the camera starts, and may meet a restart of status."""
    for script in ("sources.js", "encoder.js"):
        chromium.context.route(f"**/{script}", lambda route: route.abort(), times=1)
    chromium.put_before_camera(scenes.ROOM, count=2)
    wait_for(lambda: system.percept()["state"] == "offline", "the last tab's frames to lapse")
    tab = chromium.open(system.console, "camera")
    expect(tab.lead).to_have_text("Ready")
    chromium.expect_errors("Failed to load resource: net::")


def test_any_outline_can_be_named_and_the_gallery_says_where_it_was_seen(chromium, tmp_path):
    (tmp_path / "cue").write_text("table")
    with up(tmp_path / "data", "--camera", f"sim-mono:cue={tmp_path / 'cue'}") as system:
        system.wait_for_percept("nothing")
        tab = chromium.open(system.console)
        page, things = tab.page, tab.page.locator("#in-view button")
        expect(tab.lead).to_have_text("Ready")

        def put_things_down():
            """The hand moves by the clock. What a busy machine did not see arrive is furniture."""
            (tmp_path / "cue").write_text("table")
            expect(things).to_have_count(0)
            keeps_seeing(system)
            (tmp_path / "cue").write_text(f"table {CUP}////{BOX}")
            laid = time.time() + 2 * MOVE_SECONDS + TRACKING.rest_seconds
            wait_for(lambda: (system.percept()["time"] or 0) > laid, "the hand to have left")
            with suppress(AssertionError):
                expect(things).to_have_count(2, timeout=30_000)
                return True

        def wait_for_names(wanted):
            """By place, since the search may also find other pictures on the wall."""

            def names_at(x, y):
                return [
                    each["name"]
                    for each in objects
                    if 0 <= x - each["box"][0] < each["box"][2]
                    and 0 <= y - each["box"][1] < each["box"][3]
                ]

            def are_right():
                objects[:] = system.percept()["objects"]
                return all(names_at(*place) == [name] for place, name in wanted.items())

            objects = []
            wait_for(are_right, (wanted, objects))

        def point(x, y):
            area = page.locator("#in-view").bounding_box()
            return area["x"] + x * area["width"] / 480, area["y"] + y * area["height"] / 360

        wait_for(put_things_down, "two outlines", timeout=150)
        page.mouse.click(*point(60, 240))
        chosen = page.locator("#in-view .chosen")
        assert chosen.bounding_box()["x"] < point(60, 240)[0]
        page.keyboard.type("mug\n")
        expect(page.locator("#in-view").get_by_text("mug")).to_be_visible()
        expect(chosen).to_have_count(0)
        wait_for_names({(60, 240): "mug", (420, 235): None})

        page.mouse.move(*point(135, 75))
        page.mouse.down()
        page.mouse.move(*point(190, 145), steps=3)
        page.mouse.up()
        expect(tab.box).to_have_value("This is a ")
        page.keyboard.type("painting\n")
        wait_for(lambda: sorted(system.names()) == ["mug", "painting"], "the lesson")
        wait_for_names({(60, 240): "mug", (160, 110): "painting", (420, 235): None})
        outside = system.http.post("/api/stations/main/box", json={"box": [470, 0, 50, 50]})
        assert outside.is_client_error and "inside the picture" in outside.text

        tab.go("Objects")
        page.get_by_role("heading", name="mug").click()
        expect(page.locator("#last-seen")).to_contain_text("at the station main")
        expect(page.locator("#last-seen img")).to_have_js_property("naturalWidth", 256)
        page.close()
