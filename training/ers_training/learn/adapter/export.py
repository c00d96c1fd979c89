"""A user's Stable-Baselines3 model as a policy file."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from ers_agents.network import Network
from ers_agents.policy_file import write_policy
from ers_env import InputError
from ers_env.actions import DECISIONS, action_space
from ers_env.layout import LEVELS
from ers_training.learn.actor import actor_tensors, single_precision
from ers_training.learn.adapter.agreement import check_agreement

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
