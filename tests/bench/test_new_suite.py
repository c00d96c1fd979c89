"""A suite is one file."""

import json

import pytest

from ers_training import evaluate
from ers_training.bench import suites
from tables import rows

SUITE = """
from ers_env import Options
from ers_training.bench.suite import Scenario, Suite

TWO, THREE = (Options(num_players=seats, max_cycles=20_000) for seats in (2, 3))
SUITE = Suite(
    name="mine-v1",
    seed=7,
    scenarios=(Scenario("duel", "Can it duel?", ("sloppy",), TWO),),
    scenario_deals=30,
    handicap_scenario=Scenario("counters", "", ("counter", "counter"), THREE),
    shifts_ms=(0, 1500),
    shift_deals=20,
    baselines=("gambler",),
    duel_table=TWO,
    duel_deals=20,
)
"""


@pytest.fixture
def new_suite(tmp_path, monkeypatch):
    (tmp_path / "mine_v1.py").write_text(SUITE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(suites, "__path__", [*suites.__path__, str(tmp_path)])
    mine = suites.discover()["mine-v1"]
    monkeypatch.setitem(suites.FULL, mine.name, mine)
    monkeypatch.setitem(suites.SUITES, mine.quick().name, mine.quick())


def test_a_new_file_is_a_suite_with_its_own_rivals_and_handicap(ers, new_suite, tmp_path):
    status, printed, err = ers("bench", "counter", "--suite", "mine-v1", "--quick", "--json")
    assert status == 0, err
    summary, out = json.loads(printed), tmp_path / "runs" / "mine-v1-quick"
    [result] = summary["results"]
    [alone] = evaluate("counter", "sloppy", games=6, seed=7, num_players=2)["results"]
    assert alone.items() <= result["scenarios"][0].items()
    assert result["latency_curve"][0]["win_rate"] == pytest.approx(1 / 3)
    assert result["handicap_ms"] is not None
    assert {row["agent"] for row in summary["ratings"]} == {"counter", "gambler"}
    rivals = {row["against"] for row in rows(out / "games.csv") if row["part"] == "sweep"}
    assert rivals == {"counter + counter"}
    assert ers("report", out)[0] == 0
    assert "reflex" not in (out / "report.html").read_text(encoding="utf-8")
