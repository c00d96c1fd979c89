"""Whether an exported network, on bare observations, does what its model does on wrapped ones."""

import copy
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.vec_env import VecEnv, unwrap_vec_normalize

from ers_agents.network import Network
from ers_env import InputError, Options, Public
from ers_env.layout import LEVELS

STEPS_ON_A_COPY, MOST_ROWS = 40, 4096
TOLERANCE = 1e-3  # in a logarithm of odds, for each 1 of its own size


def check_agreement(model: Any, network: Network) -> None:
    layout, env = LEVELS[network.observation], model.get_env()
    if env is None or not _has_our_tables(env):
        agrees = model.observation_space == layout.space()  # all that can be known
    else:
        bare, wrapped = _real_observations(model, env)
        network.start(Public(Options(), layout, len(bare)))
        ours = _against_waiting(network.logits(bare, np.arange(len(bare))), model.action_space)
        theirs = _against_waiting(_logits(model.policy, wrapped), model.action_space)
        agrees = np.allclose(ours, theirs, TOLERANCE, TOLERANCE)
    if not agrees:
        raise InputError(
            "the policy file would not play as the model does: a wrapper changes its observations, "
            "and only VecNormalize can be folded in. Train under that in place of others, such as "
            "Gymnasium's NormalizeObservation"
        )


def _has_our_tables(env: VecEnv) -> bool:
    try:
        return env.has_attr("bare_observations")
    except (AttributeError, NotImplementedError):  # SuperSuit's vector cannot be asked
        return False


def _real_observations(model: Any, env: Any) -> tuple[np.ndarray, np.ndarray]:
    """From play on a copy of `env` or, if it cannot be copied, from one step of it."""
    try:
        steps, played = STEPS_ON_A_COPY, _copy(env)
    except Exception:  # it has processes or open files
        steps, played = 1, env
    normaliser: Any = unwrap_vec_normalize(played) or SimpleNamespace(training=False)
    was_learning, normaliser.training = normaliser.training, False
    if model._last_obs is None:
        played.reset()
    bare, wrapped = [], []
    for step in range(steps):
        slaps = np.full((played.num_envs, *played.action_space.shape), int(step % 10 == 9))
        wrapped.append(played.step(slaps)[0])
        rows = played.env_method("bare_observations", indices=0)[0]  # a native vector's, or one
        bare.append(rows if len(rows) > 1 else np.vstack(played.env_method("bare_observations")))
    normaliser.training = was_learning
    if played is env and model._last_obs is not None:
        model._last_obs = wrapped[-1]
    return np.vstack(bare)[-MOST_ROWS:], np.vstack(wrapped)[-MOST_ROWS:]


def _copy(env: VecEnv) -> Any:
    twin = copy.deepcopy(env)
    if normaliser := unwrap_vec_normalize(env):  # whose copy leaves its environment behind
        copied: Any = unwrap_vec_normalize(twin)
        copied.set_venv(copy.deepcopy(normaliser.venv))
    return twin


@torch.no_grad()
def _logits(policy: Any, observations: np.ndarray) -> np.ndarray:
    """At the start of a game, for a recurrent policy."""
    inputs, memory = policy.obs_to_tensor(observations)[0], ()
    if lstm := getattr(policy, "lstm_actor", None):
        blank = inputs.new_zeros(1, len(inputs), lstm.hidden_size)
        memory = (blank, blank), inputs.new_ones(len(inputs))  # type: ignore[assignment]
    found = policy.get_distribution(inputs, *memory)
    parts = (found[0] if memory else found).distribution
    parts = parts if isinstance(parts, list) else [parts]
    return torch.hstack([part.logits for part in parts]).cpu().numpy()


def _against_waiting(logits: np.ndarray, space: Any) -> np.ndarray:
    """Logits mean nothing alone, so each is taken from that of its choice's first action."""
    choices = logits.reshape(len(logits), space.shape[0] if space.shape else 1, -1)
    return choices - choices[..., :1]
