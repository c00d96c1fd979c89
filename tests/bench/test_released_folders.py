"""Folders that releases 0.1 and 0.2 wrote keep their rows."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from ers_training.bench import entering, runner
from ers_training.bench.folder import BenchFolder
from tables import SAMPLES, rows


@pytest.fixture
def released_folders(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in "bench-v1", "bench-slap-v2":
        with tarfile.open(SAMPLES / f"{name}.tar.xz") as archive:
            archive.extractall(filter="data")
    shutil.copy(SAMPLES / "policies-v2" / "dense.safetensors", ".")


@pytest.mark.parametrize(
    ("folder", "words"),
    [
        ("bench-v1", ["counter"]),
        ("bench-slap-v2", ["counter", "./dense.safetensors", "--suite", "slap-v2"]),
    ],
)
def test_a_released_folder_gives_its_leaderboard_with_no_new_rows(
    ers, monkeypatch, released_folders, folder, words
):
    leaderboard = Path(folder, "leaderboard.csv")
    released = rows(leaderboard)
    leaderboard.unlink()
    monkeypatch.setattr(runner, "_jobs", lambda _: pytest.fail("played again"))
    status, printed, err = ers("bench", *words, "--quick", "--out", folder, "--json")
    assert status == 0, err
    assert json.loads(printed)["results"][0]["score"] == float(released[0]["score"])
    for now, then in zip(rows(leaderboard), released, strict=True):
        for column in "agent", "track", "score", "handicap_ms", "worst_scenario", "worst_score":
            assert now[column] == then[column]
        assert float(now["rating"]) == pytest.approx(float(then["rating"]))
        assert float(now["rating_low"]) < float(then["rating_low"]) < float(now["rating"])


def test_a_changed_policy_file_and_code_do_not_inherit_old_rows(released_folders):
    shutil.copy(SAMPLES / "policies-v2" / "recurrent.safetensors", "dense.safetensors")
    folder = BenchFolder.read(Path("bench-slap-v2"))
    agents = ["counter", "dense.safetensors", "mine.py:policy"]
    matches = [folder.suite.scenario_match(agent, folder.suite.scenarios[0]) for agent in agents]
    assert all(match in folder for match in matches)
    entering.enter(folder, entering.load_agents(agents, folder.suite))
    assert [match in folder for match in matches] == [True, False, False]


def test_a_stored_explanation_is_shown_and_not_played_again(ers, monkeypatch, released_folders):
    shutil.copytree(SAMPLES / "bench-why-v1", "bench-slap-v2/why")
    monkeypatch.setattr(runner.MatchPool, "play", lambda *_: pytest.fail("played again"))
    words = (
        "counter",
        "dense.safetensors",
        "--suite",
        "slap-v2",
        "--quick",
        "--out",
        "bench-slap-v2",
    )
    [comparison] = json.loads(ers("bench", *words, "--json")[1])["comparisons"]
    [sample] = (SAMPLES / "bench-why-v1").iterdir()
    assert comparison["explanation"] == json.loads(sample.read_bytes())


def test_the_sample_folder_opens():
    folder = BenchFolder.read(SAMPLES / "bench")
    games = folder[folder.suite.duel("reflex", "counter")].games
    assert (folder.agents, games.shape, games["won"].sum()) == (["reflex"], (10, 2), 20)
