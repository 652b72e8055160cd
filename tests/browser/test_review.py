"""The page on which the labels of a data set are checked."""

from playwright.sync_api import expect

from tests.labelling.sets import build, thing

NAME = '"><img src=x onerror=alert(1)>'


def test_it_shows_each_picture_with_its_outline_and_names_stay_text(chromium, tmp_path):
    files = {"a #1 %20 &amp;.jpg": [[thing(NAME)]], "b.jpg": [[thing(NAME, confidence=0.5)]]}
    build(tmp_path, files, classes=[NAME])
    page = chromium.open((tmp_path / "review.html").as_uri()).page
    expect(page.locator("h2")).to_have_text(["Training (1)", "Set aside (1)"])
    expect(page.locator("bdi")).to_have_text([f"{NAME} 90%", f"{NAME} 50%"])
    expect(page.locator("figcaption")).to_contain_text(["a #1 %20 &amp;.jpg", NAME])
    expect(page.locator("img")).to_have_count(2)
    for picture in page.locator("img").all():
        picture.scroll_into_view_if_needed()
        expect(picture).to_have_js_property("naturalWidth", 160)
    picture, outline = (page.locator(each).first.bounding_box() for each in ("img", "polygon"))
    assert abs((outline["x"] - picture["x"]) / picture["width"] - 20 / 160) < 0.02
    assert abs((outline["y"] - picture["y"]) / picture["height"] - 30 / 120) < 0.02
