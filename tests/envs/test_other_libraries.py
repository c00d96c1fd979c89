"""Values as other libraries give them, and the wrong turns that their users take."""

import gymnasium
import numpy as np
import pytest
import torch
from omegaconf import OmegaConf

from ers_agents import Autopilot
from ers_env import BatchEnv, InputError, Policy, ers_v0
from ers_training import evaluate, train
from ers_training.settings import read_settings

LISTS = {
    "patterns": ["double", "tens"],
    "ranks": [2, 3, 8, "J"],
    "flip_ms": [500, 700],
    "latency_ms": [200, "human", "human", "quick"],
    "sight_ms": [0, 100, 0, 0],
    "opponents": ["reflex", "gambler", "counter"],
}
HANDS = [["2", "8"], ["J"], ["3"], ["3"]]


@pytest.mark.parametrize("kind", [OmegaConf.create, lambda value: np.array(value, object)])
def test_any_sequence_is_a_list(kind):
    def game(kind):
        env = gymnasium.make("ers_env:ERS-v0", **{k: kind(v) for k, v in LISTS.items()})
        env.reset(seed=0, options={"hands": kind(HANDS)})
        env.step(0)
        return env.unwrapped.options, env.unwrapped.snapshot()

    assert game(kind) == game(list)
    env = BatchEnv(2, num_players=2)
    assert np.array_equal(env.reset(kind([1, 2])), env.reset([1, 2]))
    assert Autopilot(kind(["never", "reflex"]), env).act().shape == (2, 2)
    results = evaluate(kind(["never"]), kind(["reflex", "risk"]), games=4, max_cycles=9)["results"]
    assert [result["against"] for result in results] == ["reflex", "risk"]


def test_a_run_takes_a_whole_configuration_and_another_runs_folder(tmp_path):
    config = OmegaConf.create(
        "{steps: 1, num_tables: 8, eval_games: 0, layers: [9, 7], against: [risk, never],"
        " chances: {J: 2}, tables: [{flip_ms: [500, 700]}, {burn: 2}]}"
    )
    first = train(tmp_path / "first", **config)
    training, tables = read_settings(first / "settings.toml").parse()
    assert (training.layers, training.against) == ((9, 7), ("risk", "never"))
    assert (tables[0].flip_ms, tables[1].burn, tables[1].chances) == ((500, 700), 2, {"J": 2})
    second = train(tmp_path / "second", **{**config, "against": [first]})
    assert read_settings(second / "settings.toml").parse()[0].against == (str(first),)


def test_a_recorder_of_aec_steps_films_in_real_time():
    env = ers_v0.env(max_cycles=10, num_players=3)
    env.reset(seed=0)
    for _ in env.agent_iter(int(env.metadata["render_fps"])):
        env.step(0)
    assert env.snapshot()["tick"] == 10  # one second
    assert ers_v0.parallel_env().metadata["render_fps"] == 10


@pytest.mark.parametrize("action", [np.array([1]), torch.ones(1, dtype=int), [1]])
def test_an_action_in_an_array_is_refused_by_its_shape(action):
    env = ers_v0.env()
    env.reset(seed=0)
    with pytest.raises(InputError, match=r"one number, not an array of shape \(1,\)"):
        env.step(action)


class PlansInAct(Policy):
    def act(self, observations, ids):
        return np.full(len(ids), 10)


@pytest.mark.parametrize("policy", [lambda seen: 10 + 0 * seen["slappable"], PlansInAct])
def test_plans_from_a_policy_of_ticks_are_told_to_name_decide(policy):
    with pytest.raises(InputError, match=r'not 10\. Plans need decide = "event".*plan method'):
        evaluate(policy, games=4)


@pytest.mark.parametrize(
    "network",
    [torch.tensor, torch.from_numpy, torch.nn.Linear(170, 2), np.ones((2, 170)).__matmul__],
)
def test_a_network_called_on_seen_is_told_of_its_observations(network):
    with pytest.raises(InputError, match=r"seen\.observations"):
        evaluate(lambda seen: network(seen), games=4)
