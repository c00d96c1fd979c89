"""What a run's learner plays: all its tables as one `VecEnv`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ers_training.learn.adapter.env import NativeVecEnv
from ers_training.learn.table_group import TableGroup


class TrainingVecEnv(NativeVecEnv):
    """A run's groups of tables side by side, with a row for each of the learner's seats.

    Its observations are the network's `inputs`. Only a game that was cut short gets an info.
    """

    rng: np.random.Generator  # draws where each table's first game is cut short

    def __init__(self, groups: Sequence[TableGroup]) -> None:
        self.groups, self.inputs = groups, groups[0].inputs
        edges = np.cumsum([0, *(each.tables.num_tables * each.lineup.callers for each in groups)])
        self._starts = edges[:-1].tolist()
        kinds = list({id(each.tables.options): each.tables.options for each in groups}.values())
        super().__init__(int(edges[-1]), self.inputs.space, kinds, groups[0].training.decide)
        self.advice: list[np.ndarray] | None = None  # a list here collects the teacher's choices

    def reset(self) -> np.ndarray:
        rows = []
        for group, start in zip(self.groups, self._starts, strict=True):
            tables = np.arange(group.tables.num_tables)
            rows.append(group.deal(tables, self.rng, self._seeds[start : start + len(tables)]))
        self._reset_seeds()
        return np.concatenate(rows)

    def step_wait(self) -> VecEnvStepReturn:
        if self.advice is not None:
            self.advice.append(np.concatenate([group.advice() for group in self.groups]))
        inputs = np.empty((self.num_envs, *self.inputs.space.shape), np.float32)
        rewards, dones = np.empty(self.num_envs, np.float32), np.zeros(self.num_envs, bool)
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        for group, start in zip(self.groups, self._starts, strict=True):
            tables, seats = group.tables, group.lineup.callers
            own = slice(start, start + tables.num_tables * seats)
            step = group.step(self._choices[own].reshape(-1, seats, *self._choices.shape[1:]))
            inputs[own], rewards[own] = step.observations, step.rewards[:, :seats].ravel()
            if step.ended:
                for row in start + np.flatnonzero(tables.endings()[1].repeat(seats)):
                    last = inputs[row].copy()
                    infos[row] = {"TimeLimit.truncated": True, "terminal_observation": last}
                dones[own] = tables.over.repeat(seats)
                inputs[own][dones[own]] = group.deal(np.flatnonzero(tables.over), self.rng)
        return inputs, rewards, dones, infos

    def take_figures(self) -> dict[str, float]:
        """How the learner has done against its rivals since the last call, for the curves."""
        totals: Counter[str] = Counter()
        for group in self.groups:
            totals.update(group.totals)
            group.totals.clear()
        ratios = {
            "reward": (1000 * totals["reward"], totals["steps"]),
            "pile_share": (totals["own_piles"], totals["piles"]),
            "win_rate": (totals["wins"], totals["games"]),
        }
        figures = {name: part / all_of for name, (part, all_of) in ratios.items() if all_of}
        return figures | {"games": totals["games"]}
