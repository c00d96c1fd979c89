"""A Stable-Baselines3 policy's actor as the tensors of a NumPy network."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn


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
        _fold_in(normaliser, tensors, "lstm" if lstm else "dense.0", prune)
    return tensors


def _fold_in(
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


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy().astype(np.float64)
