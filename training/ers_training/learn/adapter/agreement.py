"""The check that an exported network plays on bare observations as its model does on wrapped ones.

The model's own environment is never stepped or reset here, as training may still be using it.
"""

import copy
from typing import Any

import numpy as np
import torch
from gymnasium import ObservationWrapper
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, unwrap_vec_normalize

from ers_agents.network import Network
from ers_env import InputError, Options, Public
from ers_env.layout import LEVELS
from ers_training.learn.adapter.env import NativeVecEnv

STEPS_ON_A_COPY, MOST_ROWS = 40, 4096
TOLERANCE = 1e-3  # both absolute and relative, for logits


def check_agreement(model: Any, network: Network) -> None:
    layout, env = LEVELS[network.observation], model.get_env()
    if env is None or not _has_our_tables(env):
        agrees = model.observation_space == layout.space()  # nothing more can be checked
    elif twin := _copy(env):
        bare, wrapped = _play(twin)
        network.start(Public(Options(), layout, len(bare)))
        ours = _against_waiting(network.logits(bare, np.arange(len(bare))), model.action_space)
        theirs = _against_waiting(_logits(model.policy, wrapped), model.action_space)
        agrees = np.allclose(ours, theirs, TOLERANCE, TOLERANCE)
    else:
        agrees = _looks_unwrapped(model, layout.space().high)
    if not agrees:
        raise InputError(
            "the policy file would not play as the model does: a wrapper changes its observations, "
            "and only VecNormalize can be folded in. Train with VecNormalize in place of wrappers "
            "such as Gymnasium's NormalizeObservation"
        )


def _has_our_tables(env: VecEnv) -> bool:
    try:
        return env.has_attr("bare_observations")
    except (AttributeError, NotImplementedError):  # SuperSuit's vector cannot be asked
        return False


def _copy(env: VecEnv) -> Any:
    """A copy of `env` to play on, or None if making or playing one could harm the original."""
    # A copy would close the original's pipes to other processes, or overwrite its recorded videos.
    if env.render_mode or not isinstance(env.unwrapped, DummyVecEnv | NativeVecEnv):
        return None
    try:
        twin = copy.deepcopy(env)
        if normaliser := unwrap_vec_normalize(env):  # VecNormalize does not copy what it wraps
            copied: Any = unwrap_vec_normalize(twin)
            copied.set_venv(copy.deepcopy(normaliser.venv))
            copied.training = False
    except Exception:  # a wrapper holds an open file, for example
        return None
    return twin


def _play(env: Any) -> tuple[np.ndarray, np.ndarray]:
    """The observations of a few steps, as they are before the wrappers and after them."""
    env.reset()
    bare, wrapped = [], []
    for step in range(STEPS_ON_A_COPY):
        slaps = np.full((env.num_envs, *env.action_space.shape), int(step % 10 == 9))
        wrapped.append(env.step(slaps)[0])
        rows = env.env_method("bare_observations", indices=0)[0]  # a native vector gives all rows
        bare.append(rows if len(rows) > 1 else np.vstack(env.env_method("bare_observations")))
    return np.vstack(bare)[-MOST_ROWS:], np.vstack(wrapped)[-MOST_ROWS:]


def _looks_unwrapped(model: Any, highest: np.ndarray) -> bool:
    """Check that there is no `ObservationWrapper`, and that training inputs were in range."""
    normaliser, seen = model.get_vec_normalize_env(), model.rollout_buffer.observations
    if normaliser and normaliser.norm_obs:
        seen = normaliser.obs_rms.mean
    in_range = np.allclose(seen, seen.clip(0, highest))
    return in_range and not any(model.get_env().env_is_wrapped(ObservationWrapper))


@torch.no_grad()
def _logits(policy: Any, observations: np.ndarray) -> np.ndarray:
    """The model's logits. A recurrent policy gives those of a game's first step."""
    inputs, memory = policy.obs_to_tensor(observations)[0], ()
    if lstm := getattr(policy, "lstm_actor", None):
        blank = inputs.new_zeros(1, len(inputs), lstm.hidden_size)
        memory = (blank, blank), inputs.new_ones(len(inputs))  # type: ignore[assignment]
    found = policy.get_distribution(inputs, *memory)
    parts = (found[0] if memory else found).distribution
    parts = parts if isinstance(parts, list) else [parts]
    return torch.hstack([part.logits for part in parts]).cpu().numpy()


def _against_waiting(logits: np.ndarray, space: Any) -> np.ndarray:
    """Subtract the logit of waiting from each, since only their differences matter."""
    choices = logits.reshape(len(logits), space.shape[0] if space.shape else 1, -1)
    return choices - choices[..., :1]
