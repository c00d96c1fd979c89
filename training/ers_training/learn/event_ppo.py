"""PPO on event steps, for a network without a memory. It is the default learner."""

from functools import partial
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from torch import nn

from ers_agents.network import Network
from ers_env.actions import NUM_PLANS
from ers_training.learn.actor import actor_tensors, dense_layers, single_precision
from ers_training.learn.muon import Muon
from ers_training.learn.plan_policy import PlanPolicy
from ers_training.learn.sb3_ppo import StablePPO
from ers_training.learn.vec_env import TrainingVecEnv
from ers_training.settings import Training

# A new actor mostly waits. With even odds it would slap in ten steps of eleven, burn all its cards
# and learn next to nothing.
FIRST_WAIT_LOGIT = 4
# A run that starts from a network first plays WATCHED_STEPS in each row, to measure its inputs.
# For the first CRITIC_FIRST of the run only the critic learns, as a new critic misleads the actor.
WATCHED_STEPS, CRITIC_FIRST = 256, 0.05


class EventPPO(StablePPO):
    def __init__(self, env: TrainingVecEnv, training: Training) -> None:
        self._inputs, start = env.inputs, env.inputs.start
        layers = start.hidden_layers() if start else list(training.layers)
        network = {
            "net_arch": layers,
            "activation_fn": partial(nn.ReLU, inplace=True),
            "optimizer_kwargs": {"eps": 1e-5, "fused": True},
        }
        super().__init__(env, training, PPO, PlanPolicy, network, 1e-2)
        self._actor = dense_layers(self.model.policy)
        self._actor[-1].bias.data[0] = FIRST_WAIT_LOGIT
        if start:  # if the start has no outputs for flips, it keeps flipping as late as it may
            self._actor[-1].bias.data[::NUM_PLANS] = FIRST_WAIT_LOGIT
        self._is_new = True

        # Keep the actor's weights at 0 for the inputs that only the critic may see.
        first = self._actor[0].weight
        allowed = torch.arange(first.shape[1], device=first.device) < self._inputs.width
        first.data *= allowed
        first.register_hook(lambda gradient: gradient * allowed)

        policy = self.model.policy
        policy.in_bfloat16 = training.bfloat16
        hidden = [each for each in policy.mlp_extractor.parameters() if each.ndim == 2]
        self._muon = Muon(hidden if training.muon else [])
        policy.optimizer.register_step_pre_hook(self._step_muon)

    def begin(self, seed: int) -> None:
        if self._inputs.start:
            if self._is_new:
                self._take_over(self._inputs.start, seed)
            self.normaliser.training = False  # new statistics would change the start's play
        super().begin(seed)

    def update(self, done: int) -> dict[str, float]:
        actor_learns = not self._inputs.start or done >= CRITIC_FIRST * self.training.total_steps
        for layer in self._actor:
            layer.requires_grad_(actor_learns)
        return super().update(done)

    def state(self) -> dict[str, np.ndarray]:
        return super().state() | self._muon.state()

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        super().restore(arrays)
        self._muon.restore(arrays)
        self._is_new = False

    def export(self, **about: Any) -> Network:
        # With a start, the statistics were frozen early, so cannot tell which inputs never varied.
        prune = not self._inputs.start
        tensors = single_precision(actor_tensors(self.model.policy, self.normaliser, prune))
        return self._inputs.network(tensors, self.env.table_options, **about)

    def _step_muon(self, adam: torch.optim.Optimizer, *_: Any) -> None:
        """Step the hidden matrices by Muon, and clear their gradients so that Adam skips them."""
        with self.model.policy.precision():
            self._muon.step(adam.param_groups[0]["lr"])
        for matrix in self._muon.matrices:
            matrix.grad = None

    def _take_over(self, start: Network, seed: int) -> None:
        """Make the actor play as `start` does."""
        self._copy_weights(start, np.zeros(1), np.ones(1))
        self.env.seed(seed)
        self.normaliser.reset()
        for _ in range(WATCHED_STEPS):
            plans, _ = self.model.predict(self.normaliser.get_original_obs(), deterministic=True)
            self.normaliser.step(plans)
        self.env.take_figures()
        moments: Any = self.normaliser.obs_rms
        self._copy_weights(start, moments.mean, np.sqrt(moments.var + self.normaliser.epsilon))

    def _copy_weights(self, start: Network, mean: np.ndarray, deviation: np.ndarray) -> None:
        """Copy `start`'s weights to the actor, whose inputs are `(x - mean) / deviation`."""
        for index, layer in enumerate(self._actor):
            weight, bias = (start.tensors[f"dense.{index}.{part}"] for part in ("weight", "bias"))
            if index == 0:  # the inputs of a higher level begin with no weight
                weight = np.pad(weight, [(0, self._inputs.layout.width - len(weight)), (0, 0)])
                weight = np.pad(weight[self._inputs.columns], [(0, self._inputs.secrets), (0, 0)])
                bias = bias + (mean[:, None] * weight).sum(axis=0)
                weight = weight * deviation[:, None]
            outputs = min(len(bias), layer.out_features)  # one may have no outputs for flips
            layer.weight.data[:outputs] = torch.tensor(weight.T[:outputs])
            layer.bias.data[:outputs] = torch.tensor(bias[:outputs])
