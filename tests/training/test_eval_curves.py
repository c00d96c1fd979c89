"""`--eval-every`: the same games throughout, whole after a kill, and no effect on learning."""

import json
import os
import shutil

import numpy as np
import pytest
from small_runs import column

from ers_env import Options
from ers_env.envs.vector import NativeVectorEnv
from ers_training import evaluate
from ers_training.learn import trainer
from ers_training.runs.eval_curves import EvaluationGames, deal_win_rates, read_points
from tables import SAMPLES

SMALL = "--num-players", 2, "--ranks", "2 3 4", "--max-cycles", 400
SMALL += "--num-tables", 8, "--n-steps", 16, "--batch-size", 32, "--eval-games", 6
MEDDLER = """
import numpy as np, torch
def meddler(seen):
    np.random.random(), torch.rand(1)
    return seen["slappable"]
"""


@pytest.mark.parametrize(
    "learner",
    [
        ["--decide", "event"],
        ["--decide", "tick"],
        ["--decide", "tick", "--recurrent"],
        ["--predict"],
    ],
    ids=" ".join,
)
def test_evaluating_changes_nothing_that_is_learnt(
    ers, tmp_path, monkeypatch, no_baselines, learner
):
    rival = tmp_path / "rival.py"
    rival.write_text(MEDDLER)
    words = "train", *SMALL, *learner, "--steps", 640, "--against", "reflex"
    assert ers(*words, "--out", tmp_path / "plain")[0] == 0
    exam = EvaluationGames(["reflex", f"{rival}:meddler"], 6)
    monkeypatch.setattr("ers_training.runs.eval_curves.EvaluationGames", lambda *_: exam)
    assert ers(*words, "--out", tmp_path / "watched", "--eval-every", 200)[0] == 0
    plain, watched = (tmp_path / name / "policy.safetensors" for name in ("plain", "watched"))
    assert plain.read_bytes() == watched.read_bytes()
    assert read_points(plain.parent) == []
    assert [point["steps"] for point in read_points(watched.parent)][::2] == [0, 256, 512, 640]


def test_the_games_are_those_of_ers_eval():
    table = {"num_players": 3, "max_cycles": 6000}
    games = EvaluationGames(["risk"], 60, 5)
    (point,) = games.play("counter", Options(**table), "win").points(0)
    (result,) = evaluate("counter", "risk", games=60, seed=5, **table)["results"]
    for name in "against", "games", "win_rate", "truncation_rate":
        assert point[name] == result[name]
    won, cut = point["win_rate"], point["truncation_rate"]
    assert won > 0 and cut > 0 and deal_win_rates(point).mean() == pytest.approx(won)
    assert point["mean_return"] == pytest.approx(won - (1 - won - cut) / 2)


def test_the_mean_return_is_what_the_environment_pays():
    table = {"num_players": 3, "max_cycles": 1500}
    games = EvaluationGames(["reflex"], 600)
    (point,) = games.play("never", Options(**table), "cards").points(0)
    env = NativeVectorEnv(600, opponents="reflex", **table)
    env.reset(seed=0)
    paid, playing = np.zeros(600), np.ones(600, bool)
    while playing.any():
        _, rewards, terminated, truncated, _ = env.step(np.zeros(600, int))
        paid += rewards * playing
        playing &= ~(terminated | truncated)
    assert 0.5 < point["truncation_rate"] < 1 and paid.mean() < -0.1
    assert point["mean_return"] == pytest.approx(paid.mean(), abs=0.03)


@pytest.mark.parametrize("kill_at", [1, 2, 3])
def test_the_curve_is_whole_after_a_kill(ers, tmp_path, monkeypatch, no_baselines, kill_at):
    """The kill comes when a point is on disk and its checkpoint is not."""
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", 0)
    write, calls = trainer.write_checkpoint, []

    def write_or_die(*arguments):
        calls.append(arguments)
        if len(calls) == kill_at:
            raise KeyboardInterrupt
        write(*arguments)

    monkeypatch.setattr(trainer, "write_checkpoint", write_or_die)
    words = "train", "--out", tmp_path, *SMALL, "--against", "reflex", "--eval-every", 128
    assert ers(*words, "--steps", 384)[0] != 0
    assert ers(*words, "--steps", 384, "--resume")[0] == 0
    assert column(tmp_path / "eval_curves.csv", "steps") == ["0", "128", "256", "384"]
    (closing,) = json.loads((tmp_path / "evaluations.json").read_text())
    assert closing["results"][0]["win_rate"] == read_points(tmp_path)[-1]["win_rate"]


def test_a_released_run_takes_it_up_and_resume_rewrites_stale_files(
    ers, tmp_path, no_baselines, pictures
):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    assert ers("train", "--out", run, "--resume", "--steps", 128, "--eval-every", 32)[0] == 0
    assert set(column(run / "eval_curves.csv", "steps")) == {"96", "128"}
    right = {path: path.read_bytes() for path in run.glob("*curves.*")}
    shutil.copy(SAMPLES / "run-v1" / "curves.csv", run)
    (run / "eval_curves.csv").unlink()
    (run / "curves.png").write_bytes(b"an earlier picture")
    os.utime(run / "curves.png", (0, 0))
    assert ers("train", "--out", run, "--resume")[0] == 0
    assert len(right) == 4 and right == {path: path.read_bytes() for path in right}

    path = run / "eval_curves.json"
    path.write_text(path.read_text().replace('"wins"', '"won"'))
    status, _, err = ers("train", "--out", run, "--resume", "--steps", 256)
    assert status == 2 and "eval_curves.json is damaged: it lacks 'wins'" in err


def test_a_stored_curve_of_version_1_is_read():
    first, last = read_points(SAMPLES / "eval-curves-v1")
    assert (first["steps"], last["steps"], last["against"]) == (0, 507904, "reflex")
    assert deal_win_rates(last).mean() == last["win_rate"] == 0.985
