"""A Stable-Baselines3 model's actor as a NumPy network."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn

from ers_agents.network import Network
from ers_agents.policy_file import write_policy
from ers_env import InputError
from ers_env.actions import DECISIONS, action_space
from ers_env.layout import LEVELS
from ers_training.learn.agreement import check_agreement

ACTIVATIONS: dict[type, str] = {nn.Tanh: "tanh", nn.ReLU: "relu"}


def save_policy(model: BaseAlgorithm, path: str | os.PathLike[str], sample: bool = False) -> None:
    """Write the actor of a PPO, A2C or RecurrentPPO model as a policy file.

    The statistics of a `VecNormalize` on the model's environment are folded in, so load a saved
    model with its `env`. A model whose other wrappers change observations is refused. The policy
    plays its likeliest action or, with `sample`, draws one.
    """
    policy, normaliser = _checked_policy(model), _checked_normaliser(model)
    level, decide = _level_of(model), _decide_of(model)
    tables = getattr(model.env and model.env.unwrapped, "table_options", ())

    exact = actor_tensors(policy, normaliser, prune=False)
    network = Network(exact, level, ACTIVATIONS[policy.activation_fn], sample, decide=decide)
    check_agreement(model, network)
    tensors = single_precision(actor_tensors(policy, normaliser, prune=model.num_timesteps > 0))
    trained_on = [options.as_dict() for options in tables]
    write_policy(Path(path), replace(network, tensors=tensors, trained_on=trained_on))


def single_precision(tensors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: tensor.astype(np.float32, order="C") for name, tensor in tensors.items()}


def dense_layers(policy: Any) -> list[nn.Linear]:
    """Those of the actor."""
    hidden = [layer for layer in policy.mlp_extractor.policy_net if isinstance(layer, nn.Linear)]
    return [*hidden, policy.action_net]


def actor_tensors(
    policy: Any, normaliser: VecNormalize | None, prune: bool = True
) -> dict[str, np.ndarray]:
    """A `Network`'s tensors. With `prune`, inputs that never varied in training get no weight."""
    tensors = {}
    for index, layer in enumerate(dense_layers(policy)):
        tensors[f"dense.{index}.weight"] = _array(layer.weight).T
        tensors[f"dense.{index}.bias"] = _array(layer.bias)
    if lstm := getattr(policy, "lstm_actor", None):
        tensors["lstm.weight"] = np.hstack([_array(lstm.weight_ih_l0), _array(lstm.weight_hh_l0)]).T
        tensors["lstm.bias"] = _array(lstm.bias_ih_l0) + _array(lstm.bias_hh_l0)
    if normaliser and normaliser.norm_obs:
        fold_in(normaliser, tensors, "lstm" if lstm else "dense.0", prune)
    return tensors


def fold_in(
    normaliser: VecNormalize, tensors: dict[str, np.ndarray], layer: str, prune: bool = True
) -> None:
    """Make the first layer take observations as they come."""
    moments: Any = normaliser.obs_rms
    mean, deviation = moments.mean, np.sqrt(moments.var + normaliser.epsilon)
    weight = tensors[f"{layer}.weight"][: len(mean)]
    weight /= deviation[:, None]
    # An input that never varied keeps its random first weights, and would wreck play on another
    # table. All that its variance holds is rounding and the statistics' own starting value.
    weight[prune & (moments.var < (1 + mean**2) * (1e-3 / moments.count + 1e-10))] = 0
    tensors[f"{layer}.bias"] -= mean @ weight
    if np.isfinite(normaliser.clip_obs):
        tensors["bounds"] = mean + np.outer([-1, 1], normaliser.clip_obs * deviation)


def _checked_policy(model: BaseAlgorithm) -> Any:
    policy = getattr(model, "policy", None)
    if not (
        isinstance(policy, ActorCriticPolicy)
        and isinstance(policy.pi_features_extractor, FlattenExtractor)
        and policy.activation_fn in ACTIVATIONS
        and getattr(getattr(policy, "lstm_actor", None), "num_layers", 1) == 1
    ):
        raise InputError(
            "save_policy takes a PPO or A2C model with MlpPolicy, or a RecurrentPPO model with "
            "MlpLstmPolicy and one LSTM layer, with Tanh or ReLU and the default features extractor"
        )
    return policy


def _checked_normaliser(model: BaseAlgorithm) -> VecNormalize | None:
    normaliser: Any = model.get_vec_normalize_env()
    lost = normaliser is None and model._last_original_obs is not None
    if normaliser and normaliser.norm_obs and model.num_timesteps:
        lost = normaliser.obs_rms.count < 2 * normaliser.num_envs  # it has seen no step
    if lost:
        raise InputError(
            "the model was trained under VecNormalize, whose statistics are missing or blank: load "
            "it with env=VecNormalize.load(path, make_vec_env(...))"
        )
    return normaliser


def _level_of(model: BaseAlgorithm) -> str:
    levels = {(layout.width,): level for level, layout in LEVELS.items()}
    if model.observation_space.shape not in levels:
        raise InputError(
            f"the model takes observations of shape {model.observation_space.shape}, not those "
            f"of a level: {', '.join(f'{level} {shape}' for shape, level in levels.items())}"
        )
    return levels[model.observation_space.shape]


def _decide_of(model: BaseAlgorithm) -> str:
    for decide in DECISIONS:
        if model.action_space in (action_space(decide, False), action_space(decide, True)):
            return decide
    raise InputError(f"the model's actions, {model.action_space}, are not those of ERS-v0")


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy().astype(np.float64)
