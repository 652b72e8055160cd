"""What the console draws of a station, on a desk, before a class and on a phone."""

import pytest
from playwright.sync_api import expect

from showtell_common.bus.node import Node
from showtell_proto.talk import Say
from tests.browser.puppet import puppet_station
from tests.waiting import wait_for

pytestmark = pytest.mark.slow
GUESSES = [("red cup", 0.87), ("Aunt Erna's very old <b>mug</b> with a lid", 0.09), ("box", 0.004)]
QUESTION = "This does not look like the “red cup” that I know. Is it really the red cup?"
# As iOS does it: the page keeps its size, and only the visual viewport shrinks and moves.
OPEN_KEYBOARD = """() => {
    Object.defineProperties(visualViewport, { height: { value: 350 }, offsetTop: { value: 200 } });
    visualViewport.dispatchEvent(new Event("resize"));
}"""
TOAST = "async (text) => (await import('/console/shell/notices.js')).toast(text)"


def overlap(one, other):
    return all(
        one[at] < other[at] + other[size] and other[at] < one[at] + one[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


@pytest.fixture
def station(tmp_path):
    with puppet_station(tmp_path) as puppet:
        yield puppet


@pytest.fixture
def tab(station, chromium):
    opened = chromium.open(station.console)
    expect(opened.answer).to_have_text("Show me something")
    yield opened
    opened.page.close()


def test_it_shows_hints_guesses_and_enough_sides(station, tab):
    page, bars = tab.page, tab.page.locator("#guesses li")
    for state in ("nothing", "unknown"):
        station.perceive(state, hint=f"A hint on {state}.")
        expect(page.get_by_text(f"A hint on {state}.")).to_be_visible()
    station.perceive("known", GUESSES, name="red cup")
    expect(bars).to_have_text(["red cup87%", f"{GUESSES[1][0]}9%"])
    expect(page.locator("#guesses .chosen")).to_have_text("red cup87%")
    station.perceive("known", GUESSES, name="pen", lesson=1, learning=True, stored=3)
    expect(page.locator("#answer-note")).to_contain_text("Turn it")
    expect(bars).to_have_count(0)
    station.perceive("known", name="pen", lesson=1, learning=True, stored=30)
    expect(page.locator("#answer-note")).to_contain_text("enough sides")


def test_the_outline_is_carried_to_where_the_object_is_now(station, tab):
    station.perceive("unknown")
    outline = tab.page.locator("#outline polygon")
    expect(outline).to_be_visible()
    tab.page.wait_for_function("() => document.getElementById('picture').width > 300")

    def error(shift):
        moved = (outline.get_attribute("transform") or "").removeprefix("translate(")[:-1].split()
        return max(abs(int(got) - wanted) for got, wanted in zip(moved, shift, strict=True))

    for shift in [(83, -31), (-58, 44)]:
        station.shift = shift
        wait_for(lambda shift=shift: error(shift) <= 5, f"the outline to move by {shift}")


def test_it_names_twins_during_a_lesson_and_all_candidates_afterwards(station, tab):
    twins = [{"object": 1, "name": "<b>10 mg"}, {"object": 2, "name": "20 mg"}]
    lesson = {"name": "40 mg", "lesson": 1, "learning": True, "stored": 20}
    station.perceive("known", confused_with=twins, **lesson)
    expect(tab.page.locator("#answer-note")).to_contain_text("tell it from “<b>10 mg” or “20 mg”")
    station.perceive("unknown", candidates=["10 mg", "20 mg", "40 mg"])
    expect(tab.answer).to_have_text("10 mg, 20 mg or 40 mg?")


def test_one_tap_teaches_the_offered_word_to_the_showing_that_it_was_offered_for(station, tab):
    station.perceive("unknown", suggestion="stapler")
    tab.page.route("**/teach", lambda route: route.fulfill(json={}))  # a puppet has no memory
    with tab.page.expect_request("**/api/stations/main/teach") as sent:
        tab.button("Call it “stapler”").click()
    assert sent.value.post_data_json == {"name": "stapler", "showing": "s"}
    station.perceive("nothing")
    expect(tab.page.locator("#suggestion button")).to_have_count(0)


def test_the_class_view_fills_the_screen_until_escape(station, tab):
    station.perceive("known", GUESSES, name="red cup")
    expect(tab.answer).to_have_text("red cup")
    usual = tab.answer.bounding_box()["height"]
    tab.button("Full screen").click()
    expect(tab.page.get_by_role("banner")).to_be_hidden()
    assert tab.answer.bounding_box()["height"] > 1.3 * usual
    tab.page.keyboard.press("Escape")
    expect(tab.page.get_by_role("banner")).to_be_visible()


def test_on_a_phone_all_is_in_sight_with_and_without_the_keyboard(station, tab):
    page = tab.page
    page.set_viewport_size({"width": 390, "height": 664})
    station.perceive("known", GUESSES, name="red cup", categories=["red", "cup"])
    station.send(Say(station="main", text=QUESTION, yes_or_no=True, aloud=False))
    expect(tab.button("Yes")).to_be_visible()
    expect(tab.answer).to_have_text("red cup")

    def check_between(top, bottom):
        parts = ("#scene", "#answer-name", "#sentences .say", "#yes-or-no", "#composer")
        boxes = [page.locator(part).bounding_box() for part in parts]
        assert all(top <= box["y"] and box["y"] + box["height"] <= bottom for box in boxes), boxes
        assert all(box["height"] > 20 and box["x"] + box["width"] <= 390 for box in boxes), boxes
        assert boxes[2]["y"] >= page.locator("#scroller").bounding_box()["y"], "it is cut off"

    check_between(0, page.get_by_role("navigation", name="Views").bounding_box()["y"])
    tab.box.focus()
    page.evaluate(OPEN_KEYBOARD)
    check_between(200, 550)


@pytest.mark.parametrize("size", [(1280, 720), (800, 600), (390, 664)])
def test_a_toast_neither_covers_nor_moves_a_button(station, tab, size):
    page = tab.page
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    station.send(Say(station="main", text=QUESTION, yes_or_no=True, aloud=False))
    expect(tab.button("Yes")).to_be_visible()
    controls = page.locator("button, input, nav a").filter(visible=True)
    before = [each.bounding_box() for each in controls.all()]
    page.evaluate(TOAST, QUESTION)
    toast = tab.toast.bounding_box()
    assert [each.bounding_box() for each in controls.all()] == before
    assert toast["height"] > 20 and not any(overlap(toast, box) for box in before)


def test_a_station_that_does_not_exist_is_not_replaced_by_another(station, tab):
    station.send(Say(station="main", text=QUESTION, aloud=False))
    expect(tab.last_reply).to_have_text(QUESTION)
    tab.page.goto(f"{station.console}&station=anna")
    expect(tab.curtain).to_contain_text("There is no station “anna”")
    expect(tab.page.get_by_role("link", name="main")).to_be_visible()
    expect(tab.box).to_be_hidden()
    expect(tab.page.locator("#sentences li")).to_have_count(0)
    with Node("capture", station.settings, station="anna").in_background():
        expect(tab.box).to_be_visible()
        expect(tab.page.get_by_role("link", name="anna")).to_have_attribute("aria-current", "true")


def test_the_first_tap_starts_speech_as_ios_demands(tab):
    assert tab.spoken() == []
    for _ in range(2):
        tab.answer.click()
    assert tab.spoken() == [""]


def test_a_station_that_has_gone_is_listed_until_it_is_removed(station, tab):
    tab.go("System")
    listed = tab.page.locator("#stations a")
    with Node("capture", station.settings, station="porch").in_background():
        expect(listed).to_have_text(["main", "porch"])
        expect(tab.button("Remove station porch")).to_be_hidden()
    expect(tab.page.get_by_role("row", name="porch")).to_contain_text("gone")
    tab.button("Remove station porch").click()
    expect(listed).to_have_text(["main"])
    expect(tab.page.get_by_role("row", name="porch")).to_have_count(0)
