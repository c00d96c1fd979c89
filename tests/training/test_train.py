"""`ers train`: its folder, going on from it, and what it refuses. Mostly on ticks."""

import json

import numpy as np
import pytest
from small_runs import column, flags, resumed, trained, trainer
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ers_agents import load_agent
from ers_agents.policy_file import read_tensors
from ers_env.layout import LEVELS
from ers_training import evaluate
from ers_training.learn.league import League
from ers_training.output.folders import claimed
from ers_training.runs.folder import default_folder
from ers_training.settings import read_settings


def curves(folder, name):
    return column(folder / "curves.csv", name)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_ppo_on_ticks_learns_to_beat_reflex(ers, tmp_path):
    words = "--steps", "1.2e6", "--eval-games", 0, "--decide", "tick"
    assert ers("train", "--out", tmp_path, *words)[0] == 0
    assert evaluate(tmp_path, games=200)["results"][0]["win_rate"] > 0.85
    other_table = evaluate(tmp_path, games=200, num_players=2, jokers=2, short_challenge="forfeit")
    assert other_table["results"][0]["win_rate"] > 0.6


def test_a_run_folder_and_its_settings_train_the_same_policy_again(ers, tmp_path, pictures):
    first, second = tmp_path / "première run", tmp_path / "second"
    given = flags(steps=256, seed=3, num_players=2, eval_games=2, max_cycles=50, hide="flight")
    status, out, _ = ers("train", "--out", first, *given)
    assert status == 0 and "gambler" in out
    assert curves(first, "steps") == ["128", "256"] and (first / "curves.png").exists()
    board = EventAccumulator(str(first / "tensorboard")).Reload()
    assert [point.step for point in board.Scalars("reward")] == [128, 256]
    assert json.loads((first / "run.json").read_text())["versions"]["torch"]
    ers("train", "--out", second, "--config", first / "settings.toml")
    assert len({(run / "policy.safetensors").read_bytes() for run in (first, second)}) == 1
    assert "trained on another table: num_players 2" in ers("eval", first, "--max-cycles", 5)[2]

    policy = load_agent(first)
    flight = LEVELS["memory"].slices["flight"]
    assert policy.hidden_fields == ["flight"] and not policy.tensors["dense.0.weight"][flight].any()


def test_runs_that_differ_only_in_seed_are_summed_up(ers, tmp_path):
    runs = [tmp_path / name for name in "abc"]
    for run, seed, gamma in zip(runs, [1, 2, 3], [0.9, 0.9, 0.5], strict=True):
        ers("train", "--out", run, *flags(steps=1, seed=seed, gamma=gamma))
    (group,) = evaluate(runs, games=4, max_cycles=10)["across_seeds"]
    assert group["agents"] == [str(run) for run in runs[:2]]


def test_a_finished_run_is_never_overwritten_but_can_go_further(ers, tmp_path, pictures):
    ers("train", "--out", tmp_path, *flags(steps=256))
    before = files(tmp_path)
    assert ers("train", "--out", tmp_path, *flags())[0] == 2
    assert ers("train", "--out", tmp_path, "--resume")[0] == 0
    assert ers("train", "--out", tmp_path, "--resume", "--steps", 100)[0] == 0
    for flag, value in [("--gamma", 0.5), ("--burn", 2), ("--num-players", 3)]:
        status, _, err = ers("train", "--out", tmp_path, "--resume", flag, value)
        assert status == 2 and flag in err
    assert files(tmp_path) == before
    assert ers("train", "--out", tmp_path, "--resume", "--steps", 500)[0] == 0
    assert curves(tmp_path, "steps") == ["128", "256", "384", "512"]


@pytest.mark.parametrize("recurrent", [False, True])
def test_resuming_restores_everything_and_deals_new_games(tmp_path, pictures, recurrent):
    settings = {"steps": 512, "self_play": True, "snapshots": 2, "cut": 20, "recurrent": recurrent}
    first = trainer(tmp_path, **settings)
    first_deals = set(first.env.groups[0].tables.records["seed"])
    trained(first)
    stored, snapshots = read_tensors(first.run.checkpoint, "checkpoint", 2), files(first.run.league)

    second = resumed(tmp_path, steps=1024)
    assert not first_deals & set(second.env.groups[0].tables.records["seed"])
    second.save()
    again = read_tensors(first.run.checkpoint, "checkpoint", 2)
    assert again[1] == stored[1] and again[0].keys() == stored[0].keys()
    for name, tensor in stored[0].items():  # the new deals have already moved the statistics
        assert (
            np.allclose(again[0][name], tensor, rtol=0.2, atol=0.05)
            if "obs_rms" in name
            else np.array_equal(again[0][name], tensor, equal_nan=True)
        )
    trained(second)
    assert len(snapshots) == 2 and snapshots.items() < files(first.run.league).items()
    assert float(curves(tmp_path, "learning_rate")[4]) == 0.001
    assert all(curves(tmp_path, "rating"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--against", "nobody"], "unknown policy"),
        (["--hide", "slappable", "--observation", "raw"], "field of the raw level"),
        (["--steps", "1e99"], "steps must be"),
        (["--latency-range", 600, 200], "latency_range"),
        (["--num-tables", 60_000, "--n-steps", 60_000], "num_tables times n_steps"),
    ],
)
def test_a_mistake_writes_nothing(ers, tmp_path, words, message):
    status, _, err = ers("train", "--out", tmp_path / "run", *words)
    assert status == 2 and message in err and not list(tmp_path.iterdir())


def test_a_folder_in_use_or_of_other_files_is_refused(ers, tmp_path):
    with claimed(tmp_path):
        assert "another command" in ers("train", "--out", tmp_path)[2]
    (tmp_path / "thesis.txt").write_text("mine")
    assert "not empty" in ers("train", "--out", tmp_path)[2]
    assert "not a run folder" in ers("train", "--out", tmp_path, "--resume")[2]


def test_several_tables_side_by_side_with_drawn_latencies(ers, tmp_path):
    configs = [tmp_path / "a.toml", tmp_path / "b.toml"]
    configs[0].write_text("num_players = 2")
    configs[1].write_text('num_players = 5\nflip = "manual"')
    run = tmp_path / "run"
    given = flags(steps=128, latency_range=[200, 600], burn=2)
    assert ers("train", "--out", run, "--config", *configs, *given)[0] == 0
    tables = read_settings(run / "settings.toml").parse()[1]
    assert [(table.num_players, table.burn) for table in tables] == [(2, 2), (5, 2)]
    records = resumed(run).env.groups[1].tables.records
    mu = records["seats"]["latency"][:, :5, 0]
    assert 200 <= mu.min() < 300 < 500 < mu.max() <= 600
    assert len(set(records["last_tick"])) == 4 and records["last_tick"].max() <= 3000


@pytest.mark.parametrize("recurrent", [False, True])
def test_imitation_copies_a_teacher_that_sees_more(ers, tmp_path, recurrent):
    given = flags(steps=0, imitate_steps=80_000, num_tables=128, lstm_units=16, burn=0)
    given += ["--imitate", "counter", "--observation", "pattern", "--recurrent", recurrent]
    assert ers("train", "--out", tmp_path, *given, "--learning-rate", 0.01)[0] == 0
    (result,) = evaluate(tmp_path, games=20, burn=0, max_cycles=500)["results"]
    assert result["d_prime"] > 3


def test_the_league_draws_those_who_take_the_cards():
    league = League(["weak", "strong"], adapts=True)
    for _ in range(100):
        league.record(0, 1.0, 0.25)
        league.record(1, 0.1, 0.25)
    assert league.weights()[1] > 0.9 * sum(league.weights())
    assert league.standings[0].rating == 0 < league.rating < league.standings[1].rating


def test_a_run_without_its_checkpoint_is_not_trained_over(ers, tmp_path):
    ers("train", "--out", tmp_path, *flags(steps=1))
    (tmp_path / "checkpoint.safetensors").unlink()
    assert ers("train", "--out", tmp_path, "--resume", "--against", "Reflex")[0] == 0
    assert "is missing" in ers("train", "--out", tmp_path, "--resume", "--steps", 999)[2]


def test_default_folders_follow_the_highest_number(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert default_folder(resume=False).name == default_folder(resume=True).name == "1"
    (tmp_path / "runs" / "3").mkdir(parents=True)
    assert (default_folder(resume=False).name, default_folder(resume=True).name) == ("4", "3")


def test_a_run_that_failed_before_learning_leaves_its_folder_free(ers, tmp_path):
    (tmp_path / "bad.py").write_text("def p(seen): return 1 / 0")
    given = "train", "--out", tmp_path / "run", *flags(steps=1)
    assert "bad.py, line 1" in ers(*given, "--against", f"{tmp_path / 'bad.py'}:p")[2]
    assert ers(*given)[0] == 0


def test_awkward_sizes_still_train(ers, tmp_path, pictures):
    sizes = flags(steps=1, batch_size=127, imitate="reflex", imitate_steps=1, lstm_units=2)
    assert ers("train", "--out", tmp_path, "--recurrent", *sizes)[0] == 0
    assert [bool(loss) for loss in curves(tmp_path, "value_loss")] == [False, True]


def test_another_programs_run_file_is_left_alone(ers, tmp_path):
    (tmp_path / "run.json").write_text('{"mine": 1}')
    assert "not an ers run file" in ers("train", "--out", tmp_path, *flags(steps=1))[2]
    assert files(tmp_path) == {tmp_path / "run.json": b'{"mine": 1}'}
