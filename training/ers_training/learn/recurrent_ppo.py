"""Recurrent PPO on event steps, which may also learn to predict the next card."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ers_agents.network import Network
from ers_agents.recall import RecurrentNetwork
from ers_env.actions import NUM_PLANS
from ers_env.layout import TOP_CARDS
from ers_training.cores.built_in import LSTM, NoMemory
from ers_training.cores.core import Core
from ers_training.cores.own import OwnCore, OwnCoreNetwork
from ers_training.learn.checkpoint import restore_torch_state, torch_state
from ers_training.learn.event_ppo import FIRST_WAIT_LOGIT
from ers_training.learn.muon import Muon
from ers_training.learn.recurrent_model import Memory, RecurrentModel
from ers_training.learn.vec_env import TrainingVecEnv
from ers_training.settings import Training

WATCHED_STEPS = 64  # each row plays these before training, to measure inputs and returns
LEAST_VARIANCE = 1e-2
PREDICTION_WEIGHT = 3


class Rollout(NamedTuple):
    """The steps that one update learns from, with a row for each step and a column for each seat.

    `inputs` and `ages` have one more row, for where the last plans led.
    """

    inputs: Tensor
    ages: Tensor  # steps since the deal
    plans: Tensor
    log_chances: Tensor  # the plans' log chances when they were drawn
    advantages: Tensor
    returns: Tensor

    def columns(self, which: Tensor) -> "Rollout":
        return Rollout(*(part[:, which] for part in self))


class RecurrentPPO:
    def __init__(
        self, env: TrainingVecEnv, training: Training, own_core: OwnCore | None = None
    ) -> None:
        self.env, self.training, self._own_core = env, training, own_core
        start = env.inputs.start
        self._ranks = env.inputs.places("top_cards").reshape(TOP_CARDS, -1)[0].tolist()
        self._slappable = env.inputs.places("slappable").tolist()
        plans = NUM_PLANS * int(np.prod(env.action_space.shape or 1))
        outputs = [plans, 1, len(self._ranks), len(self._slappable)]
        layers = start.hidden_layers() if start else list(training.layers)
        torch.manual_seed(training.seed)
        self.model = RecurrentModel(
            env.inputs.width, layers, self._core, training.attention, outputs
        )
        self.model.to(training.device)
        self.model.dense[-1].bias.data[0] = FIRST_WAIT_LOGIT
        self.muon = Muon(self.model.inner_weights())
        inner = set(self.muon.matrices)
        others = [each for each in self.model.parameters() if each not in inner]
        self.adam = torch.optim.Adam(
            others, eps=1e-5, fused=all(map(torch.is_floating_point, others))
        )
        self._reward_scale = np.zeros(1)  # 0 means that it is not yet measured

    def _core(self, inputs: int) -> Core:
        start, own = self.env.inputs.start, self._own_core
        if own:
            return own.make(inputs)
        if self.training.core == "none":
            return Core("none", NoMemory, inputs)
        units = start.tensors["lstm.bias"].size // 4 if start else self.training.lstm_units
        return Core("lstm", partial(LSTM, inputs, units), inputs)

    def begin(self, seed: int) -> None:
        torch.manual_seed(seed)
        self.env.seed(seed)
        self._inputs = self._tensor(self.env.reset())
        self._ages = torch.zeros_like(self._inputs[:, 0], dtype=torch.int64)
        self._every_row = torch.arange(self.env.num_envs, device=self.training.device)
        self._memory = self.model.blank_memory(self.env.num_envs)
        if not self._reward_scale:
            self._measure()

    def update(self, done: int) -> dict[str, float]:
        training, memory = self.training, self._memory.rows(self._every_row)
        imitates = bool(training.imitate) and done < training.imitate_steps
        self.env.advice = [] if imitates else None
        rollout = self._play(training.n_steps)
        if imitates:
            advice = self._tensor(self.env.advice)[..., : rollout.plans.shape[2]]
            rollout = rollout._replace(plans=advice)
            rate, ent_coef = training.learning_rate * (1 - done / training.imitate_steps), 0.0
        else:
            rate, ent_coef = training.schedule(done)
        self.adam.param_groups[0]["lr"] = rate
        weights = {
            "policy_loss": not imitates,
            "imitation_loss": imitates,
            "entropy": -ent_coef,
            "value_loss": training.vf_coef,
            "prediction_loss": PREDICTION_WEIGHT,
        }
        history = defaultdict(list)
        for _ in range(training.n_epochs):
            shuffled = torch.randperm(self.env.num_envs, device=training.device)
            for seats in shuffled.split(max(1, training.batch_size // training.n_steps)):
                figures = self._assess(rollout.columns(seats), memory.rows(seats), imitates)
                self.model.zero_grad()
                terms = [weights.get(name, 0) * each for name, each in figures.items()]
                torch.stack(terms).sum().backward()
                nn.utils.clip_grad_norm_(self.model.parameters(), training.max_grad_norm)
                self.adam.step()
                self.muon.step(rate)
                for name, each in figures.items():
                    history[name].append(each.item())
        means = {name: float(np.mean(each)) for name, each in history.items()}
        return means | {"learning_rate": rate}

    def state(self) -> dict[str, np.ndarray]:
        arrays = torch_state(self.model, self.adam) | self.muon.state()
        return arrays | {"reward_scale": self._reward_scale}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        restore_torch_state(arrays, self.model, self.adam)
        self.muon.restore(arrays)
        self._reward_scale = arrays["reward_scale"]

    def export(self, **about: Any) -> Network:
        make: Callable[..., Network] = partial(RecurrentNetwork, core=self.training.core or "lstm")
        if own := self._own_core:
            make = partial(OwnCoreNetwork, core=str(own.name), code=own)
        return self.env.inputs.network(self.model.tensors(), self.env.table_options, make, **about)

    def _measure(self) -> None:
        """Fix the scales of inputs and rewards for the whole run, by watching it play."""
        start, columns = self.env.inputs.start, self.env.inputs.columns
        if start:
            self.model.take_over(start, columns)
        self._reward_scale[:] = 1
        rollout = self._play(WATCHED_STEPS)
        self.env.take_figures()
        variance, self.model.mean = torch.var_mean(rollout.inputs, dim=(0, 1))
        self.model.deviation = (variance + LEAST_VARIANCE).sqrt()
        self._reward_scale[:] = (rollout.returns.var().item() + LEAST_VARIANCE / 10) ** -0.5
        if start:
            self.model.take_over(start, columns)

    @torch.no_grad()
    def _play(self, steps: int) -> Rollout:
        gamma, inputs, ages, taken = self.training.gamma, [self._inputs], [self._ages], []
        for _ in range(steps):
            (logits, values, *_), self._memory = self.model(
                inputs[-1][None], ages[-1][None], self._memory
            )
            log_chances = _log_chances(logits[0])
            below = log_chances.exp().cumsum(dim=2)[..., :-1]
            plans = (below < torch.rand_like(below[..., :1])).sum(dim=2)
            choices = plans.cpu().numpy().reshape(-1, *self.env.action_space.shape or ())
            seen, paid, over, infos = self.env.step(choices)
            rewards = self._tensor(paid * self._reward_scale.item())
            if cut := [row for row in np.flatnonzero(over).tolist() if infos[row]]:
                last = self._tensor([infos[row]["terminal_observation"] for row in cut])
                rows = self._tensor(cut)
                rewards[rows] += gamma * self._value(last, ages[-1][rows] + 1, rows)
            inputs.append(self._tensor(seen))
            ages.append((ages[-1] + 1) * self._tensor(~over))
            taken.append((plans, _of(plans, log_chances), values[0, :, 0], rewards))
        self._inputs, self._ages = inputs[-1], ages[-1]

        plans, log_chances, values, rewards = map(torch.stack, zip(*taken, strict=True))
        goes_on = torch.stack(ages[1:]) > 0
        last_values = self._value(self._inputs, self._ages, self._every_row)
        advantages = rewards + gamma * goes_on * torch.vstack([values[1:], last_values]) - values
        carried = gamma * self.training.gae_lambda * goes_on
        for step in reversed(range(steps - 1)):
            advantages[step] += carried[step] * advantages[step + 1]
        returns = advantages + values
        return Rollout(
            torch.stack(inputs), torch.stack(ages), plans, log_chances, advantages, returns
        )

    def _value(self, inputs: Tensor, ages: Tensor, rows: Tensor) -> Tensor:
        (_, values, *_), _ = self.model(inputs[None], ages[None], self._memory.rows(rows))
        return values[0, :, 0]

    def _assess(self, batch: Rollout, memory: Memory, imitates: bool) -> dict[str, Tensor]:
        """Work out a minibatch's losses and figures. `memory` is from before its first step."""
        (logits, values, *guesses), _ = self.model(batch.inputs[:-1], batch.ages[:-1], memory)
        log_chances = _log_chances(logits)
        figures = {"value_loss": (values[..., 0] - batch.returns).square().mean()}
        if self.training.predict:
            figures["prediction_loss"] = self._prediction_loss(batch, *guesses)
        if imitates:
            return figures | {"imitation_loss": -_of(batch.plans, log_chances).mean()}
        change = _of(batch.plans, log_chances) - batch.log_chances
        ratio, clip = change.exp(), self.training.clip_range
        advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
        gain = torch.min(advantages * ratio, advantages * ratio.clamp(1 - clip, 1 + clip))
        return figures | {
            "policy_loss": -gain.mean(),
            "entropy": -(log_chances.exp() * log_chances).sum(dim=(2, 3)).mean(),
            "approx_kl": (ratio - 1 - change).mean().detach(),
        }

    def _prediction_loss(self, batch: Rollout, ranks: Tensor, slappable: Tensor) -> Tensor:
        """Score the guesses of the next card against the next inputs, where a card flipped."""
        (pile,), following = self.env.inputs.places("pile_count"), batch.inputs[1:]
        flipped = following[..., pile] > batch.inputs[:-1, :, pile]
        losses = -(ranks.log_softmax(dim=2) * following[..., self._ranks]).sum(dim=2)
        losses += nn.functional.binary_cross_entropy_with_logits(
            slappable, following[..., self._slappable], reduction="none"
        ).sum(dim=2)
        return (losses * flipped).sum() / flipped.sum().clamp(min=1)

    def _tensor(self, values: Any) -> Tensor:
        return torch.as_tensor(np.asarray(values), device=self.training.device)


def _log_chances(logits: Tensor) -> Tensor:
    """Turn logits into log chances, of shape (..., slap and perhaps flip, plans)."""
    return logits.unflatten(-1, (-1, NUM_PLANS)).log_softmax(dim=-1)


def _of(plans: Tensor, log_chances: Tensor) -> Tensor:
    return log_chances.gather(-1, plans[..., None]).sum(dim=(-2, -1))
