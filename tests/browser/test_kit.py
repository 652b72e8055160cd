"""The counts and the kit on a phone, and the API behind their buttons."""

from playwright.sync_api import expect

from showtell_common.bus.node import Node
from showtell_proto.commands import Answer, Command, EndKit, SetKit
from showtell_proto.knowledge import Change
from showtell_proto.outcomes import Changes, Refusal
from showtell_proto.percepts import Kit
from tests.browser.puppet import puppet_station

ODD_NAME = "<b>drill</b>"
COUNTS = {ODD_NAME: 1, "screw": 4}


class Keeper(Node):
    """Answers as memory does: first with a percept, and then with the change."""

    def __init__(self, puppet):
        super().__init__("memory", puppet.settings, [Command])
        self.puppet = puppet

    def lay(self, missing=None, extra=(), counting="ready"):
        fields = {"expected": COUNTS, "missing": missing, "extra": dict(extra)}
        kit = None if missing is None else Kit(**fields, complete=not missing)
        self.puppet.perceive("nothing", counts=COUNTS, counting=counting, kit=kit)

    def handle(self, message, now):
        if not isinstance(message, Command):
            return
        order, outcome = message.order, Refusal(reason="conflict", sentence="Not now.")
        if isinstance(order, SetKit | EndKit) and self.puppet.percept.counting == "ready":
            self.lay({} if isinstance(order, SetKit) else None)
            self.send(self.puppet.percept)
            outcome = Changes(changes=[Change(action=order.kind, time=0, source="test")])
        self.send(Answer(id=message.id, to=message.sender, outcome=outcome))


def test_a_kit_is_set_shown_and_ended(tmp_path, chromium):
    with puppet_station(tmp_path) as puppet, (keeper := Keeper(puppet)).in_background():
        tab = chromium.open(puppet.console)
        tab.page.set_viewport_size({"width": 360, "height": 640})
        state, things = tab.page.locator("#kit-state"), tab.page.locator("#kit-things li")
        keeper.lay(counting="searching")
        expect(state).to_have_text("Still counting…")
        tab.button("Everything is here").click()
        expect(tab.toast).to_have_text("Not now.")

        keeper.lay()
        expect(state).to_have_text("5 things")
        tab.button("Everything is here").click()
        expect(state).to_have_text("Complete")
        keeper.lay({ODD_NAME: 1}, {"screw": 1})
        expect(state).to_have_text("1 missing")
        expect(things.first).to_have_text(f"1 \u00d7 {ODD_NAME} missing")
        expect(things.nth(1)).to_have_text("1 \u00d7 screw extra")
        expect(tab.box).to_be_in_viewport(ratio=1)
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 360

        tab.button("Stop checking the kit").click()
        expect(state).to_have_text("5 things")
        tab.page.close()
    chromium.expect_errors("Failed to load resource")
