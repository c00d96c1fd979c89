"""A Stable-Baselines3 model's actor as a NumPy network."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn

from ers_agents.network import Network
from ers_agents.policy_file import write_policy
from ers_env import InputError
from ers_env.layout import LEVELS

ACTIVATIONS: dict[type, str] = {nn.Tanh: "tanh", nn.ReLU: "relu"}


def save_policy(model: BaseAlgorithm, path: str | os.PathLike[str], sample: bool = False) -> None:
    """Write the actor of a PPO, A2C or RecurrentPPO model as a policy file.

    The statistics of a `VecNormalize` on the model's environment are folded in, so load a saved
    model with its `env`. The policy plays its likeliest action or, with `sample`, draws one.
    """
    write_policy(Path(path), export(model, sample=sample))


def export(model: BaseAlgorithm, **about: Any) -> Network:
    policy = _checked_policy(model)
    levels = {(layout.width,): level for level, layout in LEVELS.items()}
    if model.observation_space.shape not in levels:
        raise InputError(
            f"the model takes observations of shape {model.observation_space.shape}, not those "
            f"of a level: {', '.join(f'{level} {shape}' for shape, level in levels.items())}"
        )
    tensors = {}
    dense = [layer for layer in policy.mlp_extractor.policy_net if isinstance(layer, nn.Linear)]
    for index, layer in enumerate([*dense, policy.action_net]):
        tensors[f"dense.{index}.weight"] = _array(layer.weight).T
        tensors[f"dense.{index}.bias"] = _array(layer.bias)
    if lstm := getattr(policy, "lstm_actor", None):
        tensors["lstm.weight"] = np.hstack([_array(lstm.weight_ih_l0), _array(lstm.weight_hh_l0)]).T
        tensors["lstm.bias"] = _array(lstm.bias_ih_l0) + _array(lstm.bias_hh_l0)
    normaliser = model.get_vec_normalize_env()
    if normaliser is None and model._last_original_obs is not None:
        raise InputError(
            "the model was trained under VecNormalize, whose statistics it needs: load it with "
            "env=VecNormalize.load(path, make_vec_env(...))"
        )
    if normaliser and normaliser.norm_obs:
        _fold_in(normaliser, tensors, "lstm" if lstm else "dense.0")
    tables = getattr(model.env and model.env.unwrapped, "table_options", ())
    return Network(
        {name: tensor.astype(np.float32, order="C") for name, tensor in tensors.items()},
        levels[model.observation_space.shape],
        ACTIVATIONS[policy.activation_fn],
        trained_on=[options.as_dict() for options in tables],
        **about,
    )


def _checked_policy(model: BaseAlgorithm) -> Any:
    policy = getattr(model, "policy", None)
    if not (
        isinstance(policy, ActorCriticPolicy)
        and isinstance(policy.pi_features_extractor, FlattenExtractor)
        and isinstance(policy.action_space, Discrete)
        and policy.activation_fn in ACTIVATIONS
        and getattr(getattr(policy, "lstm_actor", None), "num_layers", 1) == 1
    ):
        raise InputError(
            "save_policy takes a PPO or A2C model with MlpPolicy, or a RecurrentPPO model with "
            "MlpLstmPolicy and one LSTM layer, with Tanh or ReLU and the default features extractor"
        )
    return policy


def _fold_in(normaliser: VecNormalize, tensors: dict[str, np.ndarray], layer: str) -> None:
    """Make the first layer take observations as they come."""
    moments: Any = normaliser.obs_rms
    mean, deviation = moments.mean, np.sqrt(moments.var + normaliser.epsilon)
    weight = tensors[f"{layer}.weight"][: len(mean)]
    weight /= deviation[:, None]
    # An input that never varied keeps its random first weights, and would wreck play on another
    # table. All that its variance holds is rounding and the statistics' own starting value.
    weight[moments.var < (1 + mean**2) * (1e-3 / moments.count + 1e-10)] = 0
    tensors[f"{layer}.bias"] -= mean @ weight
    if np.isfinite(normaliser.clip_obs):
        tensors["bounds"] = mean + np.outer([-1, 1], normaliser.clip_obs * deviation)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy().astype(np.float64)
