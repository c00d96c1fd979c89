"""The page, played in a real browser, from a file and with no network."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from chromium import PROJECTOR, Visit, launch
from node import in_python, moves_of
from random_networks import write_random_network

from ers_env.replay import Replay
from ers_training.cli import main
from ers_training.web.rivals import CHAMPION

SAMPLES = Path(__file__).parents[1] / "samples"
MARKUP = "</script><img src=x onerror=alert(1)>{{ script }}"


@pytest.fixture(scope="module")
def browser():
    with launch() as launched:
        yield launched


@pytest.fixture
def visit(browser, tmp_path):
    visits = []

    def open_page(*flags, **settings):
        assert main(["web", "--out", str(tmp_path / "page.html"), *map(str, flags)]) == 0
        visits.append(Visit(browser, tmp_path / "page.html", **settings))
        assert visits[-1].fits()
        return visits[-1]

    yield open_page
    for each in visits:
        each.page.close()
        assert each.faults == []


def end_and_load(tab, folder):
    tab.page.keyboard.press("Escape")
    tab.choose("#end-game")
    return Replay.load(tab.saved("#save-game", folder))


def assert_rivals_played_as_in_python(replay, agent):
    assert any(seat for _, seat, *_ in replay.actions)
    assert in_python(replay, [agent] * 3, moves_of(replay))["replay"] == replay


def test_a_game_by_keyboard_gives_a_replay_and_times_that_python_takes(visit, ers, tmp_path):
    tab = visit("--ranks", "2 3 4 5", "--flip-ms", 600, "--against", "reflex", "--latency-ms", 300)
    tab.page.press("[name=seconds]:checked", "ArrowLeft")  # one minute
    tab.choose("#deal")
    times = [203, 451, 488, 377, 241, 529, 402, 365, 433, 279]  # three beat the rivals
    for ms in times:
        tab.run(20_000, until="isPattern()")
        tab.run(ms // 100 * 100)
        tab.slap(after_ms=ms % 100)
        tab.run(200)
    tab.run(65_000, until="document.body.dataset.screen === 'results'")
    assert tab.fits()

    csv = tab.saved("#save-times", tmp_path)
    assert np.loadtxt(csv, delimiter=",", skiprows=1, usecols=0) == pytest.approx(times, abs=1)
    assert json.loads(ers("fit-latency", csv, "--json")[1])["n"] == len(times)
    game = tab.saved("#save-game", tmp_path)
    assert_rivals_played_as_in_python(Replay.load(game), "reflex")
    status, out, _ = ers("replay", game, "--start", 59.9, "--save", tmp_path / "end.gif")
    assert status == 0 and out.startswith(tab.text("#results-title") + ", after ")


def test_a_touch_slaps_and_a_hidden_tab_pauses(visit, tmp_path):
    tab = visit(has_touch=True)
    tab.page.press("label:has-text('Champion') input", "Space")
    tab.choose("#deal")
    tab.run(100 + 1500 + 2000)  # the first frame, "Get ready", and two seconds of the game
    tab.slap(after_ms=43, touch=True)
    tab.run(20_000)
    left = tab.text("#status")
    tab.page.evaluate("""Object.defineProperty(document, "hidden", {value: true});
        document.dispatchEvent(new Event("visibilitychange"))""")
    tab.run(5000)
    assert (tab.screen, tab.text("#status")) == ("paused", left) and tab.fits()
    tab.page.keyboard.press("Space")
    tab.run(1100)
    replay = end_and_load(tab, tmp_path)
    assert replay.ticks == 230
    assert [row for row in replay.actions if row[1] == 0] == [[20, 0, 1, pytest.approx(43, abs=1)]]
    assert_rivals_played_as_in_python(replay, CHAMPION)


def test_a_students_policy_plays_and_another_file_is_told_why(visit, tmp_path):
    tab, policy = visit(), tmp_path / "policy.safetensors"
    write_random_network(policy, "event-lstm", "relu", sample=True)
    tab.page.set_input_files("#policy-file", SAMPLES / "run-v1" / "checkpoint.safetensors")
    tab.page.wait_for_selector("#alert:has-text('Take policy.safetensors')")
    tab.page.evaluate(
        """(bytes) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([Uint8Array.from(bytes)], "<i>mine.safetensors"));
            dispatchEvent(new DragEvent("drop", {dataTransfer}));
        }""",
        list(policy.read_bytes()),
    )
    tab.page.wait_for_selector("#rivals label:has(:checked):has-text('<i>mine')")
    tab.page.keyboard.press("Enter")
    tab.run(5000)
    assert_rivals_played_as_in_python(end_and_load(tab, tmp_path), str(policy))


def test_the_lessons_take_under_a_minute(visit):
    tab = visit()
    tab.choose("#learn")
    began = tab.page.evaluate("now")

    def told(words):
        tab.run(5000, until=f"advice.textContent.includes({words!r})")
        assert tab.page.evaluate("advice.scrollHeight <= advice.clientHeight + 1"), words

    def answer(words):
        told(words)
        tab.run(2500)  # to read it; the table waits
        tab.slap()

    for words in ("are a double", "are a sandwich", "Slap anyway", "burns one", "2 chances"):
        answer(words)
    answer("A jack!")
    told("without a slap")
    assert "You took 4 cards without a slap" in tab.text("#caption")
    answer("your only cards")
    answer("Press to start")
    tab.run(100 + 900)
    tab.slap(after_ms=30)
    answer("too early")
    tab.run(5000, until="pile().length === 2 && pile()[0] === '3' && !isPattern()")
    tab.run(5000, until="isPattern()")
    tab.slap(after_ms=60)
    answer("ms after the card!")
    tab.run(100)
    assert tab.screen == "learnt" and tab.fits()
    assert tab.page.evaluate("now") - began < 60_000


def test_the_drill_survives_a_reload_and_its_times_fit(visit, ers, tmp_path):
    tab = visit()
    stored = (SAMPLES / "drill-v1.json").read_text()
    tab.page.evaluate("(text) => localStorage.setItem('ers-drill-1', text)", stored)
    times = json.loads(stored)["times"] + list(range(300, 580, 7))
    for part in times[60:80], times[80:]:
        tab.load(tab.page.url)
        tab.choose("#drill")
        assert tab.fits()
        tab.page.keyboard.press("Enter")
        for ms in part:
            tab.run(60_000, until="isPattern() && `${pile()}` !== window.answered")
            tab.page.evaluate(f"window.answered = `${{pile()}}`; runFrames({ms - 9}, () => false)")
            tab.slap(after_ms=9)
    tab.run(1000)
    assert tab.screen == "drill-done"
    assert "quick" in tab.text("#drill-chart") and "human" in tab.text("#drill-chart")
    csv = tab.saved("#save-drill", tmp_path)
    assert np.loadtxt(csv, delimiter=",", skiprows=1, usecols=1) == pytest.approx(times, abs=1)
    fit = json.loads(ers("fit-latency", csv, "--json")[1])
    assert fit["n"] == 100 and fit["mu"] + fit["tau"] == pytest.approx(np.mean(times), abs=2)


def test_a_replay_steps_scrubs_and_jumps_and_its_names_stay_text(visit, tmp_path):
    replay = replace(Replay.load(SAMPLES / "replay.json"), names=[MARKUP, "reflex"])
    replay.save(tmp_path / "game.json")
    tab = visit("--replay", tmp_path / "game.json", size=PROJECTOR, reduced_motion="reduce")

    def after(key):
        tab.page.keyboard.press(key)
        tab.run(100)
        return round(float(tab.page.input_value("#scrub")))

    landings = [
        event["due_ms"]
        for snapshot in replay.snapshots()
        for event in snapshot["events"]
        if event.get("outcome") in ("won", "false")
    ]
    assert after("Shift") == after("Shift") == 0  # with reduced motion, it waits to be started
    assert [after("ArrowDown") for _ in landings] == landings
    assert after("ArrowUp") == landings[-2]
    keys = ["Home", "ArrowRight", "ArrowRight", "ArrowLeft", "Space", "Shift", "Space"]
    assert list(map(after, keys)) == [0, 100, 200, 100, 200, 300, 300]
    tab.page.fill("#scrub", "2500")
    assert after("Shift") == 2500
    assert f"{MARKUP} took" in tab.text("#caption") and tab.page.locator("img").count() == 0


def test_an_opened_replay_plays_on_the_browsers_own_frames(visit):
    tab = visit(real_time=True)
    tab.page.set_input_files("#replay-file", SAMPLES / "replay.json")
    tab.page.select_option("#speed", "16")
    tab.page.wait_for_selector("#status:has-text('0:07.1 / 0:07')")
    *_, last = Replay.load(SAMPLES / "replay.json").snapshots()
    assert f"took {last['last_collection']['cards']} cards" in tab.text("#caption")
    assert tab.fits()
