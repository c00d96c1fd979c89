"""`ers play`: on a scripted clock, where every time is exact, and in a real window."""

import csv
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pygame
import pytest

from ers_env import Options
from ers_env.parsing import command_line
from ers_env.replay import Replay
from ers_training.human import seat as play
from ers_training.human.live_game import LiveGame

SPACE, ESCAPE = pygame.K_SPACE, pygame.K_ESCAPE
DOUBLE = ["7 2 3 4 5", "7 6 8 9 10"]  # on `sit`'s table, from 1000 to 1500 ms


class Script:
    """A window and a clock. Time passes only in sleep, and the keys go down when it is told."""

    def __init__(self, monkeypatch, keys, stall_at_ms=None):
        self.now_ms, self.keys, self.stall_at_ms = 0, list(keys), stall_at_ms
        clock = SimpleNamespace(perf_counter=lambda: self.now_ms / 1000, sleep=self.sleep)
        monkeypatch.setattr(play, "time", clock)
        monkeypatch.setattr(play, "FRAME_MS", 250)  # few frames make a quick test
        monkeypatch.setattr("ers_env.render.window.Window", lambda *_, **__: self)

    def sleep(self, seconds):
        self.now_ms += 1000 * seconds + 5000 * (self.now_ms == self.stall_at_ms)

    def poll(self):
        if self.keys and self.keys[0][0] <= self.now_ms:
            key = self.keys.pop(0)[1]
            if key is KeyboardInterrupt:
                raise key
            if callable(key):  # something that happens meanwhile
                key()
                return []
            return [key]
        return []

    def show(self, picture):
        pass

    def close(self):
        pass


@pytest.fixture
def sit(monkeypatch):
    """Play against a reflex of 300 ms, with a card every 500 ms."""

    def run(presses, hands=DOUBLE, until_ms=2000, key=SPACE, stall_at_ms=None, **table):
        keys = [*((ms, key) for ms in presses), (until_ms, ESCAPE)]
        options = Options.parse({"num_players": 2, "flip_ms": 500, "latency_ms": 300} | table)
        game = LiveGame(Replay(options, 0, ["You", "reflex"], hands), ["reflex"])
        seat = play.HumanSeat(game, Script(monkeypatch, keys, stall_at_ms))
        seat.play()
        return seat

    return run


def landings(replay):
    events = [event for snapshot in replay.snapshots() for event in snapshot["events"]]
    return [(e["due_ms"], e["outcome"]) for e in events if e["kind"] == "landed" and not e["seat"]]


@pytest.mark.parametrize("tick_ms", [1, 20, 100, 500])
@pytest.mark.parametrize(("press_ms", "winner"), [(1298, 0), (1302, 1)])
def test_the_hand_lands_when_the_key_goes_down(sit, tick_ms, press_ms, winner):
    seat = sit([press_ms], tick_ms=tick_ms, until_ms=1501)
    assert seat.game.snapshot["last_collection"]["seat"] == winner
    [reaction] = seat.presses.reactions
    assert reaction.reaction_ms == pytest.approx(press_ms - 1000, abs=1)
    assert reaction.won == (winner == 0)
    assert list(seat.game.replay.snapshots())[-1] == seat.game.snapshot


@pytest.mark.parametrize(
    ("presses", "reactions", "blind", "blind_won", "false"),
    [
        ([1700], 1, 0, 0, 0),  # long after the rival took the pile
        ([1200, 1220, 1450], 1, 0, 0, 0),  # one pattern, one reaction
        ([1040, 1400], 0, 1, 1, 0),
        ([540], 0, 1, 0, 0),
        ([990], 0, 0, 0, 1),
        ([200], 0, 0, 0, 0),  # an empty table
        ([2700], 0, 0, 0, 1),  # too late to be an answer
    ],
)
def test_presses_are_told_apart(sit, presses, reactions, blind, blind_won, false):
    told = sit(presses, until_ms=presses[-1] + 200).presses
    assert len(told.reactions) == reactions
    assert (told.blind, told.blind_won, told.false) == (blind, blind_won, false)


def test_a_stall_holds_the_game(sit):
    seat = sit([6200], stall_at_ms=900, until_ms=6500)
    assert landings(seat.game.replay) == [(pytest.approx(1200, abs=2), "won")]


def test_f_flips_as_soon_as_the_table_allows(sit):
    game = sit([50], key=pygame.K_f, flip="manual", flip_ms=[300, 2000], until_ms=401).game
    assert (game.snapshot["flips"], game.snapshot["age_ms"]) == (1, 100)


JOKERS = ["--hands", "* " * 20, "* " * 20, "--patterns", "joker", "--num-players", 2]
JOKERS += ["--flip-ms", 600, "--latency-ms", 350]  # whoever wins, a joker turns each second


def test_the_results_have_lost_races_too_and_fit_latency_reads_them(ers, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("reaction-times-1.csv").write_text("last week's")
    times = [310, 420, 330, 520, 340, 380, 320, 600, 450, 305, 390, 370]
    presses = [(600 + 1000 * card + ms, SPACE) for card, ms in enumerate(times)]
    Script(monkeypatch, [(0, SPACE), *presses, (15_000, pygame.K_s), (15_000, ESCAPE)])
    status, out, _ = ers("play", *JOKERS, "--seconds", 12.5, "--save", "game.json")
    assert status == 0 and "12 of 12; 5 won the pile" in out
    assert Path("reaction-times-1.csv").read_text() == "last week's"
    rows = list(csv.DictReader(Path("reaction-times-2.csv").read_text().splitlines()))
    assert [int(row["rt_ms"]) for row in rows] == pytest.approx(times, abs=1)
    fit = json.loads(ers("fit-latency", "reaction-times-2.csv", "--json")[1])
    assert fit["n"] == 12 and f'"{fit["latency_ms"]}"' in out
    assert ers("replay", "game.json", "--start", 12, "--speed", 16, "--save", "game.gif")[0] == 0


def test_ctrl_c_loses_nothing(ers, monkeypatch, tmp_path):
    Script(monkeypatch, [(0, SPACE), (920, SPACE), (1200, KeyboardInterrupt)])
    files = ("--save", tmp_path / "game.json", "--times-out", tmp_path / "times.csv")
    status, out, _ = ers("play", *JOKERS, *files)
    assert status == 130 and "needs 10 reactions" in out
    assert landings(Replay.load(files[1])) == [(pytest.approx(920, abs=1), "won")]
    assert len(files[3].read_text().splitlines()) == 2


@pytest.mark.parametrize(("flag", "suffix"), [("--times-out", ".csv"), ("--save", ".json")])
def test_an_earlier_game_is_never_written_over(ers, monkeypatch, tmp_path, flag, suffix):
    monkeypatch.chdir(tmp_path)
    kept, second = Path(f"my game{suffix}"), Path(f"my game-2{suffix}")
    other_window = (100, lambda: kept.write_text("another game"))
    Script(monkeypatch, [(0, SPACE), other_window, (200, ESCAPE), (200, ESCAPE)])
    status, _, err = ers("play", *JOKERS, flag, kept)
    assert status == 0 and str(second) in err and second.stat().st_size

    status, _, err = ers("play", *JOKERS, flag, kept)
    assert status == 2 and command_line(flag, f"my game-3{suffix}") in err
    assert kept.read_text() == "another game"


def test_a_file_that_cannot_be_written_costs_nothing_else(ers, monkeypatch, tmp_path):
    times, game = tmp_path / "gone" / "times.csv", tmp_path / "game.json"
    blocked = [(950, times.parent.rmdir), (960, times.parent.touch)]
    Script(monkeypatch, [(0, SPACE), (920, SPACE), *blocked, (1200, ESCAPE)])
    status, out, err = ers("play", *JOKERS, "--times-out", times, "--save", game)
    assert status == 2 and "gone is a file" in err and "1 of 1; 1 won" in out
    assert len(landings(Replay.load(game))) == 1


@pytest.mark.parametrize(("names", "presses"), [([], []), (["--names", "A", "B"], [(920, SPACE)])])
def test_watch_leaves_a_persons_game_alone(ers, monkeypatch, tmp_path, names, presses):
    Script(monkeypatch, [(0, SPACE), *presses, (1200, ESCAPE), (1200, ESCAPE)])
    assert ers("play", *JOKERS, *names, "--save", tmp_path / "game.json")[0] == 0
    played = (tmp_path / "game.json").read_text()
    status, _, err = ers("watch", "never", "--seconds", 1, "--save", tmp_path / "game.json")
    assert status == 2 and "holds a person's game" in err
    assert (tmp_path / "game.json").read_text() == played


@pytest.mark.parametrize(
    ("words", "rivals", "latency", "ticks"),
    [
        ([], ["reflex 1", "reflex 2", "reflex 3"], "380/54/66", 360_000),
        (["--level", "EASY", "--short", "--num-players", 2], ["sloppy"], "560/70/100", 1800),
        (
            ["--level", "hard", "--against", "risk", "never"],
            ["risk", "never"],
            "330/54/66",
            360_000,
        ),
    ],
)
def test_the_level_and_the_flags_choose_the_rivals(
    ers, monkeypatch, tmp_path, words, rivals, latency, ticks
):
    Script(monkeypatch, [(0, SPACE), (0, ESCAPE), (0, ESCAPE)])
    assert ers("play", *words, "--save", tmp_path / "game.json")[0] == 0
    replay = Replay.load(tmp_path / "game.json")
    assert (replay.names, replay.options.max_cycles) == (["You", *rivals], ticks)
    assert list(map(str, replay.options.latency_ms)) == ["0/0/0", *[latency] * len(rivals)]


def test_only_the_rivals_see_late(ers, monkeypatch, tmp_path):
    Script(monkeypatch, [(0, SPACE), (200, ESCAPE), (200, ESCAPE)])
    assert ers("play", *JOKERS, "--sight-ms", 300, "--save", tmp_path / "game.json")[0] == 0
    assert Replay.load(tmp_path / "game.json").options.sight_ms == (0, 300)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "needs a display"),
        (["--level", "harf"], "did you mean 'hard'"),
        (["--against", *["never"] * 8], "at most 7"),
        (["--save", "game.gif"], "ends in .json"),
        (["--times-out", Path(__file__) / "times.csv"], "test_play.py"),
    ],
)
def test_mistakes_are_refused_before_the_game(ers, monkeypatch, words, message):
    pygame.quit()
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    status, out, err = ers("play", *words)
    assert (status, out) == (2, "") and message in err


@pytest.fixture
def screen():
    """The environment variables that put a program's window on an X server of this test's own."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1024x768x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            display = f":{int(server.stdout.readline())}"
            yield os.environ | {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        finally:
            server.terminate()


def test_a_real_space_bar_wins_a_game_in_a_real_window(screen, tmp_path):
    """The key is pressed again and again until the only card is slapped, so nothing is timed."""
    saved = tmp_path / "game.json"
    table = ["--hands", "", "*", "--patterns", "joker", "--num-players", "2", "--flip-ms", "2000"]
    words = ["play", "--against", "never", *table, "--save", saved]
    command = [sys.executable, "-m", "ers_training.cli", *words]
    with subprocess.Popen(command, env=screen, stdout=subprocess.PIPE, text=True) as game:
        try:
            deadline = time.monotonic() + 300
            while game.poll() is None and time.monotonic() < deadline:
                key = "Escape" if saved.exists() else "space"
                subprocess.run(["xdotool", "key", key], env=screen, check=True)
                time.sleep(0.13)
        finally:
            game.kill()
        assert game.wait() == 0 and game.stdout.read().startswith("Winner: You")
    *early, (landed_ms, outcome) = landings(Replay.load(saved))
    assert outcome == "won" and landed_ms >= 2000
    assert {outcome for _, outcome in early} <= {"empty"}
