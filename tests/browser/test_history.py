"""History, Review and Memory's health, before a real memory that has seen made-up things."""

import csv
import json
from contextlib import closing
from io import StringIO

import httpx
import pytest
from playwright.sync_api import expect

from showtell.cli import objects as commands
from showtell_common.timing import Every
from showtell_memory.service import MemoryService
from showtell_proto.sight import Footage
from tests.browser.puppet import puppet_station
from tests.browser.test_objects import IS_DRAWN
from tests.memory.made_up import SPACES, Desk, pictured, views_of

AWKWARD = '=1+1 <b>"Müsli", 茶碗</b>'
FITS = "document.documentElement.scrollWidth <= innerWidth"


def teach(desk, name, thing, sides=range(5)):
    return desk.teach(name, Footage(frames=5, detections=[pictured(thing, e) for e in sides]))


@pytest.fixture
def data(tmp_path):
    desk = Desk(tmp_path)
    with closing(desk.memory):
        teach(desk, AWKWARD, "bowl")
        for take, thing in enumerate(["box", "bowl", "pen", "box", "box"]):
            desk.pass_by(thing, range(20 * take, 20 * take + 12), "door" if take == 2 else "main")
        teach(desk, "cup", "cup")
        teach(desk, "cup", "bowl", range(200, 205))
    return tmp_path


@pytest.fixture
def station(data):
    with puppet_station(data) as puppet, MemoryService(puppet.settings, SPACES).in_background():
        yield puppet


@pytest.fixture
def phone(station, chromium):
    tab = chromium.open(station.console)
    tab.page.set_viewport_size({"width": 360, "height": 700})
    yield tab
    tab.page.close()


def test_the_history_is_filtered_saved_taught_and_cleared(phone):
    page, rows = phone.page, phone.page.locator("#past h2")
    phone.go("History")
    expect(rows).to_have_text(["Unknown"] * 3 + [AWKWARD, "Unknown"])
    assert page.locator("#past canvas").first.evaluate(IS_DRAWN) and page.evaluate(FITS)
    page.get_by_label("Only this object").fill(AWKWARD)
    expect(rows).to_have_text([AWKWARD])
    with page.expect_download() as saved:
        phone.button("Save as CSV").click()
    (row,) = csv.DictReader(StringIO(saved.value.path().read_text(encoding="utf-8-sig")))
    assert row["name"] == f"'{AWKWARD}"
    page.get_by_label("Only this object").clear()
    page.get_by_label("Only this station").select_option("main")
    expect(rows).to_have_count(4)
    phone.button("Name").first.click()
    page.get_by_label("The object's name").fill("box")
    page.keyboard.press("Enter")
    expect(rows.first).to_have_text("box")
    phone.button("Clear all").click()
    phone.button("Clear").click()
    expect(rows).to_have_count(0)


def test_a_group_is_named_and_dismissed_and_a_lesson_is_moved(phone):
    page, groups = phone.page, phone.page.locator("#groups > li")
    phone.go("Review")
    expect(groups.first.locator("canvas")).to_have_count(3)
    assert page.evaluate(FITS)
    groups.first.locator(".pictures button").first.click()
    groups.first.get_by_label("What is it?").fill("box")
    page.keyboard.press("Enter")
    expect(phone.toast).to_contain_text("Learned “box” from 2 showings.")
    phone.button("It is box").click()
    expect(groups).to_have_count(1)
    phone.button("Dismiss").click()
    expect(page.locator("#no-review")).to_be_visible()
    expect(phone.toast).to_contain_text("Dismissed")
    phone.button("Undo").click()
    expect(groups).to_have_count(1)

    phone.go("Objects")
    phone.go("Check memory")
    expect(page.locator("#findings h2")).to_have_text(["A lesson looks misnamed"])
    assert page.locator("#findings canvas").last.evaluate(IS_DRAWN) and page.evaluate(FITS)
    phone.button(f"Move to “{AWKWARD}”").click()
    expect(page.locator("#healthy")).to_be_visible()


def test_a_tap_on_a_guess_answers_for_that_showing(station, phone):
    views, due = views_of((600, (1, "held", "bowl"))), Every(0.1)
    station.tick = lambda now: due.due(now) and station.send(next(views))
    phone.page.get_by_title("It is “cup”").click()
    expect(phone.lead).to_have_text("Learning")
    expect(phone.answer).to_have_text("cup")


def test_the_commands_and_the_api_agree_with_and_without_a_system(data, request, capsys):
    def printed():
        commands.history(as_json=True, data=data)
        commands.check(as_json=True, data=data)
        commands.history(as_csv=True, data=data)
        past, found, table = capsys.readouterr().out.split("\n", 2)
        return json.loads(past), json.loads(found), table

    past, found, table = alone = printed()
    assert len(past) == 5 and found[0]["lesson"] == 3
    settings = request.getfixturevalue("station").settings
    assert printed() == alone
    options = {"headers": {"Authorization": f"Bearer {settings.token}"}, "trust_env": False}
    with httpx.Client(base_url=f"http://127.0.0.1:{settings.port}/api", **options) as http:
        assert (http.get("/history").json(), http.get("/check").json()) == (past, found)
        assert http.get("/history?format=csv").text == table
        assert http.get(f"/history?limit=2&before={past[0]['id']}").json() == past[1:3]
        for query in ("limit=0", "since=nan", "station=../x", "format=xml"):
            assert http.get(f"/history?{query}").status_code == 422
        assert http.post("/history/99/teach", json={"name": "box"}).status_code == 404
        assert http.patch("/views/15", json={"name": "lid"}).json()["former"] == "cup"
    commands.move(3, AWKWARD, data=data)
    commands.history(clear=True, yes=True, data=data)
    assert (
        capsys.readouterr().out == f"Moved lesson 3 from cup to {AWKWARD}.\nCleared the history.\n"
    )
    assert printed()[0] == []
