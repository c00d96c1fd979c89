import csv
import html
import os
import re
import select
import subprocess
import sys
from types import SimpleNamespace

import lessons  # noqa: F401 (it puts `contest` on the path)
import pytest
from contest import games, referee
from contest.clock import Limits
from lessons import LAB, make_entries, tournament

from ers_env import Options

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
    "asks.py": ("name = input()", "EOFError"),
    "typo.py": ("def policy(seen)\n    pass", "SyntaxError"),
    "misnamed.py": ("def polcy(seen):\n    pass", "did you mean 'polcy'"),
    "cut.safetensors": ("half a file", "cut.safetensors"),
}
LOOKS_AFTER = "def policy(seen):\n    return seen['slappable'] & (seen['age'] >= {})"
SEVEN = {f"{number}.py": LOOKS_AFTER.format(number % 3 * 200) for number in range(7)}
BRIEF = [*QUICK, "--games", "4", "--minutes", "0.5"]


def hand_in(folder, entries):
    for name, text in entries.items():
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture
def hold(tmp_path, capfd):
    def run(entries, *flags):
        hand_in(tmp_path, entries)
        out = tmp_path / "standings.csv"
        status = tournament.main([str(tmp_path), "--games", "8", "--out", str(out), *flags])
        rows = list(csv.DictReader(out.read_text("utf-8").splitlines())) if out.exists() else None
        printed = capfd.readouterr()
        return SimpleNamespace(status=status, rows=rows, out=printed.out, err=printed.err)

    return run


def test_a_broken_entry_costs_only_itself(hold, tmp_path):
    alone = hold(SOUND, *QUICK).rows
    assert [row["entry"] for row in alone] == ["counts.py", "'=Zoë looks.py", "random.py"]
    assert [row["games"] for row in alone] == ["16"] * 3
    assert sum(float(row["win_rate"]) for row in alone) == 1.5
    assert list(alone[0])[:7] == ["place", "entry", "games", "win_rate", "low", "high", "failure"]
    assert int(alone[0]["rating_low"]) > int(alone[2]["rating_high"])

    done = hold({name: text for name, (text, _) in BROKEN.items()}, *QUICK, "--seconds", "2")
    assert done.status == 0
    assert "thinking" not in done.out
    assert "Traceback" not in done.err
    assert done.rows[:3] == alone
    failures = {row["entry"]: row["failure"] for row in done.rows[3:]}
    for name, (_, reason) in BROKEN.items():
        assert reason in failures[name]
        assert str(tmp_path) not in failures[name]
        assert f"{name} is out: " in done.out


def test_the_check_lists_the_broken_first_and_plays_no_tournament(hold):
    done = hold({"counts.py": SOUND["counts.py"], "typo.py": BROKEN["typo.py"][0]}, "--check")
    first, second, _ = done.out.splitlines()
    assert first.startswith("typo.py is broken: ") and second.startswith("counts.py works")
    assert (done.status, done.rows) == (1, None)
    assert hold({"typo.py": SOUND["random.py"]}, "--check").status == 0


def test_two_entries_share_four_seats_and_a_cut_game_is_no_win(hold):
    entries = {name: SOUND[name] for name in ("counts.py", "random.py")}
    assert [float(row["win_rate"]) for row in hold(entries, *QUICK[2:]).rows] == [1, 0]
    rows = hold(entries, "--max-cycles", "20").rows
    assert [(row["place"], float(row["win_rate"])) for row in rows] == [("1", 0)] * 2


def test_the_side_with_more_cards_wins_when_time_is_up():
    pairs = [("reflex", "never"), ("never", "reflex"), ("reflex", "reflex")]
    winners = games.play_timed(pairs, games.Terms(Options(), 40, 0, Limits(20, 2), minutes=1))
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


def test_a_stopped_tournament_goes_on_to_the_same_standings(hold, tmp_path, monkeypatch):
    whole = hold(SEVEN, *BRIEF, "--workers", "2").rows
    kept = sorted((tmp_path / referee.KEPT).iterdir())
    assert len(kept) == 5 and len({row["rating"] for row in whole}) > 2
    for file in kept[1:]:
        file.unlink()
    kept[0].write_text("[[")  # damaged
    played = []

    def play_group(paths, terms):
        if len(played) == 3 and stopping:
            raise KeyboardInterrupt
        played.append(paths)
        return games.play_group(paths, terms)

    monkeypatch.setattr(referee, "play_group", play_group)
    monkeypatch.setattr(tournament, "try_out", lambda *_: games.Trial("", 0))
    stopping = True
    assert hold({}, *BRIEF, "--workers", "1").status == 130
    stopping = False
    assert hold({}, *BRIEF, "--workers", "1").rows == whole
    assert len(played) == 5

    hold({"0.py": SEVEN["0.py"] + "  # handed in again"}, *BRIEF, "--workers", "1")
    assert played[5:] and all(tmp_path / "0.py" in paths for paths in played[5:])


@pytest.mark.skipif(sys.platform == "win32", reason="it has no named pipes of this kind")
def test_no_process_outlives_a_tournament_that_is_killed(tmp_path):
    lifeline = tmp_path / ".lifeline"
    os.mkfifo(lifeline)
    stuck = f"held = open({str(lifeline)!r}, 'w'); time.sleep(100)"
    hand_in(tmp_path, SEVEN | {"0.py": LATE.format(AFTER_THE_TRIAL, stuck)})
    command = [sys.executable, LAB / "tournament.py", tmp_path, "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process, lifeline.open() as entry:
        process.kill()
        # A pipe ends when the last process that holds it does.
        assert select.select([entry], [], [], 60)[0] and entry.read() == ""
        process.communicate(timeout=60)


def test_the_finals_replay_ends_as_its_game_did(tmp_path):
    plans = SOUND["=Zoë looks.py"] + "\npolicy.decide = 'event'"
    hand_in(tmp_path, SOUND | {"=Zoë looks.py": plans})
    options = Options.parse({"tick_ms": 200, "flip_ms": 400, "latency_ms": 300, "suits": 2})
    paths = [tmp_path / "=Zoë looks.py", tmp_path / "counts.py"]
    match, replay = games.play_final(paths, games.Terms(options, 8, 0, Limits(20, 2), 10))
    *_, last = replay.snapshots()
    assert sum(match.wins[1]) > sum(match.wins[0])
    assert last["over"] and replay.names[last["winner"]] == "counts"
    assert sorted(replay.names) == ["=Zoë looks"] * 2 + ["counts"] * 2


def test_the_page_has_the_standings_and_the_final_and_names_stay_text(hold, tmp_path):
    entries = {"<b>&.py" if os.name != "nt" else "&.py": SOUND["random.py"]}
    entries |= {"counts.py": SOUND["counts.py"], "typo.py": "<script>"}
    page = tmp_path / ".standings.html"
    assert hold(entries, *BRIEF, "--max-cycles", "300", "--page", str(page)).status == 0
    text = page.read_text(encoding="utf-8")
    assert text.index(">counts<") < text.index("&amp;<") < text.index("typo.py")
    assert "<b>&" not in text and "<script" not in text
    assert "The final: <bdi>counts</bdi> against" in text
    player = html.unescape(re.search('srcdoc="([^"]*)"', text)[1])
    assert "<script" in player and "counts" in player


def test_the_made_up_class_has_two_broken_entries(hold, tmp_path):
    make_entries.make_entries(tmp_path, 6)
    lines = hold({}, "--check").out.splitlines()
    assert [line.split()[0] for line in lines if "is broken" in line] == ["slow.py", "typo.py"]
    assert lines[-1] == "2 of 8 entries are broken."


@pytest.mark.parametrize(
    ("entries", "flags", "message"),
    [
        ({}, [], "at least two"),
        (SOUND, ["--num-players", "3"], "num_players must be even"),
        (SOUND, ["--latency-ms", "200", "300", "300", "300"], "one latency_ms for all seats"),
        (SOUND, ["--sight-ms", "0", "0", "0", "300"], "one sight_ms for all seats"),
        (SOUND, ["--page", "ada.py"], "ends in .html"),
        (SOUND, ["--workers", "0"], "workers must be"),
    ],
)
def test_a_teachers_mistake_is_named(hold, entries, flags, message):
    done = hold(entries, *flags)
    assert done.status == 2
    assert message in done.err
