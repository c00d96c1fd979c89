import csv
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "examples" / "classroom" / "tournament.py"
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
    if calls > 50:
        {}
    return seen["slappable"]
"""
BROKEN = {
    "raises.py": (LATE.format("1 / 0"), "ZeroDivisionError: division by zero (line 7)"),
    "loops.py": (LATE.format("while True: time.sleep(0.01)"), "out of time"),
    "dawdles.py": (LATE.format("time.sleep(0.5)"), "out of time"),
    "dies.py": (LATE.format("os._exit(3)"), "its process died"),
    "exits.py": (LATE.format("raise SystemExit"), "SystemExit"),
    "scalar.py": (LATE.format("return 1"), "actions must have shape"),
    "hangs_at_import.py": ("import time\ntime.sleep(1000)", "out of time"),
    "asks.py": ("name = input()", "EOFError"),
    "typo.py": ("def policy(seen)\n    pass", "SyntaxError"),
    "misnamed.py": ("def polcy(seen):\n    pass", "did you mean 'polcy'"),
    "cut.safetensors": ("half a file", "cut.safetensors"),
}


def hold(folder, entries, *flags):
    folder.mkdir(exist_ok=True)
    for name, text in entries.items():
        (folder / name).write_text(text, encoding="utf-8")
    command = [sys.executable, SCRIPT, folder, "--games", "8", "--out", folder / "standings.csv"]
    return subprocess.run([*command, *flags], capture_output=True, encoding="utf-8")


def standings(folder):
    with (folder / "standings.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_broken_entry_costs_only_itself(tmp_path):
    assert hold(tmp_path, SOUND, *QUICK).returncode == 0
    alone = standings(tmp_path)
    assert [row["entry"] for row in alone] == ["counts.py", "'=Zoë looks.py", "random.py"]
    assert [row["games"] for row in alone] == ["16"] * 3
    assert sum(float(row["win_rate"]) for row in alone) == 1.5

    broken = {name: text for name, (text, _) in BROKEN.items()}
    done = hold(tmp_path, broken, *QUICK, "--seconds", "4")
    assert done.returncode == 0
    assert "thinking" not in done.stdout
    assert "Traceback" not in done.stderr
    rows = standings(tmp_path)
    assert rows[:3] == alone
    failures = {row["entry"]: row["failure"] for row in rows[3:]}
    for name, (_, reason) in BROKEN.items():
        assert reason in failures[name]
        assert f"{name} is out: " in done.stdout


def test_two_entries_share_four_seats_and_a_cut_game_is_no_win(tmp_path):
    entries = {name: SOUND[name] for name in ("counts.py", "random.py")}
    hold(tmp_path, entries, *QUICK[2:])
    assert [float(row["win_rate"]) for row in standings(tmp_path)] == [1, 0]
    hold(tmp_path, entries, "--max-cycles", "20")
    assert [(row["place"], float(row["win_rate"])) for row in standings(tmp_path)] == [("1", 0)] * 2


@pytest.mark.parametrize(
    ("entries", "flags", "message"),
    [({}, [], "at least two"), (SOUND, ["--num-players", "3"], "num_players must be even")],
)
def test_a_teachers_mistake_is_named(tmp_path, entries, flags, message):
    done = hold(tmp_path, entries, *flags)
    assert done.returncode == 2
    assert message in done.stderr
