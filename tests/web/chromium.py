"""The page in a real Chromium. A test says when each frame and each press happens, so that minutes
of play take a moment and a busy machine changes nothing."""

import os
import shutil
from contextlib import contextmanager

import pytest

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
NAMES = ("chromium", "chromium-browser", "google-chrome")
PHONE, PROJECTOR = (375, 553), (1920, 1080)
FRAMES_BY_HAND = """
let wanted;
window.now = 1000;
window.requestAnimationFrame = (callback) => { wanted = callback; };
window.cancelAnimationFrame = () => { wanted = undefined; };
window.runFrames = async (ms, done) => {
  for (const end = now + ms; now < end && !done(); await null) {
    now = Math.min(end, now + 100);
    const callback = wanted;
    wanted = undefined;
    callback?.(now);
    for (const [timer, due] of timers) if (due <= now && timers.delete(timer)) timer();
  }
  return done();
};
window.pile = () => document.querySelector("#canvas").ariaLabel.split(" ").slice(1).reverse();
window.isPattern = () => pile().slice(1, 3).includes(pile()[0]);
addEventListener("keydown", (event) => { window.lastStamp = event.timeStamp; });

const timers = new Map();
window.setTimeout = (callback, ms) => { timers.set(callback, now + ms); return callback; };
window.clearTimeout = (callback) => timers.delete(callback);
window.buzzes = [];
navigator.vibrate = (ms) => buzzes.push(ms);
window.sounds = 0;
AudioBufferSourceNode.prototype.start = () => { sounds += 1; };

let seed = 1;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
crypto.getRandomValues = (words) => words.fill(BigInt(Math.floor(Math.random() * 2 ** 52)));
"""


@contextmanager
def launch():
    """A profile, whose tabs share their storage. Few pixels make drawing cheap."""
    playwright = pytest.importorskip("playwright.sync_api")
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
    if not program:
        pytest.skip("no Chromium: install one, or set CHROMIUM to its path")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=FLAGS)
        yield browser.new_context(offline=True, has_touch=True, device_scale_factor=0.25)
        browser.close()


class Tab:
    def __init__(self, profile, real_time=False):
        self.page = profile.new_page()
        self.page.set_default_timeout(120_000)
        self.faults = []
        self.page.on("pageerror", lambda error: self.faults.append(error.stack))
        if not real_time:
            self.page.add_init_script(FRAMES_BY_HAND)
        self.input = profile.new_cdp_session(self.page)

    def open(self, path, size=PHONE, motion="no-preference"):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.emulate_media(reduced_motion=motion)
        self.load(path.as_uri())
        return self

    def load(self, address):
        self.page.goto(address)
        self.page.wait_for_selector("body[data-ready]")
        self._origin_ms = None

    @property
    def screen(self):
        return self.page.evaluate("document.body.dataset.screen")

    def text(self, selector):
        return self.page.text_content(selector)

    def choose(self, selector):
        """By the keyboard alone."""
        self.page.press(selector, "Enter")

    def run(self, ms, until="false"):
        assert self.page.evaluate(f"runFrames({ms}, () => {until})") == (until != "false")

    def slap(self, after_ms=0, touch=False):
        """A real event, stamped `after_ms` after the latest frame, whenever it is delivered."""
        at = self._seconds(self.page.evaluate("now") + after_ms)
        if touch:
            for kind, points in ("touchStart", [{"x": 180, "y": 300}]), ("touchEnd", []):
                event = {"type": kind, "touchPoints": points, "timestamp": at}
                self.input.send("Input.dispatchTouchEvent", event)
        else:
            self._key(" ", at)

    def tap(self, selector):
        """A click on the spot where that element is, whether it takes one or not."""
        box = self.page.locator(selector).bounding_box()
        self.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def saved(self, button, folder):
        with self.page.expect_download() as download:
            self.choose(button)
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def shows(self, selector):
        """Whether all of that element is in view."""
        box, view = self.page.locator(selector).bounding_box(), self.page.viewport_size
        return bool(box) and 0 <= box["y"] <= view["height"] - box["height"]

    def fits(self):
        """Whether nothing needs scrolling sideways."""
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def _seconds(self, stamp):
        """The timestamp that the browser turns into `stamp`."""
        if self._origin_ms is None:
            guess_ms = self.page.evaluate("performance.timeOrigin") + 1000
            self._key("Shift", guess_ms / 1000)
            self._origin_ms = guess_ms - self.page.evaluate("lastStamp")
        return (self._origin_ms + stamp) / 1000

    def _key(self, key, timestamp):
        for kind in "keyDown", "keyUp":
            event = {"type": kind, "key": key, "timestamp": timestamp}
            self.input.send("Input.dispatchKeyEvent", event)
