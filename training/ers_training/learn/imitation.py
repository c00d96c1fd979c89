"""Copying a teacher by DAgger (Ross, Gordon and Bagnell, 2011).

The learner plays and the teacher labels what it meets, so it also learns to recover from its own
mistakes. The critic learns on the same rollouts, and is ready when PPO begins.
"""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import update_learning_rate

BATCH_SIZE = 512  # this is smaller than PPO's, as labels are far less noisy than rewards


def imitate(model: Any, advice: np.ndarray, learning_rate: float) -> float:
    """Train on the last rollout to choose `advice` (steps, rows, choices). Return the loss."""
    policy, losses = model.policy, []
    policy.set_training_mode(True)
    update_learning_rate(policy.optimizer, learning_rate)
    taken = model.rollout_buffer.actions
    taken[:] = advice[..., : taken.shape[-1]]
    for _ in range(model.n_epochs):
        for batch in model.rollout_buffer.get(BATCH_SIZE):
            recurrent = hasattr(batch, "lstm_states")
            memory = (batch.lstm_states, batch.episode_starts) if recurrent else ()
            real = batch.mask > 0 if recurrent else slice(None)  # sequences come padded
            actions = batch.actions.long().squeeze(1)
            values, log_chances, _ = policy.evaluate_actions(batch.observations, actions, *memory)
            copying = -log_chances[real].mean()
            valuing = (values.flatten() - batch.returns)[real].square().mean()
            policy.optimizer.zero_grad()
            (copying + model.vf_coef * valuing).backward()
            torch.nn.utils.clip_grad_norm_(policy.parameters(), model.max_grad_norm)
            policy.optimizer.step()
            losses.append(copying.item())
    return float(np.mean(losses))
