"""The Objects view, and names that look like something else."""

import re

from playwright.sync_api import expect

from tests import scenes
from tests.browser.console import BOX, CUP, OTHER

AWKWARD = ["<img src=x onerror=alert(1)>", "--help", "../x", "Müslischale 茶碗"]
IS_DRAWN = """(canvas) => new Promise(function look(resolve) {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    data.includes(255) ? resolve(true) : setTimeout(look, 50, resolve);
})"""


def teach(system, name, what, count=5):
    pictures = scenes.images(what, count=count)
    files = [("files", ("view.jpg", scenes.jpeg(picture))) for picture in pictures]
    system.http.post("/api/teach", data={"name": name}, files=files).raise_for_status()


def test_the_gallery_renames_merges_removes_undoes_and_forgets(chromium, system):
    for name, what in ((CUP, CUP), ("twin", CUP), (BOX, BOX), (OTHER, OTHER)):
        teach(system, name, what)
    tab = chromium.open(f"{system.console}#objects")
    page, cards = tab.page, tab.page.locator("#gallery > li")
    details, question = page.locator("#details"), page.locator("#question")
    expect(cards).to_have_count(4)
    expect(cards.filter(has_text=BOX).locator(".tags li")).to_have_text(BOX.split())
    assert cards.first.locator("canvas").evaluate(IS_DRAWN)

    page.get_by_role("searchbox").fill("TWI")
    expect(cards).to_have_count(1)
    cards.get_by_role("link").focus()
    page.keyboard.press("Enter")
    expect(details.get_by_role("link")).to_contain_text([CUP])
    details.get_by_label("Name", exact=True).fill(CUP.upper())
    page.keyboard.press("Enter")
    question.get_by_role("button", name="Merge").click()
    chromium.expect_errors("Failed to load resource: the server responded with a status of 409")
    expect(details).to_be_hidden()
    page.get_by_role("searchbox").clear()
    expect(cards).to_have_count(3)

    cards.filter(has_text=BOX).click()
    details.get_by_label("Name", exact=True).fill(" ")
    tab.button("Rename").click()
    expect(tab.toast).to_have_text("The name is empty.")
    chromium.expect_errors("Failed to load resource: the server responded with a status of 422")
    details.get_by_label("Name", exact=True).fill("parcel")
    tab.button("Rename").click()
    expect(details.get_by_role("heading", name="parcel")).to_be_visible()

    views = details.get_by_role("button", name="Remove view")
    count = views.count()
    assert views.first.locator("canvas").evaluate(IS_DRAWN)
    views.first.click()
    tab.button("Remove").click()
    expect(views).to_have_count(count - 1)
    tab.toast.get_by_role("button", name="Undo").click()
    expect(views).to_have_count(count)

    tab.button("Forget").click()
    page.keyboard.press("Escape")
    assert "parcel" in system.names()
    tab.button("Forget").click()
    question.get_by_role("button", name="Forget").click()
    expect(details).to_be_hidden()

    page.get_by_role("button", name=f"Erase the lesson about {OTHER}").click()
    question.get_by_role("button", name="Erase").click()
    expect(cards).to_have_count(1)
    assert [name.lower() for name in system.names()] == [CUP]


def test_awkward_names_stay_text_on_the_page_and_in_the_voice(chromium, system):
    for name, what in zip(AWKWARD, scenes.NAMES, strict=False):
        teach(system, name, what)
    chromium.put_before_camera(CUP, count=5)
    tab = chromium.open(system.console, "camera")
    expect(tab.answer).to_have_text(AWKWARD[0])
    for name in AWKWARD:
        tab.type(f"Forget {name}")
        expect(tab.page.locator("#sentences .heard bdi").last).to_have_text(f"Forget {name}")
        expect(tab.page.locator("#sentences")).to_contain_text(f"forget “{name}”")
        assert f"forget “{re.sub('[<>]', ' ', name)}”" in " ".join(tab.spoken())
    tab.stop_camera()
    tab.go("Objects")
    for name in AWKWARD:
        tab.page.locator("#gallery").get_by_role("link", name=name).click()
        expect(tab.page.locator("#details-name")).to_have_text(name)
        expect(tab.page.locator("#details-lessons bdi")).to_have_text(name)
        tab.button("Close").click()
    expect(tab.page.locator("img")).to_have_count(2)  # the logo, and where it was last seen


def test_every_view_fits_a_small_phone_and_names_its_controls(chromium, system):
    teach(system, "W" * 80, CUP, count=3)
    tab = chromium.open(system.console)
    tab.page.set_viewport_size({"width": 320, "height": 568})
    for view, awaited in (("Teach", "#choices"), ("System", "tbody tr"), ("Objects", "#gallery a")):
        tab.go(view)
        expect(tab.page.locator(awaited).first).to_be_visible()
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 320
        outline = tab.page.locator("body").aria_snapshot()
        assert not re.search(r"- (button|link|switch|textbox|searchbox)(?! \")", outline), outline


def test_the_tutorial_ends_with_a_lesson_and_a_forgotten_name_leaves_the_talk(chromium, system):
    tab = chromium.open(system.console)
    steps, lines = tab.page.locator("#steps"), tab.page.locator("#sentences bdi")
    expect(steps).not_to_have_attribute("hidden", "")
    teach(system, "Heir-Loom", CUP)
    expect(steps).to_have_attribute("hidden", "")
    for sentence in ("where is my heirlom", "rename heir loom to keepsake", "yes", "undo it all"):
        system.say(sentence)
    system.say("where is my keepsake")
    expect(tab.last_reply).to_contain_text("keepsake")
    (known,) = system.get("/api/objects")
    system.http.delete(f"/api/objects/{known['id']}").raise_for_status()
    for _ in range(2):
        expect(tab.page.locator("#talk")).to_contain_text("undo it all")
        expect(lines.filter(has_text=re.compile("heir|keepsake", re.IGNORECASE))).to_have_count(0)
        tab.page.reload()
