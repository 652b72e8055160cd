"""Teaching by voice: Piper speaks into Chromium's fake microphone, and Whisper listens."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests import voices
from tests.browser.console import BOX, CUP, SLOW_TURN, wait_until_later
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


def put_before_microphone(chromium, *sentences, rest=4):
    """Once the microphone is next opened, it is said again and again, as a person would."""
    sound = np.concatenate([voices.pause(0.7), *map(voices.speak, sentences), voices.pause(rest)])
    chromium.sound.write_bytes(voices.wav(sound, 48_000))
    return len(sound) / voices.RATE - rest


def speak(chromium, tab, *sentences):
    """Switching the microphone off and on is the fake one's cue."""
    switch = tab.page.get_by_role("switch", name="Microphone")
    switch.uncheck()
    put_before_microphone(chromium, *sentences)
    switch.check()


def test_an_object_is_named_by_voice_confirmed_and_announced_later(chromium, system):
    chromium.put_before_camera(CUP, count=SLOW_TURN)
    put_before_microphone(chromium)
    tab = chromium.open(system.console, "camera", "microphone")
    expect(tab.page.get_by_role("switch", name="Microphone")).to_be_checked()
    expect(tab.lead).to_have_text("Unknown")

    speak(chromium, tab, "This is a red cup.")
    expect(tab.last_reply).to_have_text(re.compile("Did you say.*red cup"))
    expect(tab.button("No")).to_be_visible()
    assert system.names() == []
    speak(chromium, tab, "Yes.")
    wait_for(lambda: system.names() == ["red cup"], "the lesson", timeout=120)
    speak(chromium, tab)
    wait_for(lambda: system.get("/api/objects")[0]["views"] >= 5, "several views")

    tab.stop_camera()
    wait_until_later(system)
    chromium.put_before_camera(CUP, take=1, room=0)
    tab.page.reload()
    expect(tab.lead).to_have_text("I think this is")
    wait_for(lambda: any("red cup" in sentence for sentence in tab.spoken()), "the announcement")
    expect(tab.page.locator("#sentences .heard:not(.spoken)")).to_have_count(0)


def test_push_to_talk_is_heard_and_a_voice_that_never_ends_does_not_deafen(chromium, system):
    chromium.put_before_camera(BOX, count=5)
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

    seconds = put_before_microphone(chromium, "This is a blue box.", rest=30)
    length = 2 * 48_000 * (seconds + 0.5)
    expect(tab.lead).to_have_text("Unknown")
    tab.button("Hold to talk").focus()
    tab.page.keyboard.down("Space")
    wait_for(lambda: has_sent(lambda: sum(map(len, sent)) > length), "the whole sentence")
    tab.page.keyboard.up("Space")
    expect(tab.last_reply).to_have_text(re.compile("Did you say.*blue box"))
    wait_for(lambda: has_sent(lambda: sent[-3:] == ["end", "speaking", "quiet"]), sent[-3:])
    tab.button("No").click()
    expect(tab.button("No")).to_be_hidden()
    assert "blue box" not in system.names()
