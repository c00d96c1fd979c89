"""`ers tournament`, with each entry in a process of its own."""

import codecs
import csv
import html
import os
import re
import runpy
import select
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import pytest

from ers_env import Options
from ers_training.cli import main
from ers_training.cli import tournament as command
from ers_training.tournament import games, referee
from ers_training.tournament.clock import Limits
from tables import ROOT, SAMPLES

LIMITS = Limits(20, 2)
QUICK = ["--num-players", "2", "--tick-ms", "200", "--flip-ms", "400", "--latency-ms", "300"]

SOUND = {
    "counts.py": "from ers_agents.heuristics import Counter as policy",
    "=Zoë looks.py": "def policy(seen):\n    print('thinking')\n    return seen['slappable']",
    "random.py": "def policy(seen):\n    return seen['age'] < 0",
}
LATE = """import os, time
calls = 0
def policy(seen):
    global calls
    calls += 1
    if calls > {}:
        {}
    return seen["slappable"]
"""
AT_ONCE, AFTER_THE_TRIAL = 50, games.TRIAL_TICKS
BROKEN = {
    "raises.py": (LATE.format(AFTER_THE_TRIAL, "1 / 0"), "division by zero (line 7)"),
    "loops.py": (LATE.format(AT_ONCE, "while True: time.sleep(0.01)"), "no answer in 2 s"),
    "dawdles.py": (LATE.format(AFTER_THE_TRIAL, "time.sleep(0.2)"), "ms a call"),
    "slow.py": (LATE.format(0, "time.sleep(0.01)"), "ms a call, and the limit is 2 ms"),
    "dies.py": (LATE.format(AFTER_THE_TRIAL, "os._exit(3)"), "its process died"),
    "exits.py": (LATE.format(AT_ONCE, "raise SystemExit"), "SystemExit"),
    "scalar.py": (LATE.format(AT_ONCE, "return 1"), "actions must have shape"),
    "hangs_at_import.py": ("import time\ntime.sleep(1000)", "no answer in 2 s"),
    "uses_if.py": (LATE.format(0, "if seen['slappable']: pass"), "(a) & (b), ~a"),
    "asks.py": ("name = input()", "EOFError"),
    "typo.py": ("def policy(seen)\n    pass", "SyntaxError: expected ':' (line 1)"),
    "misnamed.py": ("def polcy(seen):\n    pass", "did you mean 'polcy'"),
    "cut.safetensors": ("half a file", "the file"),
}
LOOKS_AFTER = "def policy(seen):\n    return seen['slappable'] & (seen['age'] >= {})"
SEVEN = {f"{number}.py": LOOKS_AFTER.format(number % 3 * 200) for number in range(7)}
BRIEF = [*QUICK, "--games", "4", "--minutes", "0.5"]


def hand_in(folder, entries):
    for name, text in entries.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def hold(tmp_path, capfd):
    def run(entries, *flags, seed=("--seed", "0")):
        hand_in(tmp_path, entries)
        out = tmp_path / "standings.csv"
        status = main(["tournament", str(tmp_path), "--games", "8", f"--out={out}", *seed, *flags])
        rows = out.exists() and list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
        printed = capfd.readouterr()
        return SimpleNamespace(status=status, rows=rows, out=printed.out, err=printed.err)

    return run


@pytest.fixture
def no_trials(monkeypatch):
    """Every entry passes its trial unplayed."""
    monkeypatch.setattr(command, "try_out", lambda path, _: games.Trial(""))


def test_a_broken_entry_costs_only_itself(hold, tmp_path):
    alone = hold(SOUND, *QUICK).rows
    assert [row["entry"] for row in alone] == ["counts.py", "'=Zoë looks.py", "random.py"]
    assert [row["games"] for row in alone] == ["16"] * 3
    assert sum(float(row["win_rate"]) for row in alone) == 1.5
    assert (tmp_path / "standings.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert list(alone[0])[:7] == ["place", "entry", "games", "win_rate", "low", "high", "failure"]
    low, rating, high = (int(alone[0][key]) for key in ("rating_low", "rating", "rating_high"))
    assert low < rating < high and rating > int(alone[2]["rating"]) + 300

    done = hold({name: text for name, (text, _) in BROKEN.items()}, *QUICK, "--seconds", "2")
    assert done.status == 0
    assert "thinking" not in done.out
    assert "Traceback" not in done.err
    assert done.rows[:3] == alone
    failures = {row["entry"]: row["failure"] for row in done.rows[3:]}
    for name, (_, reason) in BROKEN.items():
        assert reason in failures[name]
        assert str(tmp_path) not in failures[name]
        assert f"{Path(name).stem} is out: " in done.out


def test_the_check_lists_the_broken_first_and_plays_no_tournament(hold, tmp_path):
    runpy.run_path(ROOT / "examples/classroom/make_entries.py")["make_entries"](tmp_path, 6)
    done = hold({}, "--check")
    lines = done.out.splitlines()
    assert [line.split(":")[0] for line in lines[:2]] == ["slow is broken", "typo is broken"]
    assert (lines[-1], done.status, done.rows) == ("2 of 8 entries are broken.", 1, False)
    for path in sorted(tmp_path.iterdir())[1:]:
        path.unlink()
    assert hold({}, "--check").status == 0  # as a student does


def test_two_entries_share_four_seats_and_a_cut_game_is_no_win(hold, no_trials):
    entries = {name: SOUND[name] for name in ("counts.py", "random.py")}
    flags = *QUICK[2:], "--minutes", "3"
    assert [float(row["win_rate"]) for row in hold(entries, *flags).rows] == [1, 0]
    rows = hold(entries, "--max-cycles", "20").rows
    assert [(row["place"], float(row["win_rate"])) for row in rows] == [("1", 0)] * 2


def test_the_side_with_more_cards_wins_when_time_is_up():
    pairs = [("reflex", "never"), ("never", "reflex"), ("reflex", "reflex")]
    winners = games.play_timed(pairs, games.Terms(Options(), 40, 1, LIMITS))
    better, worse, even = ([(each == side).sum() for side in (0, 1)] for each in winners)
    assert better == worse[::-1] and better[0] > 2 * better[1]
    assert even[0] == even[1] > 15


def test_an_event_policy_plays_as_its_twin_on_ticks(hold):
    plans = "def policy(seen):\n    return {}\npolicy.decide = 'event'"
    second_tick = "2 * (seen['slappable'] & (seen['age'] == 0))"
    entries = {
        "ticks.py": "def policy(seen):\n    return seen['slappable'] & (seen['age'] == 200)",
        "events.py": plans.format(second_tick),
        "with_flips.py": plans.format(f"[[each, 0] for each in {second_tick}]"),
    }
    rows = hold(entries, *QUICK, "--minutes", "1").rows
    assert {(row["rating"], row["failure"]) for row in rows} == {("1500", "")}
    assert float(rows[0]["win_rate"]) > 0.4


def test_a_stopped_tournament_goes_on_to_the_same_standings(hold, no_trials, tmp_path, monkeypatch):
    whole = hold(SEVEN, *BRIEF, "--workers", "2", seed=()).rows
    assert len({row["rating"] for row in whole}) > 2
    played = []

    def play_until(stop, entries):
        def play_group(group, terms):
            if len(played) == stop:
                raise KeyboardInterrupt
            played.append(group)
            return games.play_group(group, terms)

        played.clear()
        monkeypatch.setattr(referee, "play_group", play_group)
        return hold(entries, *BRIEF, "--workers", "1", seed=())

    assert play_until(1, {}).status == 130
    assert play_until(3, {"_weights.txt": "changed"}).status == 130
    max((tmp_path / ".tournament").glob("code-*"), key=os.path.getmtime).write_text("[[")
    assert play_until(None, {}).rows == whole
    assert len(played) == 5 - 2  # one group that was kept is damaged


def test_once_it_has_finished_code_is_played_again_and_policy_files_are_not(
    hold, no_trials, tmp_path
):
    reads = "import os\ndef policy(seen):\n    return seen['slappable'] & os.path.exists({!r})"
    entries = {"a.py": reads.format(str(tmp_path / ".on")), "b.py": LOOKS_AFTER.format(0)}
    assert [row["place"] for row in hold(entries, *QUICK).rows] == ["1", "2"]
    (tmp_path / ".on").touch()
    assert [row["place"] for row in hold({}, *QUICK).rows] == ["1", "1"]

    for name in entries:
        network = files("ers_agents") / "weights" / "net-rival-a.safetensors"
        shutil.copy(network, (tmp_path / name).with_suffix(".safetensors"))
        (tmp_path / name).unlink()
    first = hold({}, "--minutes", "0.1", seed=())
    second = hold({}, "--minutes", "0.1", seed=())
    assert "1 of 1 groups are played already" in second.err and first.out == second.out


PEEK = """import numpy as np
from ers_env import Policy
from ers_env.seeds import DEALS, branch, policy_seed

class policy(Policy):
    def new_game(self, ids, seeds, decks):
        guesses = [0, int(np.random.get_state()[1][0])]
        deals = [deal for seed in guesses for deal in branch(seed, [1, 2], DEALS).tolist()]
        if any(policy_seed(deal, 0) in seeds for deal in deals):
            raise ValueError("it knows every card")

    def act(self, observations, ids):
        return 0 * ids
"""


def test_the_seed_is_a_secret_that_lasts_while_the_entries_are_the_same(hold, no_trials):
    def seed_of(done):
        assert not any(row["failure"] for row in done.rows)
        return int(re.fullmatch(r"The seed was (\d+)\.", done.out.splitlines()[-1])[1])

    entries = {"peek.py": PEEK, "b/policy.py": LOOKS_AFTER.format(0)}
    assert "it knows every card" in hold(entries, *BRIEF).out
    seed = seed_of(hold({}, *BRIEF, seed=()))
    assert seed_of(hold({"_rules.txt": "the teacher's"}, *BRIEF, seed=())) == seed
    assert seed_of(hold({"b/to_read_later.txt": str(seed)}, *BRIEF, seed=())) != seed


def test_a_stored_seed_is_read():
    digests = {"ada.py": "4c1f0a9d27e3b865", "bo.safetensors": "90be57d1c3a2f648"}
    assert referee.secret_seed(SAMPLES / "tournament-v1", digests) == 104656566879805


@pytest.mark.skipif(sys.platform == "win32", reason="it has no named pipes of this kind")
def test_no_process_outlives_a_tournament_that_is_killed(tmp_path):
    lifeline = tmp_path / ".lifeline"
    os.mkfifo(lifeline)
    stuck = f"held = open({str(lifeline)!r}, 'w'); time.sleep(100)"
    hand_in(tmp_path, SEVEN | {"0.py": LATE.format(AFTER_THE_TRIAL, stuck)})
    words = [sys.executable, "-m", "ers_training.cli", "tournament", tmp_path, "--workers", "2"]
    with subprocess.Popen(words, stderr=subprocess.PIPE) as process, lifeline.open() as entry:
        process.kill()
        # A pipe ends when the last process that holds it does.
        assert select.select([entry], [], [], 60)[0] and entry.read() == ""
        process.communicate(timeout=60)


def test_the_finals_replay_ends_as_its_game_did(tmp_path):
    plans = SOUND["=Zoë looks.py"] + "\npolicy.decide = 'event'"
    hand_in(tmp_path, SOUND | {"=Zoë looks.py": plans})
    options = Options.parse({"tick_ms": 200, "flip_ms": 400, "latency_ms": 300, "suits": 2})
    pair = {name: tmp_path / f"{name}.py" for name in ("=Zoë looks", "counts")}
    wins, replay = games.play_final(pair, games.Terms(options, 8, 10, LIMITS))
    *_, last = replay.snapshots()
    assert wins["counts"] > wins["=Zoë looks"]
    assert last["over"] and replay.names[last["winner"]] == "counts"
    assert sorted(replay.names) == ["=Zoë looks"] * 2 + ["counts"] * 2


def test_the_page_has_the_standings_and_the_final_and_names_stay_text(hold, tmp_path):
    entries = {"<b>&.py" if os.name != "nt" else "&.py": SOUND["random.py"]}
    entries |= {"counts.py": SOUND["counts.py"], "typo.py": "<script>"}
    page = tmp_path / ".standings.html"
    assert hold(entries, *BRIEF, "--max-cycles", "300", "--page", str(page)).status == 0
    text = page.read_text(encoding="utf-8")
    assert text.index(">counts<") < text.index("&amp;<") < text.index(">typo<")
    assert "<b>&" not in text and "<script" not in text
    assert "The final: <bdi>counts</bdi> against" in text
    player = html.unescape(re.search('srcdoc="([^"]*)"', text)[1])
    assert "<script" in player and "counts" in player


@pytest.mark.parametrize(
    ("entries", "flags", "message"),
    [
        ({}, [], "at least two"),
        (SOUND, ["--num-players", "3"], "num_players must be even"),
        (SOUND, ["--latency-ms", "200", "300", "300", "300"], "one latency_ms for all seats"),
        (SOUND, ["--sight-ms", "0", "0", "0", "300"], "one sight_ms for all seats"),
        (SOUND, ["--page", "ada.py"], "ends in .html"),
        (SOUND, ["--workers", "0"], "workers must be"),
        (SOUND | {"standings.csv": "place,entry,grade\n"}, [], "left alone"),
    ],
)
def test_a_teachers_mistake_is_named(hold, entries, flags, message):
    done = hold(entries, *flags)
    assert done.status == 2
    assert message in done.err
