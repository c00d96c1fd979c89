"""`ers tournament`, with each entry in a process of its own."""

import codecs
import csv
import glob
import html
import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from ers_env import Options
from ers_env.engine.lineup import Lineup
from ers_training.cli import main
from ers_training.tournament import games, referee
from ers_training.tournament.clock import Limits
from ers_training.tournament.hand_ins import read_export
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
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


@pytest.fixture
def hold(tmp_path, capfd):
    def run(entries, *flags, seed=("--seed", "0")):
        hand_in(tmp_path, entries)
        out = tmp_path / "standings.csv"
        flags = "--trust", "--games=8", f"--out={out}", *seed, *flags
        status = main(["tournament", str(tmp_path), *flags])
        rows = out.exists() and list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
        printed = capfd.readouterr()
        return SimpleNamespace(status=status, rows=rows, out=printed.out, err=printed.err)

    return run


@pytest.fixture
def no_trials(monkeypatch):
    """Every entry passes its trial unplayed."""
    monkeypatch.setattr(referee, "try_out", lambda *_: games.Trial(""))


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
    assert [line.split(":")[0] for line in lines[:4:2]] == ["slow is broken", "typo is broken"]
    assert (lines[-1], done.status, done.rows) == ("2 of 8 entries are broken.", 1, False)


def test_a_student_checks_one_file_as_the_teacher_will_get_it(ers, tmp_path, monkeypatch):
    hand_in(tmp_path, {"policy.py": LOOKS_AFTER.format(0), "helper.py": ""})
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert ers("tournament", "--check", "policy.py", "--trust")[0] == 0
    hand_in(tmp_path, {"policy.py": "import helper\n" + LOOKS_AFTER.format(0)})
    status, printed, _ = ers("tournament", "--check", "policy.py", "--trust")
    assert status == 1 and "No module named 'helper'" in printed


def test_a_students_row_names_the_file_that_played(hold, no_trials):
    names = "ada_3101_207001_policy.py", "ada_3101_207002_policy-1.py", "bo.py"
    done = hold(dict.fromkeys(names, LOOKS_AFTER.format(0)), *BRIEF)
    note = f"{names[1]} plays, and not {names[0]}"
    rows = sorted((row["name"], row["file"], row["note"]) for row in done.rows)
    assert rows == [("ada", names[1], note), ("bo", "bo.py", "")]
    assert re.search(r"ada +policy-1\.py", done.out) and f"ada: {note}" in done.out


def test_two_entries_share_four_seats_and_a_cut_game_is_no_win(hold, no_trials):
    entries = {name: SOUND[name] for name in ("counts.py", "random.py")}
    flags = *QUICK[2:], "--minutes", "3"
    assert [float(row["win_rate"]) for row in hold(entries, *flags).rows] == [1, 0]
    rows = hold(entries, "--max-cycles", "20").rows
    assert [(row["place"], float(row["win_rate"])) for row in rows] == [("1", 0)] * 2


def test_the_side_with_more_cards_wins_when_time_is_up(monkeypatch):
    policies = {"a": "reflex", "b": "never", "c": "reflex"}
    terms = games.Terms(Options(), 200, 1, LIMITS)
    matches = games.play_timed(policies, terms)
    better, even, worse = ([each.winners.count(side) for side in (0, 1)] for each in matches)
    assert better[0] > 2 * better[1] and worse[1] > 2 * worse[0] and min(even) > 70
    monkeypatch.setattr(games, "POOL", 128)
    assert games.play_timed(policies, terms) == matches


def test_no_deal_is_played_twice(hold, no_trials, monkeypatch, tmp_path):
    dealt, deal = [], Lineup.deal

    def note(lineup, which, seeds, **others):
        dealt.extend(seeds)
        deal(lineup, which, seeds, **others)

    monkeypatch.setattr(Lineup, "deal", note)
    flags = "--workers", "1", "--max-cycles", "5", "--page", str(tmp_path / "page.html")
    rows = hold(SEVEN, *BRIEF, *flags).rows
    played = sum(int(row["games"]) for row in rows) // 2 + games.FINAL_GAMES
    assert len(set(dealt)) == len(dealt) == played


def test_an_event_policy_plays_as_its_twin_on_ticks(hold):
    plans = "def policy(seen):\n    return {}\npolicy.decide = 'event'"
    second_tick = "2 * (seen['slappable'] & (seen['age'] == 0))"
    entries = {
        "ticks.py": "def policy(seen):\n    return seen['slappable'] & (seen['age'] == 200)",
        "events.py": plans.format(second_tick),
        "with_flips.py": plans.format(f"[[each, 0] for each in {second_tick}]"),
    }
    rows = []
    for name, code in entries.items():  # the same names and seed give the same deals
        rows.append(
            hold({"a.py": code, "b.py": LOOKS_AFTER.format(200)}, *BRIEF, "--games=40").rows
        )
        assert not any(row["failure"] for row in rows[-1]), name
    assert rows[0] == rows[1] == rows[2] and float(rows[0][1]["win_rate"]) > 0.2


def test_a_stopped_tournament_goes_on_to_the_same_standings(hold, no_trials, tmp_path, monkeypatch):
    whole = hold(SEVEN, *BRIEF, "--workers", "2", seed=()).rows
    assert len({row["rating"] for row in whole}) > 2
    played = []

    def play_until(stop, entries):
        def play_group(group, *others):
            if len(played) == stop:
                raise KeyboardInterrupt
            played.append(group)
            return games.play_group(group, *others)

        played.clear()
        monkeypatch.setattr(referee, "play_group", play_group)
        return hold(entries, *BRIEF, "--workers", "1", seed=())

    assert play_until(3, {"_weights.txt": "changed"}).status == 130
    max((tmp_path / ".tournament").glob("group-*"), key=os.path.getmtime).write_text("[[")
    assert play_until(None, {}).rows == whole
    assert len(played) == 5 - 2  # one group that was kept is damaged


def test_running_it_again_changes_no_place_whatever_entries_draw(hold, tmp_path):
    draws = """import numpy as np
rng = np.random.default_rng()
assert rng.random() < {}
def policy(seen):
    return seen["slappable"] & (rng.random(len(seen["age"])) < 0.5)
"""
    entries = {f"{n}.py": draws.format(chance) for n, chance in enumerate([1, 1, 1, 0.5, 0.5, 0.5])}
    first = hold(entries, *BRIEF, seed=())
    again = hold({"Thumbs.db": ""}, *BRIEF, "--page", str(tmp_path / "page.html"), seed=())
    assert first.status == 0 and (again.out, again.rows) == (first.out, first.rows)


def test_a_kept_result_gives_way_to_changed_files_and_a_failure_to_a_new_package(
    hold, tmp_path, monkeypatch
):
    shares = "import _rules\ndef policy(seen):\n    return seen['slappable'] & _rules.SLAPS"
    entries = {"a.py": shares, "b.py": LOOKS_AFTER.format(0), "c.py": "import tables_of_odds"}
    (libraries := tmp_path / ".local" / "site-packages").mkdir(parents=True)
    monkeypatch.syspath_prepend(libraries)
    rows = hold(entries | {"_rules.py": "SLAPS = True"}, *QUICK, "--minutes=2").rows
    assert 0 < float(rows[0]["win_rate"]) < 1
    rows = hold({"_rules.py": "SLAPS = False"}, *QUICK, "--minutes=2").rows
    assert (rows[0]["name"], float(rows[0]["win_rate"])) == ("b", 1)
    (libraries / "tables_of_odds.py").write_text("raise ValueError('it is found')")
    assert "No module named" in hold({}, *QUICK, "--minutes=2").out
    (libraries / "tables_of_odds-1.0.dist-info").mkdir()
    done = hold({}, *QUICK, "--minutes=2")
    assert "it is found" in done.out and "1 of 1 groups are played already" in done.err


PEEK = """import numpy as np
from ers_env import Policy
from ers_env.seeds import policy_seed
from ers_training.tournament.games import seed_for

class policy(Policy):
    def new_game(self, ids, seeds, decks):
        guesses = [0, int(np.random.get_state()[1][0])]
        deals = [seed_for(seed_for(seed, "round", 0), "b", "peek", 0) for seed in guesses]
        if any(policy_seed(deal, seat) in seeds for deal in deals for seat in (0, 1)):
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


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_seed_is_used_until_an_entry_changes_or_joins(hold, no_trials, tmp_path, version):
    stored = SAMPLES / f"tournament-class-v{version}"
    seed = json.loads((stored / "seed.json").read_text())["seed"]
    entries = {
        "ada_3101_207001_policy.py": LOOKS_AFTER.format(0),
        "ada_3101_207002_report.pdf": "%PDF",
        "bo/policy.py": LOOKS_AFTER.format(200),
    }
    for changes in {}, {"cy.py": LOOKS_AFTER.format(0)}, {"bo/seed.txt": str(seed)}:
        (tmp_path / "cy.py").unlink(missing_ok=True)
        shutil.copytree(stored, tmp_path / ".tournament", dirs_exist_ok=True)
        done = hold(entries | changes, *BRIEF, "--max-cycles=5", seed=())
        assert done.status == 0 and (str(seed) in done.out) == (not changes)


def test_a_seed_that_was_kept_for_other_entries_is_replaced(hold, no_trials, tmp_path):
    kept = shutil.copytree(SAMPLES / "tournament-v1", tmp_path / ".tournament") / "seed.json"
    done = hold(dict.fromkeys(["ada.py", "bo.py"], LOOKS_AFTER.format(0)), *BRIEF, seed=())
    seed = json.loads(kept.read_text())["seed"]
    assert f"The seed was {seed}." in done.out and seed != 104656566879805


@pytest.mark.skipif(sys.platform != "linux", reason="it watches for a file that an entry writes")
def test_no_process_outlives_a_tournament_that_is_killed(tmp_path):
    stuck = "open('stuck', 'w').close(); time.sleep(100)"
    hand_in(tmp_path / "class", SEVEN | {"0.py": LATE.format(AFTER_THE_TRIAL, stuck)})
    words = [
        sys.executable,
        "-m",
        "ers_training.cli",
        "tournament",
        "class",
        "--workers=2",
        "--trust",
    ]
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    with psutil.Popen(words, cwd=tmp_path, env=variables, stderr=subprocess.DEVNULL) as process:
        while not glob.glob(f"{tmp_path}/*/*/stuck"):  # noqa: PTH207 (folders come and go)
            assert process.poll() is None
            time.sleep(0.1)
        started = process.children(recursive=True)
        process.kill()
    _, left = psutil.wait_procs(started, timeout=60)
    assert len(started) > 4 and {each.status() for each in left} <= {psutil.STATUS_ZOMBIE}


def test_the_finals_replay_ends_as_its_game_did(tmp_path):
    plans = SOUND["=Zoë looks.py"] + "\npolicy.decide = 'event'"
    hand_in(tmp_path / "class", {"counts.py": SOUND["counts.py"], "=Zoë looks.py": plans})
    options = Options.parse({"tick_ms": 200, "flip_ms": 400, "latency_ms": 300, "suits": 2})
    pair = read_export(tmp_path / "class", lambda path: False).hand_ins
    wins, replay = games.play_final(pair, games.Terms(options, 8, 10, LIMITS), tmp_path)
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
