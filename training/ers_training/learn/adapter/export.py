"""A user's Stable-Baselines3 model, or plain PyTorch network, as a policy file."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from ers_agents.network import Network
from ers_agents.policy_file import write_policy
from ers_env import InputError
from ers_env.actions import DECISIONS, action_space, parse_decide
from ers_env.layout import LEVELS, parse_level
from ers_training.learn.actor import actor_tensors, dense_tensors, single_precision
from ers_training.learn.adapter.agreement import check_agreement

ACTIVATIONS: dict[type, str] = {nn.Tanh: "tanh", nn.ReLU: "relu"}


def save_policy(
    model: BaseAlgorithm | nn.Sequential,
    path: str | os.PathLike[str],
    sample: bool = False,
    *,
    observation: str | None = None,
    decide: str | None = None,
) -> None:
    """Write a policy file, which plays its likeliest action or, with `sample`, draws one.

    `model` may be a PPO, A2C or RecurrentPPO model. The statistics of a `VecNormalize` on its
    environment are folded in, so load a saved model with its `env`. A model whose other wrappers
    change observations is refused.

    It may also be a `torch.nn.Sequential` of `Linear` layers with `ReLU` or `Tanh`, from
    observations to logits. It then needs the `observation` and `decide` of its environment.
    """
    level = None if observation is None else parse_level(observation)
    decide = None if decide is None else parse_decide(decide)
    if isinstance(model, nn.Sequential):
        network = _from_sequential(model, level, decide)
    else:
        network = _from_algorithm(model)
    if level not in (None, network.observation) or decide not in (None, network.decide):
        raise InputError(
            f"the model has observation={network.observation!r} and decide={network.decide!r}: "
            "leave both out"
        )
    if not all(np.isfinite(tensor).all() for tensor in network.tensors.values()):
        raise InputError("the model has weights that are not finite: its training has diverged")
    write_policy(Path(path), replace(network, sample=sample))


def _from_sequential(model: nn.Sequential, level: str | None, decide: str | None) -> Network:
    if level is None or decide is None:
        raise InputError(
            "a Sequential needs the observation and decide of its environment, as in "
            'save_policy(network, path, observation="memory", decide="event")'
        )
    layers = _flattened(model)
    kinds = [type(layer) for layer in layers]
    between = kinds[1] if len(kinds) > 1 else nn.Tanh
    alternating = [nn.Linear, between] * (len(kinds) // 2) + [nn.Linear]
    if between not in ACTIVATIONS or kinds != alternating:
        raise InputError(
            "a Sequential must be Linear layers with either ReLU or Tanh between them, and nothing "
            f"after the last, not: {', '.join(kind.__name__ for kind in kinds)}"
        )
    tensors = single_precision(dense_tensors(layers[::2]))
    try:
        return Network(tensors, level, ACTIVATIONS[between], decide=decide)
    except InputError as error:
        fit = f"observation={level!r} and decide={decide!r}"
        raise InputError(f"the Sequential does not fit {fit}: {error}") from None


def _flattened(module: nn.Module) -> list[Any]:
    """The layers of nested Sequentials, in order. A subclass with its own `forward` stays whole."""
    if type(module).forward is not nn.Sequential.forward:
        return [module]
    return [layer for part in cast(nn.Sequential, module) for layer in _flattened(part)]


def _from_algorithm(model: BaseAlgorithm) -> Network:
    policy, normaliser = _checked_policy(model), _checked_normaliser(model)
    level, decide = _level_of(model), _decide_of(model)
    tables = getattr(model.env and model.env.unwrapped, "table_options", ())

    exact = actor_tensors(policy, normaliser, prune=False)
    network = Network(exact, level, ACTIVATIONS[policy.activation_fn], decide=decide)
    check_agreement(model, network)
    tensors = single_precision(actor_tensors(policy, normaliser, prune=model.num_timesteps > 0))
    return replace(network, tensors=tensors, trained_on=[options.as_dict() for options in tables])


def _checked_policy(model: BaseAlgorithm) -> Any:
    policy = getattr(model, "policy", None)
    if not (
        isinstance(policy, ActorCriticPolicy)
        and isinstance(policy.pi_features_extractor, FlattenExtractor)
        and policy.activation_fn in ACTIVATIONS
        and getattr(getattr(policy, "lstm_actor", None), "num_layers", 1) == 1
    ):
        raise InputError(
            "save_policy takes a torch.nn.Sequential, a PPO or A2C model with MlpPolicy, or a "
            "RecurrentPPO model with MlpLstmPolicy and one LSTM layer. A model needs Tanh or ReLU, "
            "and the default features extractor"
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
