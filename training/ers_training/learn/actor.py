"""A Stable-Baselines3 policy's actor as the tensors of a NumPy network."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn


def single_precision(tensors: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {name: tensor.astype(np.float32, order="C") for name, tensor in tensors.items()}


def dense_layers(policy: Any) -> list[nn.Linear]:
    """The actor's linear layers, from input to output."""
    hidden = [layer for layer in policy.mlp_extractor.policy_net if isinstance(layer, nn.Linear)]
    return [*hidden, policy.action_net]


def dense_tensors(layers: list[nn.Linear]) -> dict[str, np.ndarray]:
    """The layers' weights and biases, under the names that a `Network` gives them."""
    tensors: dict[str, np.ndarray] = {}
    for index, layer in enumerate(layers):
        bias = np.zeros(layer.out_features) if layer.bias is None else _array(layer.bias)
        tensors |= {f"dense.{index}.weight": _array(layer.weight).T, f"dense.{index}.bias": bias}
    return tensors


def actor_tensors(
    policy: Any, normaliser: VecNormalize | None, prune: bool = True
) -> dict[str, np.ndarray]:
    """A `Network`'s tensors. With `prune`, inputs that never varied in training get no weight."""
    tensors = dense_tensors(dense_layers(policy))
    if lstm := getattr(policy, "lstm_actor", None):
        tensors["lstm.weight"] = np.hstack([_array(lstm.weight_ih_l0), _array(lstm.weight_hh_l0)]).T
        tensors["lstm.bias"] = _array(lstm.bias_ih_l0) + _array(lstm.bias_hh_l0)
    if normaliser and normaliser.norm_obs:
        _fold_in(normaliser, tensors, "lstm" if lstm else "dense.0", prune)
    return tensors


def _fold_in(
    normaliser: VecNormalize, tensors: dict[str, np.ndarray], layer: str, prune: bool = True
) -> None:
    """Fold the normalisation into the first layer, so that it takes bare observations."""
    moments: Any = normaliser.obs_rms
    mean, deviation = moments.mean, np.sqrt(moments.var + normaliser.epsilon)
    weight = tensors[f"{layer}.weight"][: len(mean)]
    weight /= deviation[:, None]
    # An input that never varied still has its random weights, which would wreck play on another
    # table. Its variance is not quite 0, because of rounding and the statistics' starting value.
    weight[prune & (moments.var < (1 + mean**2) * (1e-3 / moments.count + 1e-10))] = 0
    tensors[f"{layer}.bias"] -= mean @ weight
    if np.isfinite(normaliser.clip_obs):
        tensors["bounds"] = mean + np.outer([-1, 1], normaliser.clip_obs * deviation)


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().double().numpy().copy()
