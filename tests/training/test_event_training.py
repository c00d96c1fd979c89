"""`ers train` on event steps: when it takes them, that it learns, and what it leaves."""

import json
import tomllib

import numpy as np
import pytest
import torch
from small_runs import flags, trainer
from stable_baselines3.common.policies import ActorCriticPolicy

from ers_agents import load_agent
from ers_agents.policy_file import read_tensors, write_tensors
from ers_env import InputError
from ers_env.replay import Replay
from ers_training import evaluate
from ers_training.runs.curves import CHECKPOINT_VERSION
from tables import rows

TINY = ["--num-tables", 4, "--batch-size", 64, "--eval-games", 0, "--steps", 128]


def stored_settings(run):
    return tomllib.loads((run / "settings.toml").read_text())


def test_a_few_seconds_of_event_steps_beat_reflex_and_every_tool_takes_the_agent(ers, tmp_path):
    run, events, replay = tmp_path / "run", tmp_path / "events.csv", tmp_path / "game.json"
    ers("train", "--out", run, "--against", "reflex", "--steps", "8e5", "--eval-games", 0)
    assert load_agent(run).decide == "event"
    (result,) = evaluate(run, games=200)["results"]
    assert result["win_rate"] > 0.9

    status, out, _ = ers("eval", run, "--games", 4, "--events", events, "--json")
    assert status == 0 and json.loads(out)["results"][0]["games"] == 4
    assert any(row["blind"] == "1" and row["seat"] == row["agent_seat"] for row in rows(events))
    assert ers("watch", run, "reflex", "--seconds", 60, "--save", replay)[0] == 0
    assert any(
        event["kind"] == "sent"
        for each in Replay.load(replay).snapshots()
        for event in each["events"]
        if event["seat"] == 0
    )


def test_bfloat16_rounds_the_products_and_not_the_weights(tmp_path):
    inputs, values = None, []
    for rounded in False, True:
        model = trainer(tmp_path / str(rounded), decide="event", bfloat16=rounded).learner.model
        inputs = torch.randn(64, *model.observation_space.shape) if inputs is None else inputs
        values.append(model.policy(inputs)[1])
        model.learn(1)
        assert {weight.dtype for weight in model.policy.parameters()} == {torch.float32}
    assert 0 < (values[0] - values[1]).abs().max() < 0.05 * values[0].abs().max()


@pytest.mark.parametrize(
    ("words", "decide"),
    [
        (["--gamma", 0.9, "--self-play", "--n-steps", 8, "--gae-lambda", 0.5], "event"),
        (["--config", "plain.toml"], "event"),
        (["--decide", "tick"], "tick"),
        (["--config", "old.toml"], "tick"),
        (["--config", "old.toml", "--decide", "event"], "event"),
    ],
)
def test_only_decide_or_a_file_of_version_1_chooses_ticks(
    ers, tmp_path, monkeypatch, words, decide
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.toml").write_text("burn = 2")
    (tmp_path / "old.toml").write_text("version = 1\nburn = 2")
    assert ers("train", "--out", "run", *TINY, *words)[0] == 0
    stored = stored_settings(tmp_path / "run")
    assert (load_agent("run").decide, stored["decide"], stored["version"]) == (decide, decide, 4)


def test_only_the_learners_hands_vary_and_its_network_is_told(tmp_path):
    env = trainer(tmp_path, decide="event", num_tables=800, varied_hands=0.25).env
    env.seed(0)
    inputs = env.reset()
    mus = np.vstack([group.tables.records["seats"]["latency"][:, :4, 0] for group in env.groups])
    assert (mus[:, 1:] == 380).all()
    assert (mus[:, 0] != 380).mean() == pytest.approx(0.25, abs=0.04)
    assert 200 <= mus.min() < 220 and 680 < mus.max() <= 700
    assert len(set(inputs[:, env.inputs.places("latency_mean")[0]])) > 100


def test_against_alone_means_no_other_rival(ers, tmp_path):
    ers("train", "--out", tmp_path, *TINY, "--against", "sloppy")
    stored = stored_settings(tmp_path)
    assert (stored["against"], stored["mirror"]) == (["sloppy"], 0)


@pytest.mark.parametrize(
    "more",
    [
        {"flip": "manual"},
        {"num_players": 6, "self_play": "true", "snapshots": 2},
        {"latency_range": [200, 600], "hide": "age", "observation": "raw"},
        {"ranks": [2, 3, 4], "sight_ms": [0, 200, 0, 0], "mirror": 0},
    ],
)
def test_its_settings_train_the_same_policy_again_and_it_goes_further(ers, tmp_path, more):
    first, second = tmp_path / "first", tmp_path / "second"
    status, _, err = ers("train", "--out", first, *flags(decide="event", steps=600, **more))
    assert status == 0, err
    ers("train", "--out", second, "--config", first / "settings.toml")
    assert len({(run / "policy.safetensors").read_bytes() for run in (first, second)}) == 1
    assert ers("train", "--out", second, "--resume", "--steps", 2000)[0] == 0
    assert len({(run / "policy.safetensors").read_bytes() for run in (first, second)}) == 2


@pytest.mark.parametrize(
    ("damage", "message"),
    [(lambda array: array * np.nan, "not finite"), (lambda array: array[:1], "has shape")],
)
def test_a_damaged_checkpoint_is_one_message(ers, tmp_path, damage, message):
    ers("train", "--out", tmp_path, *TINY)
    path = tmp_path / "checkpoint.safetensors"
    arrays, about = read_tensors(path, "checkpoint", CHECKPOINT_VERSION)
    arrays["policy/action_net.bias"] = damage(arrays["policy/action_net.bias"])
    write_tensors(path, arrays, about)
    status, _, err = ers("train", "--out", tmp_path, "--resume", "--steps", 999)
    assert status == 2 and message in err and str(path) in err


def test_a_checkpoint_may_be_larger_than_other_files(ers, tmp_path):
    """That of `--lstm-units 2048` has 420 MB."""
    ers("train", "--out", tmp_path, *TINY)
    path = tmp_path / "checkpoint.safetensors"
    arrays, about = read_tensors(path, "checkpoint", CHECKPOINT_VERSION)
    write_tensors(path, arrays | {"ballast": np.zeros(300 * 2**20, np.uint8)}, about)
    with pytest.raises(InputError, match="256"):
        read_tensors(path, "checkpoint", CHECKPOINT_VERSION)
    assert ers("train", "--out", tmp_path, "--resume", "--steps", 999)[0] == 0


def test_a_teacher_of_ticks_is_copied_with_its_timing(ers, tmp_path):
    """Only a hand that is sent ahead, and at the right tick, takes more piles than `reflex`."""
    given = flags(decide="event", steps=0, imitate_steps=60_000, num_tables=256, n_epochs=2)
    given += ["--imitate", "gambler", "--burn", 0, "--learning-rate", 0.01]
    assert ers("train", "--out", tmp_path, *given)[0] == 0
    results = evaluate([tmp_path, "gambler"], games=40, burn=0, max_cycles=600)["results"]
    copy, teacher = (result["slap_share"] for result in results)
    assert teacher > 0.7 and copy == pytest.approx(teacher, abs=0.1)


@pytest.mark.parametrize("flip", ["auto", "manual"])
def test_the_cheaper_distribution_is_that_of_stable_baselines(tmp_path, flip):
    policy = trainer(tmp_path, decide="event", flip=flip).learner.model.policy
    torch.nn.init.normal_(policy.action_net.weight, std=0.3)
    inputs = torch.randn(1, *policy.observation_space.shape).repeat(20_000, 1)
    plans, *ours = policy(inputs)
    theirs = ActorCriticPolicy.evaluate_actions(policy, inputs, plans)
    torch.testing.assert_close(policy.evaluate_actions(inputs, plans), theirs)
    torch.testing.assert_close(ours, list(theirs[:2]))
    assert -ours[1].mean().item() == pytest.approx(theirs[2][0].item(), abs=0.03)  # of its draws
