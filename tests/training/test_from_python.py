"""`ers_training.train`, and what a run says as it starts."""

import json
import random
import re
import shutil

import numpy as np
import pytest
import torch
from small_runs import column, flags

from ers_env import InputError
from ers_training import train
from ers_training.runs import curves
from ers_training.settings import read_settings
from tables import ROOT, SAMPLES

TINY = {"num_tables": 8, "n_steps": 16, "batch_size": 64, "eval_games": 0, "steps": 384}


def test_it_trains_the_commands_policy_and_reports_each_row(ers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = []

    def track(row):
        rows.append(row)
        np.random.random(), torch.rand(1)  # noqa: NPY002 (this must not change what is learnt)

    folder = train(on_update=track, **TINY, num_players=2)
    assert folder.as_posix() == "runs/1"
    assert [row["steps"] for row in rows] == list(map(int, column(folder / "curves.csv", "steps")))
    stored = list(map(float, column(folder / "curves.csv", "entropy")))
    assert [row["entropy"] for row in rows] == pytest.approx(stored, rel=1e-5)
    assert tuple(rows[0]) == curves.COLUMNS and np.isnan(rows[0]["rating"])
    assert ers("train", "--out", "cli", *flags(**TINY, decide="event", num_players=2))[0] == 0
    assert len({path.read_bytes() for path in tmp_path.rglob("policy.safetensors")}) == 1


def test_an_error_in_on_update_stops_a_run_that_can_go_on(tmp_path):
    def stop(row):
        raise StopIteration

    with pytest.raises(StopIteration):
        train(tmp_path, stop, **TINY, mirror=0)
    rows = []
    train(str(tmp_path), rows.append, resume=True)
    assert [row["steps"] for row in rows] == [256, 384]


def test_the_callers_threads_and_random_numbers_are_left_alone(tmp_path):
    def state():
        return torch.get_num_threads(), random.getstate(), torch.get_rng_state().tolist()

    threads = torch.get_num_threads()
    torch.set_num_threads(3)
    before = state()
    train(tmp_path, **TINY)
    after = state()
    torch.set_num_threads(threads)
    assert after == before


def test_keywords_win_over_a_file_and_the_evaluation_includes_a_network(tmp_path):
    (config := tmp_path / "my settings.toml").write_text("burn = 2\nseed = 1\nmax_cycles = 20")
    folder = train(tmp_path / "run", config=str(config), **TINY | {"eval_games": 4}, burn=3)
    (evaluation,) = json.loads((folder / "evaluations.json").read_text())
    assert (evaluation["options"]["burn"], evaluation["options"]["max_cycles"]) == (3, 20)
    assert evaluation["results"][-1]["against"] == "net-memory-v2"


@pytest.mark.parametrize(
    ("given", "message"),
    [({"step": 1}, "did you mean 'steps'"), ({"on_update": []}, "on_update must be a function")],
)
def test_a_mistake_writes_nothing(tmp_path, given, message):
    with pytest.raises(InputError, match=message):
        train(tmp_path / "run", **given)
    assert not list(tmp_path.iterdir())


def test_a_run_says_what_its_settings_imply(tmp_path, capsys):
    def first_line(name, **settings):
        train(tmp_path / name, **TINY | settings)
        return capsys.readouterr().err.splitlines()[0]

    assert first_line("a", observation="memory") == 'Training at the "memory" level.'
    line = first_line("b", against="risk", latency_ms=300, observation="raw")
    assert line == (
        'Training at the "raw" level. '
        "Your settings imply varied_hands 0, mirror 0, informed_critic false."
    )
    assert "mirror" not in first_line("c", against="risk", mirror=0)
    assert first_line("b", resume=True, steps=512).endswith("with the run's stored settings.")


def test_missing_tensorboard_is_told_once(tmp_path, capsys, monkeypatch):
    curves.note_missing_tensorboard.cache_clear()
    monkeypatch.setattr(curves, "find_spec", lambda name: None)
    for name in "ab":
        assert not (train(tmp_path / name, **TINY) / "tensorboard").exists()
    assert capsys.readouterr().err.count("pip install tensorboard") == 1


def test_the_command_shows_a_finished_runs_results_again(ers, tmp_path):
    run = shutil.copytree(SAMPLES / "run-v1", tmp_path / "run")
    status, out, err = ers("train", "--out", run, "--resume")
    assert status == 0 and "has finished" in err and "win rate" in out


def test_the_population_recipe_trains_against_the_equilibrium(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "recipes.md").read_text(encoding="utf-8")
    code = re.search(r"## Train a population.*?```python\n(.*?)```", page, re.S)[1]
    code, names = code.replace("2e6", "1, num_tables=8").replace("games=200", "games=60"), {}
    exec(code, names)
    training = read_settings(names["response"] / "settings.toml").parse()[0]
    assert training.weights == (0, 0, 1) and training.against[2] == "gambler"
    exec("\n".join(code.splitlines()[-4:]), names)
    assert len(names["mixture"]) == 4 and len(names["population"]) == 5

    lead = np.array([[0, 0.1, -0.2], [-0.1, 0, 0.3], [0.2, -0.3, 0]])  # each beats one other
    assert names["equilibrium"](0.5 + lead) == pytest.approx(np.array([3, 2, 1]) / 6)
