"""Networks of event steps that recall the game: how they are trained, stored and played."""

import shutil

import gymnasium
import numpy as np
import pytest
import torch
from small_runs import EXAMPLE_CORES, ON_A_TASK, resumed, task_trainer, trained

from ers_agents import load_agent
from ers_agents.policy_file import read_tensors
from ers_agents.recall import RecurrentNetwork
from ers_env import TASKS, InputError, Options, Public
from ers_env.layout import LEVELS
from ers_training import evaluate
from ers_training.settings import split_settings
from tables import SAMPLES, TEN


def trainer(folder, **settings):
    return task_trainer(folder, **{"lstm_units": 8} | settings)


def scrambled(folder, **settings):
    """A recurrent learner in which every weight matters."""
    learner = trainer(folder, recurrent=True, **settings).learner
    with torch.no_grad():
        for parameter in learner.model.parameters():
            parameter += 0.3 * torch.randn_like(parameter)
    return learner


def some_games(steps=90, rows=3):
    """Observations (steps, rows, width) of games that follow one another, and their ages."""
    envs = gymnasium.make_vec(TEN, rows)
    seen, ages, over = [envs.reset(seed=0)[0]], [np.zeros(rows, int)], np.zeros(rows, bool)
    for _ in range(steps - 1):
        ages.append((ages[-1] + 1) * ~over)
        observations, _, over, *_ = envs.step(np.zeros(rows, int))
        seen.append(observations)
    assert (np.array(ages[1:]) == 0).any(axis=0).all()
    return np.array(seen), np.array(ages)


def logits_of(network, seen, ages):
    ids, logits = np.arange(seen.shape[1]), []
    network.start(Public(Options(**TASKS[TEN].table()), LEVELS["pattern"], len(ids)))
    for observations, age in zip(seen, ages, strict=True):
        network.new_game(ids[age == 0], ids[age == 0], None)
        logits.append(network.logits(observations, ids))
    return np.array(logits)


@pytest.mark.parametrize(
    "settings",
    [
        *({}, {"layers": [6]}, {"flip": "manual"}, {"attention": 5}),
        *({"core": "none"}, {"core": "none", "attention": 5}),
        *(
            {"core": f"{EXAMPLE_CORES}:{name}:units=6", "lstm_units": 128}
            for name in ("GRU", "LRU")
        ),
        {"core": f"{EXAMPLE_CORES}:MinGRU", "lstm_units": 128, "attention": 5},
    ],
)
def test_the_exported_network_plays_as_the_trained_one_from_game_to_game(tmp_path, settings):
    learner, (seen, ages) = scrambled(tmp_path, **settings), some_games()
    inputs = torch.tensor(seen[..., learner.env.inputs.columns])
    (logits, *_), _ = learner.model(inputs, torch.tensor(ages), learner.model.blank_memory(3))
    assert np.allclose(logits_of(learner.export(), seen, ages), logits.detach(), atol=1e-3)


def test_learning_goes_on_from_the_memory_that_play_left(tmp_path):
    learner, (seen, ages) = scrambled(tmp_path, attention=5), some_games()
    inputs, ages = torch.tensor(seen[..., learner.env.inputs.columns]), torch.tensor(ages)
    model, memory = learner.model, learner.model.blank_memory(3)
    (whole, *_), _ = model(inputs, ages, memory)
    with torch.no_grad():
        for step in range(37):
            (logits, *_), memory = model(inputs[[step]], ages[[step]], memory)
            assert torch.allclose(logits, whole[step], atol=1e-3)
    (rest, *_), _ = model(inputs[37:], ages[37:], memory)
    assert torch.allclose(rest, whole[37:], atol=1e-3)


def test_a_stack_holds_in_play_what_it_held_in_training(tmp_path):
    run, (seen, ages) = trained(trainer(tmp_path, stack=3, num_tables=3, steps=1000)), some_games()
    learner, everywhere = run.learner, np.arange(3)
    read = run.env.inputs.reader(run.env.groups[0].tables, 1)
    for observations, age, played in zip(
        seen, ages, logits_of(run.export(), seen, ages), strict=True
    ):
        inputs = read(observations, everywhere, False)
        for row in np.flatnonzero(age == 0):
            inputs[row] = read(observations[[row]], everywhere[[row]], True)
        scaled = torch.tensor(learner.normaliser.normalize_obs(inputs))
        learnt = learner.model.policy.get_distribution(scaled).distribution.logits.detach()
        assert np.allclose(learnt, torch.tensor(played).log_softmax(dim=1), atol=1e-4)


def test_prediction_learns_a_deck_that_can_be_foreseen(tmp_path):
    """Two seats flip four cards, two of each rank. Guessing costs ln 2 for each of two labels."""
    settings = {"ranks": "2 3", "num_tables": 64, "batch_size": 128, "learning_rate": 0.02}
    learner = trainer(tmp_path, predict=True, steps=10**6, **settings).learner
    losses = [learner.update(0)["prediction_loss"] for _ in range(25)]
    assert losses[0] > 1.1 and losses[-1] < 0.9


def test_a_recurrent_network_imitates(tmp_path):
    teacher = tmp_path / "reflex.py"
    teacher.write_text("policy = lambda seen: 1 * seen['slappable']\npolicy.decide = 'event'")
    settings = {"imitate": f"{teacher}:policy", "imitate_steps": 12_000, "steps": 0}
    settings |= {"num_tables": 64, "learning_rate": 0.02}
    run = trained(trainer(tmp_path / "run", recurrent=True, **settings))
    results = evaluate([run.export(), "reflex"], games=100, **TASKS[TEN].table())["results"]
    assert results[0]["win_rate"] == results[1]["win_rate"] > 0


def test_resuming_restores_everything(tmp_path):
    league = {"mirror": 0.5, "self_play": True, "snapshots": 2}
    first = trained(trainer(tmp_path, predict=True, attention=4, cut=50, **league))
    stored = read_tensors(first.run.checkpoint, "checkpoint", 99)[0]
    second = resumed(tmp_path, steps=1000)
    assert second.done == first.done > 0
    for name, array in second.learner.state().items():
        assert np.array_equal(array, stored[name]), name
    assert trained(second).done >= 1000 and isinstance(load_agent(tmp_path), RecurrentNetwork)


def fields_of(run):
    return {name for name in LEVELS["memory"].fields if len(run.env.inputs.places(name))}


def test_a_network_with_a_memory_gets_the_evidence_of_its_rivals_speed(tmp_path):
    evidence = {"landed", "collected", "last_latency", "top_cards", "first_card"}
    kinds = {"core": "lstm"}, {"core": "none"}, {"stack": 2}, {"predict": True}, {}
    *remembering, plain = (
        fields_of(trainer(tmp_path / str(n), observation="memory", **settings))
        for n, settings in enumerate(kinds)
    )
    assert all(fields == plain | evidence for fields in remembering) and not plain & evidence


def test_a_run_of_version_0_2_keeps_its_columns_and_resumes(tmp_path):
    folder = shutil.copytree(SAMPLES / "run-recurrent-v1", tmp_path / "run")
    stored = load_agent(folder).tensors
    run = resumed(folder, steps=512)
    restored = run.export().tensors
    assert restored.keys() == stored.keys() and "landed" not in fields_of(run)
    assert all(np.allclose(restored[name], stored[name], atol=1e-5) for name in stored)
    assert trained(run).done == 512
    assert resumed(folder, steps=640).done == 512


def test_a_run_on_a_larger_deck_starts_as_its_network_played(tmp_path):
    first, (seen, ages) = trained(trainer(tmp_path / "10", predict=True, attention=4)), some_games()
    start = {"start_from": str(tmp_path / "10"), "task": "CardCount16-v0", "lstm_units": 5}
    second = trainer(tmp_path / "16", predict=True, attention=4, **start)
    expected = logits_of(first.export(), seen, ages)
    assert np.allclose(logits_of(second.export(), seen, ages), expected, atol=1e-4)
    with pytest.raises(InputError, match="needs --core lstm"):
        trainer(tmp_path / "none", core="none", attention=4, **start)
    with pytest.raises(InputError, match="needs --recurrent true"):
        trainer(tmp_path / "plain", **start)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"predict": True, "decide": "tick"}, "predict needs event steps"),
        ({"predict": True, "recurrent": False}, "a recurrent network"),
        ({"predict": True, "hide": "top_cards"}, "cannot be hidden"),
        ({"core": "none", "decide": "tick"}, "core needs event steps"),
        ({"core": "gru"}, "lstm, none, file.py:Class"),
        ({"core": "cores.py"}, "lstm, none, file.py:Class"),
        ({"core": "cores.py:GRU:units=1,units=2"}, "key=value, each once"),
        ({"core": "cores.py:GRU"}, "lstm_units is for the core lstm"),
        ({"stack": 2, "recurrent": True}, "stack needs"),
        ({"informed_critic": True, "recurrent": True}, "informed_critic needs"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        split_settings(ON_A_TASK | {"lstm_units": 8} | settings).parse()
