"""The page, played in a real browser, from a file and with no network."""

import csv
import json
from itertools import islice

import numpy as np
import pytest
from chromium import PROJECTOR, Tab, launch
from node import assert_rivals_played_as_in_python
from random_networks import write_random_network

from ers_agents import load_agent
from ers_env import Options
from ers_env.replay import Replay
from ers_training.cli import main
from ers_training.human.live_game import LiveGame
from ers_training.web.rivals import CHAMPION
from tables import SAMPLES

MARKUP = "<img></script>{{ script }}"
KEEP_DRAWN_WORDS = """window.written = [];
    CanvasRenderingContext2D.prototype.fillText = (text) => written.push(text); 0"""


@pytest.fixture(scope="module")
def tabs():
    """One whose frames come by hand, and one with the browser's own. A new tab costs a second."""
    with launch() as profile:
        yield Tab(profile), Tab(profile, real_time=True)


@pytest.fixture
def visit(tabs, tmp_path):
    def open_page(*flags, real_time=False, **settings):
        assert main(["web", "--out", str(tmp_path / "page.html"), *map(str, flags)]) == 0
        tab = tabs[real_time].open(tmp_path / "page.html", **settings)
        assert tab.fits()
        return tab

    yield open_page
    tabs[0].page.evaluate("location.protocol === 'file:' && localStorage.clear()")
    for tab in tabs:
        faults, tab.faults = tab.faults, []
        assert faults == []


def end_and_load(tab, folder):
    tab.page.keyboard.press("Escape")
    tab.choose("#end-game")
    tab.choose("summary")
    return Replay.load(tab.saved("#save-game", folder))


def play_out(tab):
    tab.run(65_000, until="document.body.dataset.screen === 'results'")


def rows_of(tab, selector):
    return [row.split() for row in tab.page.locator(selector).all_inner_texts()]


def store(tab, key, sample):
    stored = [key, (SAMPLES / sample).read_text("utf-8")]
    tab.page.evaluate("([key, text]) => localStorage.setItem(key, text)", stored)
    tab.load(tab.page.url)


def answer_patterns(tab, times):
    for ms in times:
        tab.run(60_000, until="isPattern() && `${pile()}` !== window.answered")
        tab.page.evaluate(f"window.answered = `${{pile()}}`; runFrames({ms - 9}, () => false)")
        tab.slap(after_ms=9)


def saved_drill(tab, folder):
    path = tab.saved("#save-drill", folder)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    return path, rows, [int(row["rt_ms"]) for row in rows if row["rt_ms"]]


def test_a_game_ends_on_places_and_close_races_and_python_takes_its_files(visit, ers, tmp_path):
    tab = visit("--ranks", "2 3 4 5", "--flip-ms", 600, "--against", "reflex", "--latency-ms", 300)
    assert tab.shows("#deal")
    tab.choose("#deal")
    times = [203, 451, 488, 377, 241, 529, 402, 323, 433, 279]  # three beat the rivals
    for ms in times:
        tab.run(20_000, until="isPattern()")
        tab.run(ms // 100 * 100)
        tab.slap(after_ms=ms % 100)
        tab.run(200)
    play_out(tab)
    for _ in range(2):  # a hand that goes on tapping
        tab.tap("#play-again")
        tab.page.keyboard.press("Space")
        tab.run(900)
    assert tab.screen == "results" and tab.fits() and tab.shows("summary")
    tab.tap("summary")  # those taps have not made the guard last longer

    saved = tab.saved("#save-times", tmp_path)
    assert np.loadtxt(saved, delimiter=",", skiprows=1, usecols=0) == pytest.approx(times, abs=1)
    assert json.loads(ers("fit-latency", saved, "--json")[1])["n"] == len(times)
    replay = Replay.load(tab.saved("#save-game", tmp_path))
    assert_rivals_played_as_in_python(replay, "reflex")
    *_, last = replay.snapshots()
    cards = dict(zip(replay.names, map(len, last["hands"]), strict=True))
    assert {" ".join(row[1:-2]): int(row[-2]) for row in rows_of(tab, "#standings tr")} == cards
    assert f": {16 - sum(cards.values())} card" in tab.text("#left-on-pile")
    assert min(cards, key=cards.get) == "You" and tab.text("#results-title") == "4th of 4"
    assert [int(row[-2]) for row in rows_of(tab, "#close-list li")] == pytest.approx(
        [23, 77], abs=1
    )


def test_a_win_leads_up_the_ladder_and_is_remembered(visit):
    tab = visit("--num-players", 2)
    store(tab, "ers-bests-1", "bests-v1.json")
    assert tab.text("#rivals label") == "★Easybest: a win, with 27 cards"
    assert "Hard" in tab.text("#rivals label:has(:checked)")
    tab.page.press("label:has-text('Medium') input", "Space")
    tab.choose("#deal")
    while tab.page.evaluate("runFrames(65_000, isPattern)"):
        tab.run(200)
        tab.slap()
        tab.run(200)
    assert (tab.text("#results-title"), tab.text("#results .primary")) == ("You win", "Next: Hard")
    assert tab.text("#best") == "A new best! It was a win, with 25 cards."
    held = rows_of(tab, "#standings tr")[0][2]
    tab.choose("#next-rivals")
    tab.run(20_000, until="caption.textContent.includes('Cobra')")
    tab.load(tab.page.url)
    assert tab.text("#rivals label:nth-child(2)") == f"★Mediumbest: a win, with {held} cards"


def test_the_champion_tops_the_ladder_and_the_old_one_keeps_its_bests(visit, tmp_path):
    tab = visit("--num-players", 2)
    assert tab.page.locator("#rivals bdi").all_inner_texts()[3:] == ["Champion"]
    medium = json.loads((SAMPLES / "bests-v1.json").read_text())[1]  # with the champion's latency
    bests = [medium | {"rivals": "Champion", "cards": 31}]
    tab.page.evaluate("(text) => localStorage.setItem('ers-bests-1', text)", json.dumps(bests))
    tab.load(tab.page.url)
    assert tab.page.locator("#rivals label").all_text_contents()[3:] == [
        "4Championour strongest network",
        "★Old championbest: a win, with 31 cards",
    ]
    for place, agent in (4, CHAMPION), (5, "net-memory-v2"):
        tab.page.press(f"#rivals label:nth-child({place}) input", "Space")
        tab.choose("#deal")
        tab.run(40_000)
        assert_rivals_played_as_in_python(end_and_load(tab, tmp_path), agent)
        tab.choose("#results .go-home")


def test_only_a_touch_that_is_meant_slaps_and_a_hidden_tab_pauses(visit, tmp_path):
    tab = visit("--against", "net-memory-v2")
    tab.choose("#deal")
    tab.run(100 + 1500 + 2000)  # the first frame, "Get ready", and two seconds of the game
    tab.slap(after_ms=43, touch=True)
    tab.slap(after_ms=80, touch=True)  # a second finger
    tab.run(200)
    assert tab.text("#caption").endswith("You made a false slap")
    assert tab.page.evaluate("[buzzes, sounds > 1]") == [[20, 120], True]
    tab.choose("#mute")
    heard = tab.page.evaluate("[buzzes, sounds]")
    tab.run(19_800)
    left = tab.text("#status")
    tab.page.evaluate("""Object.defineProperty(document, "hidden", {value: true});
        document.dispatchEvent(new Event("visibilitychange"))""")
    tab.run(5000)
    assert (tab.screen, tab.text("#status")) == ("paused", left) and tab.shows("#resume")
    tab.tap("#resume")
    tab.run(200)
    tab.slap(touch=True)  # its double tap
    tab.run(1400 + 1000)
    assert tab.page.evaluate("[buzzes, sounds]") == heard
    replay = end_and_load(tab, tmp_path)
    assert replay.ticks == 230 and "stopped at 0:23" in tab.text("#results-note")
    assert [row for row in replay.actions if row[1] == 0] == [[20, 0, 1, pytest.approx(43, abs=1)]]
    assert_rivals_played_as_in_python(replay, "net-memory-v2")


def test_the_browsers_back_and_a_turn_of_the_phone_pause_the_game(visit):
    tab = visit()
    address = tab.page.url
    tab.page.goto("about:blank")
    tab.load(address)
    tab.choose("#deal")
    for interrupt in [
        lambda: tab.page.evaluate("history.back()"),
        lambda: tab.page.set_viewport_size({"width": 553, "height": 375}),
        lambda: tab.page.evaluate("history.back()"),
    ]:
        tab.run(3000)
        left = tab.text("#status")
        interrupt()
        tab.page.wait_for_selector("#resume")
        tab.run(2000)
        assert (tab.screen, tab.text("#status")) == ("paused", left)
        tab.choose("#resume")
    tab.page.keyboard.press("Escape")
    tab.choose("#end-game")
    tab.page.evaluate("history.back()")
    tab.page.wait_for_url("about:blank")  # after the game, one Back leaves the page


@pytest.mark.parametrize("flags", [["--suits", 1], ["--patterns"]])
def test_a_table_without_a_possible_pattern_invites_no_slap(flags, visit):
    tab = visit(*flags)
    said = tab.page.inner_text("#home") + str(follow_the_lessons(tab))
    said += tab.page.inner_text("[data-on=learnt]")
    tab.choose("[data-on=learnt] .go-home")
    tab.choose("#deal")
    tab.run(200)
    assert tab.text("#title") == "No pile can be slapped"
    for words in "slap first", "Space", "back in", "for a pattern", "points a pattern":
        assert words not in said


def test_a_player_without_cards_is_told_the_way_back_and_copies_tie(visit):
    rival = "risk:min_pile=40"
    deck = ["--num-players", 3, "--ranks", "2 3 4 5 6 7", "--suits", 1, "--patterns", "7-6-5-4"]
    tab = visit(*deck, "--flip-ms", 2000, "--max-cycles", 75, "--against", rival)
    tab.choose("#deal")
    tab.run(9000, until="pile().length === 3")
    for hint in "Slap a pattern to get back in", "No slaps until this pile is taken":
        tab.slap()
        tab.run(300)
        assert tab.text("#title") == hint
    tab.page.evaluate(KEEP_DRAWN_WORDS)
    play_out(tab)
    names = ["risk:min…le=40 #1", "risk:min…le=40 #2"]
    title, *tied = tab.page.evaluate("written.slice(-3)")
    assert title == "A tie, at 1 card" and [name[-2:] for name in tied] == ["#1", "#2"]
    assert [" ".join(row) for row in rows_of(tab, "#standings tr")] == [
        *(f"1 {name} 1 card" for name in names),
        "3 You 0 cards",
    ]
    assert tab.text("#results-title") == "3rd of 3"


def test_policies_are_told_apart_and_for_another_file_the_right_one_is_named(visit, tmp_path):
    tab, policy = visit(), tmp_path / "policy.safetensors"
    policy.write_bytes((SAMPLES / "run-v1" / policy.name).read_bytes()[:-9])
    for kind, path, words in [
        ("policy", policy, "cut short or damaged. For a rival, choose a whole copy of policy.saf"),
        (
            "policy",
            SAMPLES / "run-v1" / "run.json",
            "not an ers policy file, which is safetensors. For a rival",
        ),
        ("replay", SAMPLES / "run-v1" / "run.json", "For a replay, choose a game's .json"),
    ]:
        tab.page.set_input_files(f"#{kind}-file", path)
        tab.page.wait_for_selector(f'#alert:has-text("{words}")')
    write_random_network(policy, "event-lstm", "relu", sample=True)
    tab.page.evaluate(
        """(bytes) => {
            const dataTransfer = new DataTransfer();
            const file = () => new File([Uint8Array.from(bytes)], "<i>mine.safetensors");
            const damaged = new File([Uint8Array.from(bytes.slice(0, -9))], "cut.safetensors");
            for (const each of [damaged, file(), file()]) dataTransfer.items.add(each);
            dispatchEvent(new DragEvent("drop", {dataTransfer}));
        }""",
        list(policy.read_bytes()),
    )
    tab.page.wait_for_selector("#rivals label:has(:checked):has-text('<i>mine B')")
    assert tab.page.locator("#rivals bdi").all_inner_texts()[-2:] == ["<i>mine", "<i>mine B"]
    tab.page.wait_for_selector("#alert:has-text('Cannot play cut.safetensors')")
    assert tab.shows("#deal") and "until you reload" in tab.page.inner_text("#home")
    tab.page.keyboard.press("Enter")
    tab.run(5000)
    assert_rivals_played_as_in_python(end_and_load(tab, tmp_path), str(policy))


def follow_the_lessons(tab):
    """Do what each sentence says, after a long read. Returns them, and the captions meanwhile."""
    tab.choose("#learn")
    told = []
    while tab.screen == "lessons":
        tab.run(20_000, until="advice.textContent !== ''")
        words = tab.text("#advice")
        tab.run(3000)
        assert tab.text("#advice") == words
        assert tab.page.evaluate("advice.scrollHeight <= advice.clientHeight + 1"), words
        told.append((words, tab.text("#caption")))
        if "Slap it" in words:
            tab.slap()
        else:
            tab.page.keyboard.press("f" if "Press F" in words else "Enter")
        if "ring closes" in words:  # too early, and then just in time
            tab.run(1500 if "too early" not in str(told) else 1700)
            tab.slap()
        tab.run(300)
    return told


def test_the_lessons_wait_for_the_reader_and_ask_for_no_false_slap(visit):
    tab = visit()
    told = follow_the_lessons(tab)
    assert tab.screen == "learnt" and tab.fits()
    assert [caption for _, caption in told if caption] == [
        "77You took 2 cards: double, unopposed",
        "585You took 3 cards: sandwich, unopposed",
        "69Coach made a false slap",
        "Q3J5You took 4 cards without a slap",
        "7You made a false slap",  # the first try at a blind slap
        "77You took 2 cards: double, by 150 ms",
    ]


def test_rules_lessons_and_saved_games_are_those_of_the_pages_table(visit, tmp_path):
    table = ["--ranks", "2 3 4 5", "--jokers", 2, "--no-slap-in", "--sight-ms", 300, "--burn", 2]
    tab = visit(*table, "--patterns", "3-5", "joker", "tens", "--flip", "manual")
    rules = tab.text("#home .rules")
    for words in [
        *(
            "55Slap tens",
            "★Slap a joker",
            "35Slap 3-5: a 3, then a 5",
            "costs 2 cards",
            "you are out",
        ),
        *("18 cards: 4 each of 2 3 4 5, and 2 jokers", "300 ms late", "FFlip"),
    ]:
        assert words in rules
    told = str(follow_the_lessons(tab))
    for words in "2 cards: tens", "1 card: joker", "2 cards: 3-5", "costs 2 cards", "Press F":
        assert words in told
    for untrue in "double", "sandwich", "challenge", "back in":
        assert untrue not in rules + told + tab.text("[data-on=learnt]")
    tab.choose("[data-on=learnt] .go-home")
    tab.choose("#deal")
    assert end_and_load(tab, tmp_path).options.sight_ms == (0, 300, 300, 300)


def test_the_drills_first_format_opens_as_one_set_which_goes_on_and_fits(visit, ers, tmp_path):
    tab = visit()
    store(tab, "ers-drill-1", "drill-v1.json")
    times = json.loads((SAMPLES / "drill-v1.json").read_text())["times"] + list(range(300, 580, 7))
    for part in times[60:62], times[62:]:
        tab.load(tab.page.url)
        for button in "#drill", "#start-drill", "#known-people button":
            tab.choose(button)
        answer_patterns(tab, part)
    tab.run(1000)
    assert tab.screen == "drill-sets" and tab.fits() and tab.shows("#save-drill.primary")
    assert "Save your times" in tab.text("#drill-set") and "Safari" in tab.text("#drill-risk")
    assert tab.page.locator("#drill-figures dd").all_inner_texts()[2:] == ["2", "3"]
    path, _, saved = saved_drill(tab, tmp_path)
    assert path.name == "drill-earlier-times.csv" and saved == pytest.approx(times, abs=1)
    fit = json.loads(ers("fit-latency", path, "--json")[1])
    assert fit["n"] == 100 and fit["mu"] + fit["tau"] == pytest.approx(np.mean(times), abs=2)
    assert (fit["miss"], fit["fooled"]) == pytest.approx((2 / 102, 0), abs=1e-3)


def test_each_person_has_a_set_of_their_own_in_every_tab(visit, tmp_path):
    tab = visit()
    store(tab, "ers-drill-2", "drill-v2.json")
    other = visit(real_time=True)
    other.choose("#drill")
    for name, times in ("Bo", []), ("zoë!", [333, 444]):
        tab.load(tab.page.url)
        tab.choose("#drill")
        tab.choose("#start-drill")
        assert tab.text("#who-title") == "Is this a new person?"
        tab.page.fill("#new-name", name)
        tab.page.keyboard.press("Enter")
        answer_patterns(tab, times)
        if not times:
            tab.run(5000, until="pile()[0] !== 'empty'")
            tab.slap()
    tab.run(60_000, until="document.body.dataset.screen === 'drill-sets'")  # nobody is there

    other.page.wait_for_selector("#drill-figures:has-text('2 of 100')")
    path, rows, times = saved_drill(other, tmp_path)
    assert path.name == "drill-zoë-2.csv" and times == pytest.approx([333, 444], abs=1)
    assert all(row["slapped"] == str(int(row["stimulus"] == "pattern")) for row in rows)
    other.page.once("dialog", lambda question: question.accept())
    other.choose("#delete-drill")
    assert other.page.locator("#sets option").all_inner_texts() == ["Earlier times", "Zoë", "Bo"]
    assert [row["slapped"] for row in saved_drill(other, tmp_path)[1]] == ["1"]
    other.page.select_option("#sets", "Zoë")
    lines = saved_drill(other, tmp_path)[0].read_text().splitlines()
    assert lines[0] == "trial,stimulus,slapped,rt_ms" and len(lines) == 12
    assert lines[1:5] == ["1,other,1,", "2,other,0,", "3,pattern,1,412", "4,near_miss,0,"]


def test_a_name_that_has_times_goes_on_with_them(visit):
    tab = visit()
    store(tab, "ers-drill-2", "drill-v2.json")
    tab.choose("#drill")
    before = int(tab.text("#drill-figures dd").split()[0])
    tab.choose("#start-drill")
    tab.page.fill("#new-name", "zoë ")
    assert tab.text("#who-title") == "Go on as Zoë?"
    tab.page.keyboard.press("Enter")
    answer_patterns(tab, [333])
    assert tab.page.inner_text("#stage footer") == "The times of Zoë"
    tab.choose("#stop-drill")
    assert tab.page.locator("#sets option").all_inner_texts() == ["Earlier times", "Zoë"]
    assert tab.text("#drill-figures dd") == f"{before + 1} of 100"


def test_in_a_course_sites_frame_that_forbids_storage_and_forms_the_drill_says_so(visit, tmp_path):
    tab, site = visit(), tmp_path / "site.html"
    site.write_text('<body data-ready><iframe sandbox="allow-scripts" src="page.html"></iframe>')
    tab.load(site.as_uri())
    frame = tab.page.frames[1]
    frame.wait_for_selector("body[data-ready]")
    for control in "#drill", "#start-drill", "#new-name", "#stop-drill":
        frame.press(control, "Enter")
    assert "store nothing" in frame.inner_text("#drill-set") and frame.is_visible("#save-drill")


def test_a_replay_keeps_its_keys_tells_of_each_slap_and_shows_its_options(visit, tmp_path):
    latencies = ["q:200/300/700", "quick"]
    options = Options(2, ["double", "2-3"], ranks="2 3 4", latency_ms=latencies, sight_ms=[0, 200])
    game = LiveGame(
        Replay(options, 3, [MARKUP, "b"]), list(map(load_agent, ["sloppy", "random:p=0.05"]))
    )
    landings = [
        event
        for snapshot in islice(game.snapshots(), 150)
        for event in snapshot["events"]
        if event.get("outcome") in ("won", "false")
    ]
    assert {event["outcome"] for event in landings} == {"won", "false"}
    game.replay.save(tmp_path / "game.json")
    tab = visit("--replay", tmp_path / "game.json", size=PROJECTOR, motion="reduce")

    def after(key):
        tab.page.keyboard.press(key)
        tab.run(100)
        return round(float(tab.page.input_value("#scrub")))

    assert after("Shift") == after("Shift") == 0  # with reduced motion, it waits to be started
    for event in landings:
        assert after("ArrowDown") == event["due_ms"]
        name = ["<img></s…cript }}", "b"][event["seat"]]
        deed = {"won": "took", "false": "made a false slap"}[event["outcome"]]
        assert f"{name} {deed}" in tab.text("#caption")
        assert ("blind" in tab.text("#caption")) == event["blind"]
    assert after("ArrowUp") == landings[-2]["due_ms"]
    keys = ["Home", "ArrowRight", "ArrowRight", "ArrowLeft", "Space", "Shift", "Space"]
    for control in "#slap-on", "#speed", "#scrub":
        tab.page.focus(control)
        assert list(map(after, keys)) == [0, 100, 200, 100, 200, 300, 300]
    tab.page.fill("#scrub", "2500")
    assert list(map(after, ["+", "Space"])) == [2500, 2700]

    tab.choose("#show-options")
    assert tab.page.locator("#seat-options td").all_inner_texts() == [
        *(MARKUP, "measured: 375 ± 151", "0"),
        *("b", "quick (261/26/45)", "200"),
    ]
    changed = ["num_players 2", "patterns double 2-3", "ranks 2 3 4"]
    assert list(map(" ".join, rows_of(tab, "#table-options .changed"))) == changed
    assert tab.page.locator("img").count() == 0


def test_a_stopped_games_replay_calls_a_blind_press_blind_and_ends_on_the_standing(visit):
    tab = visit("--patterns", "2-3-4-5", "--flip-ms", 1000, "--against", "never")
    tab.choose("#deal")
    tab.run(100 + 1500 + 1000)  # the first frame, "Get ready", and the gap before the first card
    for _ in range(2):
        tab.slap(after_ms=40)
        tab.run(400)
    tab.page.keyboard.press("Escape")
    for control in "#end-game", "summary", "#watch-game":
        tab.choose(control)
    tab.page.evaluate(KEEP_DRAWN_WORDS)
    for words in "You made a false slap, blind", "You made a false slap":
        tab.page.keyboard.press("ArrowDown")
        tab.run(100)
        assert tab.text("#caption").endswith(words)
    shows_standing = "written.includes('A tie, at 13 cards')"
    assert not tab.page.evaluate(shows_standing)
    tab.page.keyboard.press("Space")
    tab.run(2000, until=shows_standing)


def test_an_opened_replay_plays_on_the_browsers_own_frames(visit):
    tab = visit(real_time=True)
    tab.page.set_input_files("#replay-file", SAMPLES / "replay.json")
    tab.page.select_option("#speed", "16")
    tab.page.wait_for_selector("#status:has-text('0:07.1 / 0:07')")
    *_, last = Replay.load(SAMPLES / "replay.json").snapshots()
    assert f"took {last['last_collection']['cards']} cards" in tab.text("#caption")
    assert tab.fits()
