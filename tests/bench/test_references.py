"""The shipped references, and what a user is told beside them."""

import json
import runpy
import shlex
import sys
import tarfile
from dataclasses import replace
from hashlib import sha256
from importlib.resources import files
from pathlib import Path

import numpy as np
import pytest
from bench_files import write_idle_network

from ers_agents import load_agent
from ers_agents.counting import CountingNetwork
from ers_training.bench import references
from ers_training.bench.explaining import why_command
from ers_training.bench.folder import BenchFolder
from ers_training.bench.references import profile_of, read_reference
from ers_training.bench.suites import FULL, SUITES
from ers_training.bench.summary import performance, scenario_result
from ers_training.explain import explanation
from ers_training.judge.matches import Fixture, play
from ers_training.output.terminal import with_interval
from small_bench import QUICK, SMALL
from tables import ROOT, SAMPLES, rows

SHIPPED = sorted(path for suite in FULL for path in (references.FOLDER / suite).glob("*.json"))
RECIPE = runpy.run_path(str(ROOT / "recipes" / "references.py"))


def replay(suite, policy, scenario):
    match = suite.scenario_match("agent", scenario)
    fixture = Fixture([policy, *scenario.rivals], match.latencies)
    return play([fixture], match.table, match.games, match.seed)[0].games


@pytest.fixture
def released(tmp_path):
    with tarfile.open(SAMPLES / "bench-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "bench-v1"


@pytest.mark.parametrize("suite", SUITES)
def test_every_rule_every_rival_and_every_shipped_network_has_a_reference(suite):
    networks = (path.name.split(".")[0] for path in (files("ers_agents") / "weights").iterdir())
    wanted = {*SUITES["slap-v1"].baselines, *SUITES[suite].players, *networks}
    assert {each["agent"] for each in references.references(suite)} >= wanted


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_sample_of_each_reference_plays_again(path):
    """The first deal of a scenario, another for each reference. On another machine a network's
    sums may round differently, and turn one game."""
    suite, stored = SUITES[path.parent.name], read_reference(path)
    policy, remake = load_agent(path.stem), f"python recipes/references.py {path.stem}"
    names = [row["scenario"] for row in stored.profile["scenarios"]]
    assert names == [each.name for each in suite.scenarios], remake
    quick = read_reference(references.FOLDER / suite.quick().name / path.name)
    assert quick.first_deal_ticks == stored.first_deal_ticks, remake
    index = SHIPPED.index(path) % len(names)
    if isinstance(policy, CountingNetwork):  # it is slow, and a duel is short
        index = int(np.argmin([len(each.rivals) for each in suite.scenarios]))
    [games] = replay(replace(suite, scenario_deals=1), policy, suite.scenarios[index])
    assert np.count_nonzero(games["ticks"] != stored.first_deal_ticks[index]) <= 1, remake


@pytest.mark.parametrize("suite", FULL)
def test_a_scenarios_figures_are_those_of_its_games(suite):
    rules = set(SUITES["slap-v1"].baselines)
    scenarios = enumerate(SUITES[suite].scenarios)
    index, scenario = next((n, each) for n, each in scenarios if rules >= set(each.rivals))
    again = scenario_result("counter", scenario, replay(SUITES[suite], "counter", scenario))
    stored = read_reference(references.FOLDER / suite / "counter.json").profile["scenarios"]
    assert profile_of({"scenarios": [again]})["scenarios"] == [stored[index]]


def test_a_whole_reference_equals_what_the_release_played(released):
    stored = read_reference(references.FOLDER / QUICK / "counter.json").profile
    assert profile_of(performance(BenchFolder.read(released), "counter")) == stored


def test_the_manuals_leaderboards_are_the_references():
    page = RECIPE["PAGE"].read_text(encoding="utf-8")
    assert RECIPE["with_leaderboards"](page) == page
    for suite in FULL:
        best = references.references(suite)[0]
        assert with_interval(best["score"], best["score_ci"]) in page


@pytest.mark.parametrize("suite", ["slap-v2", "slap-v2-quick"])
def test_slap_v2_tells_the_best_agents_apart(suite):
    rows = {each["agent"]: each["score_ci"] for each in references.references(suite)}
    ends = [*rows["counter"], *rows["shark"], *rows["net-memory-v2"]]
    assert ends == sorted(ends)
    assert references.references(suite)[0]["score"] <= 0.7


def test_the_networks_that_play_in_slap_v2_are_frozen_with_it():
    frozen = {
        "net-memory-v1": "11fe13445ebfe997",
        "net-memory-v2": "df6445163ac90c05",
        "net-rival-a": "18faea2b5eaa24f7",
        "net-rival-b": "38b09a0d2defb242",
        "net-rival-c": "8c762b5da5ae75fe",
    }
    weights = {name: files("ers_agents") / "weights" / f"{name}.safetensors" for name in frozen}
    assert {name: sha256(weights[name].read_bytes()).hexdigest()[:16] for name in frozen} == frozen
    assert set(SUITES["slap-v2"].players) == {"shark", "counter", *frozen}


def test_references_stand_beside_the_users_agent_and_are_marked(released, ers):
    words = "bench", "counter", "--quick", "--out", released
    printed = ers(*words)[1]
    assert printed.index("shark (ref)") < printed.index("counter ") < printed.index("never (ref)")
    assert "counter (ref)" not in printed
    summary = json.loads(ers(*words, "--json")[1])
    [result] = summary["results"]
    assert result["shortfall"]["reference"] == summary["references"][0]["agent"]
    assert result["shortfall"]["words"] in printed and result["shortfall"]["command"] in printed

    ers("report", released)
    page = (released / "report.html").read_text(encoding="utf-8")
    assert page.count('<tr class="reference">') == len(summary["references"]) - 1
    assert result["shortfall"]["words"] in page
    assert ("dashed curve" in page, "In grey" in page) == (True, False)


@pytest.mark.parametrize("suite", FULL.values(), ids=FULL)
def test_the_command_for_a_scenario_plays_its_table_and_rivals(suite, ers, monkeypatch):
    asked = []
    monkeypatch.setattr(explanation, "explain", lambda contest, *_: sys.exit(asked.append(contest)))
    for scenario in suite.scenarios:
        with pytest.raises(SystemExit):
            ers(*shlex.split(why_command("risk:min_pile=3", "never", suite, scenario))[1:])
        match = suite.scenario_match("risk:min_pile=3", scenario)
        assert asked[-1].fixtures()[0] == (list(match.seats), match.latencies)
        assert asked[-1].table == replace(match.table, latency_ms=match.latencies)


def test_the_recipe_adds_one_agent_at_a_time(small_suite):
    RECIPE["make_reference"]("reflex", SMALL, Path("games"), 1)
    [first] = references.references(QUICK)
    RECIPE["make_reference"]("counter", SMALL, Path("games"), 1)
    second, again = references.references(QUICK)
    assert (second["agent"], again) == ("counter", first)


def test_training_against_held_out_rivals_is_marked_everywhere(small_suite, ers):
    met = {"trained_against_held_out": ["shark", "<b>"]}
    write_idle_network(Path("net.safetensors"), training=met)
    printed = ers("bench", "net.safetensors", "reflex", "--quick", "--out", "out")[1]
    assert printed.count("net.safetensors (!)") == 2  # by its score and by its rating
    assert "trained against held-out rivals: shark, <b>" in printed
    assert ("reflex (!)" in printed, "(ref)" in printed) == (False, False)
    marks = [row["trained_against_held_out"] for row in rows("out/leaderboard.csv")]
    assert marks == ["", "shark + <b>"]

    ers("report", "out")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "trained against held-out rivals: shark, &lt;b&gt;" in page
    assert ("dashed curve" in page, page.count("In grey")) == (False, 2)
    assert page.count("The diamond") == 1  # the network never slaps, and so has no handicap
