"""One short game and drill in each of the other two browser engines."""

import pytest
from chromium import FRAMES_BY_HAND
from node import assert_rivals_played_as_in_python, replay_of
from other_browsers import firefox, wait_for, webkit

from ers_training.web.page import game_page
from ers_training.web.rivals import chosen_rivals

RIVAL = "net-memory-v2"
# The frames' clock is far from that of the events, so each press is dated by the latest frame.
WATCHERS = """
now = 1e9;
window.faults = [];
addEventListener("error", ({ message }) => faults.push(message));
addEventListener("unhandledrejection", ({ reason }) => faults.push(`${reason}`));
URL.createObjectURL = (blob) => { window.saved = blob.text(); return "#"; };
HTMLAnchorElement.prototype.click = () => {};
"""


class DrivenTab:
    def __init__(self, send, path):
        self.send, self.path = send, path

    def load(self):
        self.send("Navigate", url=self.path.as_uri())
        wait_for(lambda: self.value("document.body.matches('[data-ready]:not([data-hold])')"))
        self.value("window.eval(arguments[0]) && null", FRAMES_BY_HAND + WATCHERS)

    def value(self, code, *args):
        return self.send("ExecuteScript", script=f"return {code}", args=list(args))

    def run(self, ms, until="false"):
        done = self.value("window.eval(arguments[0])", f"runFrames({ms}, () => {until})")
        assert done == (until != "false")

    def click(self, selector):
        self.run(1500)  # until a tap is no longer taken for a stray one
        self.tap(selector)

    def tap(self, selector):
        find = "const element = document.querySelector(arguments[0]); element.scrollIntoView()"
        box = self.value(
            f"(() => {{ {find}; return element.getBoundingClientRect().toJSON() }})()", selector
        )
        spot = {"x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", **spot}, *presses])

    def space(self):
        self._act("key", [{"type": kind, "value": " "} for kind in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        self.send("PerformActions", actions=[{"type": device, "id": device, "actions": actions}])


@pytest.mark.parametrize("browser", [firefox, webkit])
def test_a_game_and_the_drill_are_played_and_saved(browser, tmp_path):
    page = tmp_path / "page.html"
    table = {"ranks": "2 3 4", "max_cycles": 80}
    page.write_text(game_page(table, [chosen_rivals([RIVAL], table)]), "utf-8")
    with browser(tmp_path) as send:
        tab = DrivenTab(send, page)
        tab.load()
        tab.click("#deal")
        tab.run(100 + 1500 + 2000)
        tab.space()
        tab.run(3000)
        tab.tap("#room")
        tab.run(9000, until="document.body.dataset.screen === 'results'")
        for control in "summary", "#save-game":
            tab.click(control)
        replay = replay_of(tab.value("window.saved"))
        assert [row for row in replay.actions if row[1] == 0] == [[20, 0, 1, 0], [50, 0, 1, 0]]
        assert_rivals_played_as_in_python(replay, RIVAL)

        for control in "#results .go-home", "#drill", "#start-drill", "#start-new":
            tab.click(control)
        for ms in 300, 500:
            tab.run(60_000, until="isPattern()")
            tab.run(ms)
            tab.space()
            tab.run(400)
        assert tab.value("window.faults") == []
        tab.load()
        for control in "#drill", "#save-drill":
            tab.click(control)
        times = [line.split(",")[3] for line in tab.value("window.saved").splitlines()]
        assert list(filter(None, times)) == ["rt_ms", "300", "500"]
