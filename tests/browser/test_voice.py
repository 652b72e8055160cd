"""Teaching by voice: Piper speaks into Chromium's fake microphone, and Whisper listens."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests import voices
from tests.browser.console import BOX, CUP
from tests.running import up
from tests.waiting import wait_for

NEVER_ENDS = """
    speechSynthesis.speak = (utterance) => utterance.dispatchEvent(new Event("start"));
"""


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with up(tmp_path_factory.mktemp("voice") / "data", speech=True) as system:

        def listens():
            facts = [each["facts"] for each in system.get("/status")["services"]]
            return any(each.get("engine") == "whisper" for each in facts)

        system.wait_until_ready()
        wait_for(listens, "the speech engine", timeout=240)
        yield system


@pytest.fixture
def system(running):
    wait_for(lambda: not running.get("/api/stations")[0]["taken"], "the last tab to go")
    return running


def put_before_microphone(chromium, *sentences):
    """It is said once, when the microphone is next opened."""
    sound = [voices.pause(1), *map(voices.speak, sentences), voices.pause(0.5)]
    chromium.sound.write_bytes(voices.wav(np.concatenate(sound), 48_000))


def speak(chromium, tab, sentence):
    """Switching the microphone off and on is the fake one's cue."""
    switch = tab.page.get_by_role("switch", name="Microphone")
    switch.uncheck()
    put_before_microphone(chromium, sentence)
    switch.check()


def test_an_object_is_named_by_voice_confirmed_and_announced_later(chromium, system):
    chromium.put_before_camera(CUP)
    put_before_microphone(chromium)
    tab = chromium.open(system.console, "camera", "microphone")
    expect(tab.page.get_by_role("switch", name="Microphone")).to_be_checked()
    expect(tab.last_reply).to_contain_text("What is it?")

    speak(chromium, tab, "This is a red cup.")
    expect(tab.last_reply).to_have_text(re.compile("Did you say.*red cup"))
    expect(tab.button("No")).to_be_visible()
    assert system.names() == []
    speak(chromium, tab, "Yes.")
    expect(tab.answer).to_have_text("red cup")
    expect(tab.page.locator("#counter")).to_have_text(re.compile(r"\d\d+ views"))

    tab.stop_camera()
    chromium.put_before_camera(CUP, take=1, room=0)
    put_before_microphone(chromium)
    tab.page.reload()
    expect(tab.lead).to_have_text("I think this is")
    wait_for(lambda: any("red cup" in sentence for sentence in tab.spoken()), "the announcement")
    expect(tab.page.locator("#sentences .heard:not(.spoken)")).to_have_count(0)


def test_push_to_talk_is_heard_and_a_voice_that_never_ends_does_not_deafen(chromium, system):
    chromium.put_before_camera(BOX)
    put_before_microphone(chromium)
    chromium.context.add_init_script(NEVER_ENDS)
    tab = chromium.open(system.console, "camera", "microphone")
    switch = tab.page.get_by_role("switch", name="Microphone")
    expect(switch).to_be_checked()
    switch.uncheck()
    sent = []
    tab.page.on(
        "websocket", lambda line: "microphone" in line.url and line.on("framesent", sent.append)
    )

    def has_sent(condition):
        tab.page.wait_for_timeout(50)  # lets Playwright deliver its events
        return condition()

    put_before_microphone(chromium, "This is a blue box.")
    length = chromium.sound.stat().st_size
    expect(tab.last_reply).to_contain_text("What is it?")
    tab.button("Hold to talk").focus()
    tab.page.keyboard.down("Space")
    wait_for(lambda: has_sent(lambda: sum(map(len, sent)) > length), "the whole sentence")
    tab.page.keyboard.up("Space")
    expect(tab.last_reply).to_have_text(re.compile("Did you say.*blue box"))
    wait_for(lambda: has_sent(lambda: sent[-3:] == ["end", "speaking", "quiet"]), sent[-3:])
    tab.button("No").click()
    expect(tab.button("No")).to_be_hidden()
    assert "blue box" not in system.names()
