"""Stable-Baselines3's `MlpPolicy` for plans, with the same weights and a cheaper distribution.

PyTorch's softmax and sums are several times faster along a first axis than along a last one
of eleven, and its `Categorical` checks its arguments at every call.
"""

from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import Tensor

from ers_env.actions import NUM_PLANS


class PlanPolicy(ActorCriticPolicy):
    in_bfloat16 = False

    def precision(self) -> torch.autocast:
        """The context for products with the hidden layers. The weights stay in float32."""
        return torch.autocast(self.device.type, torch.bfloat16, self.in_bfloat16)

    def forward(self, obs: Tensor, deterministic: bool = False) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self._heads(obs)
        if deterministic:
            plans = log_chances.argmax(dim=1)
        else:
            below = log_chances[:, :-1].exp().cumsum(dim=1)
            plans = (below < torch.rand_like(below[:, :1])).sum(dim=1)
        actions = plans.T.reshape(len(obs), *self.action_space.shape or ())
        return actions, values, _of(plans, log_chances)

    def evaluate_actions(self, obs: Any, actions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self._heads(obs)
        entropy = -(log_chances.exp() * log_chances).sum(dim=(0, 1))
        return values, _of(actions.long().reshape(len(obs), -1).T, log_chances), entropy

    def _heads(self, obs: Tensor) -> tuple[Tensor, Tensor]:
        """Return the log chances, of shape (slap and perhaps flip, plans, rows), and the values."""
        with self.precision():
            actor, critic = (hidden.float() for hidden in self.mlp_extractor(obs))
        head: Any = self.action_net
        logits = torch.addmm(head.bias[:, None], head.weight, actor.T)
        return logits.view(-1, NUM_PLANS, len(obs)).log_softmax(dim=1), self.value_net(critic)


def _of(plans: Tensor, log_chances: Tensor) -> Tensor:
    return log_chances.gather(1, plans[:, None]).sum(dim=(0, 1))
