"""The shipped references, and what a user is told beside them."""

import csv
import json
import runpy
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ers_agents import load_agent
from ers_agents.network import Network
from ers_agents.policy_file import write_policy
from ers_env.layout import LEVELS
from ers_training.bench import references
from ers_training.bench.fingerprint import fingerprint
from ers_training.bench.folder import BenchFolder
from ers_training.bench.references import read_reference
from ers_training.bench.shortfall import shortfall
from ers_training.bench.suites import FULL, SUITES
from ers_training.bench.summary import performance, scenario_result
from ers_training.matches import Fixture, play
from small_bench import EVEN, QUICK, SMALL
from tables import SAMPLES

SHIPPED = sorted(references.FOLDER.glob("*/*.json"))
RECIPE = Path(__file__).parents[2] / "recipes" / "references.py"


def replay(suite, name, policy, scenario):
    match = suite.scenario_match(name, scenario)
    fixture = Fixture([policy, *scenario.rivals], match.latencies)
    [played] = play([fixture], match.table, match.games, match.seed)
    return scenario_result(name, scenario, played.games)


def flat(value):
    """Numbers to nine digits, as the last ones depend on the machine."""
    return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 9))


@pytest.fixture
def released(tmp_path):
    with tarfile.open(SAMPLES / "bench-v1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "bench-v1"


@pytest.fixture
def small_suite(monkeypatch, tmp_path):
    """With no references yet."""
    monkeypatch.setitem(SUITES, QUICK, SMALL)
    monkeypatch.setattr(references, "FOLDER", tmp_path / "references")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("suite", ["slap-v1", QUICK])
def test_every_baseline_has_a_reference(suite):
    assert {each["agent"] for each in references.references(suite)} >= set(SUITES[suite].baselines)


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_sample_of_each_reference_plays_again(path):
    """Each takes another scenario. A network's full suite is too slow: its fingerprint, which
    covers its weights and some games, stands for it."""
    suite, stored, policy = SUITES[path.parent.name], read_reference(path), load_agent(path.stem)
    rows, remake = stored.performance["scenarios"], f"python recipes/references.py {path.stem}"
    assert [row["scenario"] for row in rows] == [each.name for each in suite.scenarios], remake
    assert stored.fingerprint == fingerprint(path.stem, policy), remake
    if suite.name not in FULL or not isinstance(policy, Network):
        index = SHIPPED.index(path) % len(rows)
        again = replay(suite, path.stem, policy, suite.scenarios[index])
        assert flat(again) == flat(rows[index]), remake


def test_a_whole_reference_equals_what_the_release_played(released):
    stored = read_reference(references.FOLDER / QUICK / "counter.json").performance
    assert flat(performance(BenchFolder.read(released), "counter")) == flat(stored)


def test_references_stand_beside_the_users_agent_and_are_marked(released, ers):
    words = "bench", "counter", "--quick", "--out", released
    printed = ers(*words)[1]
    assert printed.index("shark (ref)") < printed.index("counter ") < printed.index("never (ref)")
    assert "counter (ref)" not in printed
    summary = json.loads(ers(*words, "--json")[1])
    [result] = summary["results"]
    assert result["shortfall"]["reference"] == summary["references"][0]["agent"]
    assert result["shortfall"]["words"] in printed

    ers("report", released)
    page = (released / "report.html").read_text(encoding="utf-8")
    assert page.count('<tr class="reference">') == len(summary["references"]) - 1
    assert result["shortfall"]["words"] in page
    assert ("dashed curve" in page, "In grey" in page) == (True, False)


def late(seen):
    return seen["slappable"] & (seen["age"] >= 150)


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (late, "late_hands"),
        ("sloppy:miss=0.6,fooled=0", "missed_patterns"),
        ("sloppy:miss=0,fooled=1", "burnt_cards"),
        ("reflex", None),
    ],
)
def test_a_planted_fault_is_named(policy, cause):
    suite, harsh = (
        replace(SMALL, scenario_deals=20),
        EVEN._replace(table=replace(EVEN.table, burn=2)),
    )
    own, best = (
        {"agent": name, "scenarios": [replay(suite, name, each, harsh)]}
        for name, each in [("mine", policy), ("reflex", "reflex")]
    )
    found = shortfall(own, [best])
    assert (found["scenario"], found["cause"]) == (cause and "even", cause)
    assert (cause or "no scenario").replace("_", " ") in found["words"]


def test_the_recipe_adds_one_agent_at_a_time(small_suite):
    make_references = runpy.run_path(str(RECIPE))["make_references"]
    make_references(["reflex"], SMALL, Path("games"), 1)
    [first] = references.references(QUICK)
    make_references(["counter"], SMALL, Path("games"), 1)
    second, again = references.references(QUICK)
    assert (second["agent"], again) == ("counter", first)


def test_training_against_held_out_rivals_is_marked_everywhere(small_suite, ers):
    tensors = {
        "dense.0.weight": np.zeros((LEVELS["raw"].width, 2), np.float32),
        "dense.0.bias": np.array([1, 0], np.float32),
    }
    met = ["shark", "<b>"]
    write_policy(
        Path("net.safetensors"), Network(tensors, "raw", training={"trained_against_held_out": met})
    )
    printed = ers("bench", "net.safetensors", "reflex", "--quick", "--out", "out")[1]
    assert printed.count("net.safetensors (!)") == 2  # by its score and by its rating
    assert "trained against held-out rivals: shark, <b>" in printed
    assert ("reflex (!)" in printed, "(ref)" in printed) == (False, False)
    with Path("out/leaderboard.csv").open(newline="") as file:
        assert [row["trained_against_held_out"] for row in csv.DictReader(file)] == [
            "",
            "shark + <b>",
        ]

    ers("report", "out")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "trained against held-out rivals: shark, &lt;b&gt;" in page
    assert ("dashed curve" in page, page.count("In grey")) == (False, 2)
    assert page.count("The diamond") == 1  # the network never slaps, and so has no handicap
