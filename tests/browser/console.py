"""Chromium with a fake camera and microphone, and the console as a user works it."""

from contextlib import closing, contextmanager

from playwright.sync_api import expect

from showtell_dialogue.offers import FLICKER_SECONDS
from showtell_memory.showings.station import OFFLINE_SECONDS
from tests import scenes
from tests.waiting import wait_for

PATIENCE = 90_000
"""Milliseconds. The limit only keeps a failure from hanging."""
CUP, BOX, OTHER = scenes.NAMES[:3]
SLOW_TURN = 80
"""Frames in a lesson's turn, which takes 8 s. A slow machine sees one frame in a second or two."""
NOTE_SPEECH = """
    window.spoken = [];
    const speak = speechSynthesis.speak.bind(speechSynthesis);
    speechSynthesis.speak = (utterance) => { spoken.push(utterance.text); speak(utterance); };
"""


def wait_until_later(system):
    """An object that is back at once only slipped out of sight, and is not announced again."""
    long_gone = OFFLINE_SECONDS + FLICKER_SECONDS + 1
    wait_for(lambda: (system.percept()["age"] or 0) > long_gone, "the object to be long gone")


class Chromium:
    """The devices play their files in a loop, and read them anew each time they are opened."""

    def __init__(self, playwright, program, folder):
        self.film, self.sound = folder / "camera.y4m", folder / "microphone.wav"
        self.browser = playwright.chromium.launch(
            executable_path=program,
            args=[
                "--disable-gpu",  # an emulated one would take the CPU from vision
                "--use-fake-device-for-media-stream",
                f"--use-file-for-fake-video-capture={self.film}",
                f"--use-file-for-fake-audio-capture={self.sound}",
            ],
        )
        self.put_before_camera(scenes.ROOM, count=2)

    @contextmanager
    def profile(self, **options):
        self.errors = []
        self.context = self.browser.new_context(reduced_motion="reduce", **options)
        self.context.set_default_timeout(PATIENCE)
        self.context.add_init_script(NOTE_SPEECH)
        self.context.on("weberror", lambda failure: self.errors.append(str(failure.error)))
        self.context.on("console", self._note)
        with closing(self.context):
            yield

    def _note(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def expect_errors(self, *beginnings):
        """Chromium logs each request that fails, however well the page deals with it."""
        self.errors[:] = [error for error in self.errors if not error.startswith(beginnings)]

    def put_before_camera(self, what, **options):
        scenes.write_y4m(self.film.with_stem("next"), what, **options).replace(self.film)

    def open(self, address, *allowed):
        self.context.grant_permissions(allowed)
        page = self.context.new_page()
        page.goto(address)
        return Tab(page)


class Tab:
    def __init__(self, page):
        self.page = page
        self.lead = page.locator("#answer-lead")
        self.answer = page.locator("#answer-name")
        self.curtain = page.locator("#curtain")
        self.box = page.get_by_role("textbox", name="Say something")
        self.last_reply = page.locator("#sentences .say bdi").last
        self.toast = page.locator("#toast")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def go(self, view):
        self.page.get_by_role("link", name=view, exact=True).click()

    def type(self, sentence):
        self.box.fill(sentence)
        self.box.press("Enter")

    def stop_camera(self):
        self.button("Stop or change").click()
        expect(self.lead).to_have_text("Offline")

    def spoken(self):
        return self.page.evaluate("spoken")
