"""Users' own Stable-Baselines3 code: the VecEnv, and policy files that play as torch does."""

import copy

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecNormalize
from torch import nn

from ers_agents import load_agent
from ers_env import InputError, Options, Public
from ers_env.envs.single import SingleEnv
from ers_training.learn import make_vec_env, save_policy

ROLLOUT = {"n_steps": 64, "seed": 0}
ONE_EPOCH = ROLLOUT | {"n_epochs": 1}
MODELS = {
    "plain": lambda env: A2C("MlpPolicy", env, **ROLLOUT),
    "relu": lambda env: PPO(
        "MlpPolicy",
        env,
        policy_kwargs={"activation_fn": torch.nn.ReLU, "net_arch": [9]},
        **ONE_EPOCH,
    ),
    "normalised": lambda env: PPO("MlpPolicy", VecNormalize(env, clip_obs=3), **ONE_EPOCH),
    "recurrent": lambda env: RecurrentPPO(
        "MlpLstmPolicy", VecNormalize(env), policy_kwargs={"lstm_hidden_size": 16}, **ONE_EPOCH
    ),
}


@pytest.mark.parametrize("kind", MODELS)
def test_numpy_chooses_what_torch_chooses(tmp_path, kind):
    env = make_vec_env(16, flip="manual", max_cycles=70, observation="pattern")
    model = MODELS[kind](env).learn(2048)
    torch.nn.init.normal_(model.policy.action_net.weight)  # so that every action gets chosen
    save_policy(model, tmp_path / "p.safetensors")
    network, ids = load_agent(tmp_path / "p.safetensors"), np.arange(16)
    network.start(Public(Options(), env.layout, 16))
    normaliser = model.get_vec_normalize_env()
    views, starts, state, agreed, chosen = env.reset(), np.ones(16, bool), None, [], set()
    for _ in range(200):
        network.new_game(ids[starts], ids[starts], None)
        inputs = normaliser.normalize_obs(views) if normaliser else views
        actions, state = model.predict(inputs, state, starts, deterministic=True)
        agreed.append(network.act(views, ids) == actions)
        chosen |= set(actions)
        views, _, starts, _ = env.step(actions)
    assert np.mean(agreed) > 0.995 and len(chosen) > 1


def test_a_sampling_policy_draws_by_its_odds(tmp_path):
    model = PPO("MlpPolicy", env := make_vec_env(1), seed=0)
    model.policy.action_net.bias.data[1] = -1
    save_policy(model, tmp_path / "p", sample=True)
    network, ids = load_agent(tmp_path / "p"), np.arange(5000)
    network.start(Public(Options(), env.layout, 5000))
    network.new_game(ids, ids * 7919, None)
    slaps = network.act(env.reset().repeat(5000, axis=0), ids)
    assert slaps.mean() == pytest.approx(1 / (1 + np.e), abs=0.02)


def test_a_model_that_cannot_be_exported_is_refused(tmp_path):
    with pytest.raises(InputError, match="PPO or A2C"):
        save_policy(DQN("MlpPolicy", make_vec_env(1), buffer_size=10), tmp_path / "p")


@pytest.mark.parametrize(("max_cycles", "truncated"), [(1, True), (2, False)])
def test_truncation_is_flagged_for_bootstrapping(max_cycles, truncated):
    env = make_vec_env(2, seed=0, max_cycles=max_cycles, flip_ms=100)
    env.set_options({"hands": ["2", "", "", ""]})
    env.reset()
    for _ in range(max_cycles):
        views, _, dones, infos = env.step(np.zeros(2, int))
    assert dones.all() and infos[0]["TimeLimit.truncated"] == truncated != infos[0]["is_success"]
    last = env.layout.read(infos[0]["terminal_observation"])
    assert last["pile_count"] + last["card_counts"].sum() == 1
    assert env.layout.read(views)["card_counts"].sum() == 2 * 52


@pytest.mark.filterwarnings("error")
def test_sb3_can_evaluate_on_it():
    env = make_vec_env(4, seed=0, max_cycles=20)
    _, lengths = evaluate_policy(PPO("MlpPolicy", env, seed=0), env, 4, return_episode_rewards=True)
    assert lengths == [20] * 4


def test_a_model_that_has_lost_its_normalisation_is_refused(tmp_path):
    PPO("MlpPolicy", VecNormalize(make_vec_env(1))).learn(0).save(tmp_path / "model")
    with pytest.raises(InputError, match="VecNormalize"):
        save_policy(PPO.load(tmp_path / "model"), tmp_path / "p")


def test_a_model_reloaded_into_a_fresh_normaliser_is_refused(tmp_path):
    def normalised():
        return VecNormalize(make_vec_env(8, seed=0))

    PPO("MlpPolicy", normalised(), **ONE_EPOCH).learn(512).save(tmp_path / "model")
    with pytest.raises(InputError, match="missing or blank"):
        save_policy(PPO.load(tmp_path / "model", env=normalised()), tmp_path / "p")
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize(
    "wrap",
    [
        gymnasium.wrappers.NormalizeObservation,
        lambda env: gymnasium.wrappers.TransformObservation(env, np.sqrt, env.observation_space),
    ],
)
def test_a_model_whose_wrappers_change_its_observations_is_refused(tmp_path, wrap):
    model = PPO("MlpPolicy", wrap(gymnasium.make("ers_env:ERS-v0")), **ONE_EPOCH).learn(64)
    torch.nn.init.normal_(model.policy.action_net.weight)
    with pytest.raises(InputError, match="would not play as the model does"):
        save_policy(model, tmp_path / "p")


class Centred(gymnasium.Wrapper):
    """It changes observations without being an ObservationWrapper."""

    def step(self, action):
        observation, *rest = self.env.step(action)
        return observation - 0.5, *rest


@pytest.mark.parametrize("wrap", [Centred, gymnasium.wrappers.NormalizeObservation])
@pytest.mark.parametrize("outer", [VecNormalize, lambda env: env])
def test_such_wrappers_are_also_refused_where_the_environment_cannot_be_copied(
    tmp_path, wrap, outer
):
    env = Monitor(wrap(gymnasium.make("ers_env:ERS-v0")), str(tmp_path / "log"))
    model = PPO("MlpPolicy", outer(DummyVecEnv([lambda: env])), **ONE_EPOCH).learn(64)
    with pytest.raises(InputError, match="would not play as the model does"):
        save_policy(model, tmp_path / "p")


@pytest.mark.parametrize("kind", ["copied", "open file", "process"])
def test_saving_leaves_the_models_environment_as_it_was(tmp_path, kind):
    def make():
        log = str(tmp_path / "log") if kind == "open file" else None
        return Monitor(gymnasium.make("ers_env:ERS-v0", decide="event"), log)

    env = VecNormalize((SubprocVecEnv if kind == "process" else DummyVecEnv)([make]))
    model = PPO("MlpPolicy", env, **ONE_EPOCH).learn(64)
    before = env.env_method("snapshot"), env.obs_rms.count
    save_policy(model, tmp_path / "p")
    assert (env.env_method("snapshot"), env.obs_rms.count) == before and env.training
    assert load_agent(tmp_path / "p").decide == "event"
    model.learn(64)
    env.close()


@pytest.mark.parametrize("activation", [nn.ReLU(), nn.Tanh()])
def test_a_sequential_is_saved_with_its_own_logits(tmp_path, activation):
    torch.manual_seed(0)
    env = make_vec_env(8, seed=0, observation="raw")
    body = nn.Sequential(nn.Linear(env.layout.width, 9), activation, nn.Linear(9, 7, bias=False))
    actor = nn.Sequential(body, activation, nn.Linear(7, 11)).double()
    before, views = copy.deepcopy(actor.state_dict()), env.reset()
    save_policy(actor, tmp_path / "p", sample=True, observation="raw", decide="event")
    network = load_agent(tmp_path / "p")
    network.start(Public(Options(), env.layout, 8))
    logits = actor(torch.from_numpy(views).double()).detach().numpy()
    assert network.logits(views, np.arange(8)) == pytest.approx(logits, abs=1e-5)
    assert (network.observation, network.decide, network.sample) == ("raw", "event", True)
    assert all(torch.equal(before[name], now) for name, now in actor.state_dict().items())


class Residual(nn.Sequential):
    def forward(self, x):
        return x[:, :11] + super().forward(x)


def diverged():
    layer = nn.Linear(170, 11)
    nn.init.constant_(layer.bias, torch.nan)
    return layer


@pytest.mark.parametrize(
    ("layers", "changes", "message"),
    [
        ([nn.Linear(170, 11)], {"decide": None}, "needs the observation and decide"),
        ([nn.Linear(170, 11)], {"decide": "tick"}, "must have 2 or 3 outputs"),
        ([nn.Linear(170, 11)], {"observation": "raw"}, "does not fit observation='raw'"),
        ([nn.Linear(170, 11), nn.Tanh()], {}, "not: Linear, Tanh"),
        ([nn.Linear(170, 9), nn.Linear(9, 11)], {}, "not: Linear, Linear"),
        ([nn.Linear(170, 9), nn.GELU(), nn.Linear(9, 11)], {}, "GELU"),
        (
            [nn.Linear(170, 9), nn.ReLU(), nn.Linear(9, 9), nn.Tanh(), nn.Linear(9, 11)],
            {},
            "either",
        ),
        ([Residual(nn.Linear(170, 11))], {}, "not: Residual"),
        ([diverged()], {}, "not finite"),
    ],
)
def test_a_sequential_that_a_file_cannot_hold_is_refused(tmp_path, layers, changes, message):
    about = {"observation": "memory", "decide": "event"} | changes
    with pytest.raises(InputError, match=message):
        save_policy(nn.Sequential(*layers), tmp_path / "p", **about)
    assert not (tmp_path / "p").exists()


def test_a_model_is_not_saved_as_another_kind(tmp_path):
    with pytest.raises(InputError, match="decide='tick'"):
        save_policy(PPO("MlpPolicy", make_vec_env(1)), tmp_path / "p", decide="event")


@pytest.mark.parametrize("flip", ["auto", "manual"])
def test_a_model_of_event_steps_is_exported_to_plan_as_it_does(tmp_path, flip):
    env = gymnasium.make("ers_env:ERS-v0", decide="event", flip=flip)
    model = PPO("MlpPolicy", gymnasium.wrappers.ClipReward(env, -1, 1), **ONE_EPOCH).learn(64)
    for weights in model.policy.parameters():  # so that its plans vary
        torch.nn.init.normal_(weights)
    save_policy(model, tmp_path / "p")
    network = load_agent(tmp_path / "p")
    network.start(Public(env.unwrapped.options, env.unwrapped.layout, 50))
    wait = np.zeros(env.action_space.shape, int)
    views = np.array([env.step(wait)[0] for _ in range(50)])
    plans = model.predict(views, deterministic=True)[0]
    assert network.decide == "event" and len(np.unique(plans)) > 1
    assert np.array_equal(network.plan(views, np.arange(50)), plans)


def test_the_vec_env_has_what_video_recorders_and_callbacks_ask_for():
    env = make_vec_env(2, seed=0, render_mode="rgb_array", max_cycles=1)
    env.reset()
    first_seeds = [info["game_seed"] for info in env.reset_infos]
    infos = env.step(np.zeros(2, int))[3]
    assert [info["game_seed"] for info in infos] == first_seeds
    assert not {info["game_seed"] for info in env.reset_infos} & set(first_seeds)
    assert env.metadata["render_fps"] == 10
    assert [image.ndim for image in env.get_images()] == [3, 3]


def test_the_vec_env_draws_the_rivals_and_hands_of_ers_v0():
    draws = {"opponents": {"never": 3, "risk": 0, "reflex": 1}, "latency_range": (200, 300)}
    env, single = make_vec_env(200, seed=0, max_cycles=1, **draws), SingleEnv(**draws)
    views, drawn = env.reset(), [info["opponent"] for info in env.reset_infos]
    assert np.bincount(drawn) / 200 == pytest.approx([0.75, 0, 0.25], abs=0.08)
    assert np.ptp(env.layout.read(views)["latency_mean"]) == pytest.approx(100, abs=5)
    for view, info in zip(views[:20], env.reset_infos, strict=False):
        again, its_info = single.reset(seed=info["game_seed"])
        assert np.array_equal(again, view) and its_info["opponent"] == info["opponent"]
    assert [info["opponent"] for info in env.step(np.zeros(200, int))[3]] == drawn
    assert [info["opponent"] for info in env.reset_infos] != drawn


def test_actions_may_be_tensors_but_only_of_integers():
    env = make_vec_env(2, seed=0)
    env.reset()
    assert env.step(torch.ones(2, dtype=torch.int64))[0].shape == (2, 170)
    with pytest.raises(InputError, match="integers"):
        env.step(torch.ones(2, requires_grad=True))
