"""Train the layers that act, as `ers train` does, but on the estimates and not the true fields."""

from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path

import numpy as np
from stable_baselines3.common.vec_env import VecEnvWrapper
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from ers_agents.counting import RAW, Estimator
from ers_agents.network import Network
from ers_agents.policy_file import read_policy
from ers_training.learn.trainer import Trainer
from ers_training.learn.vec_env import TrainingVecEnv
from ers_training.output.terminal import progress_bar
from ers_training.runs.folder import open_run
from ers_training.settings import GivenSettings


class Estimated(VecEnvWrapper):
    """Cuts each observation down to the "raw" level, and completes it with estimates."""

    def __init__(self, env: TrainingVecEnv, weights: Mapping[str, np.ndarray]) -> None:
        super().__init__(env)
        shapes = [group.tables.shape for group in env.groups]
        self._estimators = [Estimator(weights, *shape) for shape in shapes]
        self._edges = list(accumulate(tables for tables, _ in shapes))[:-1]

    def reset(self) -> np.ndarray:
        return self._estimate(self.venv.reset(), np.ones(self.num_envs, bool))

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dealt, infos = self.venv.step_wait()
        return self._estimate(observations, dealt), rewards, dealt, infos

    def _estimate(self, observations: object, dealt: np.ndarray) -> np.ndarray:
        raw = np.split(np.asarray(observations)[:, : RAW.width], self._edges)
        completed = []
        for estimator, rows, new in zip(
            self._estimators, raw, np.split(dealt, self._edges), strict=True
        ):
            estimator.forget(np.flatnonzero(new))
            completed.append(estimator.complete(rows, np.arange(len(rows))))
        return np.concatenate(completed)


def train_player(
    folder: Path, settings: GivenSettings, weights: Mapping[str, np.ndarray]
) -> Network:
    with open_run(folder, settings, resume=True) as run:
        if not run.finished:
            trainer = Trainer(run)
            trainer.learner.normaliser.venv = Estimated(trainer.env, weights)
            trainer.learner.model.learn(0)  # deals again, now with the memory watching
            with progress_bar("player", run.training.total_steps, trainer.done) as advance:
                trainer.train(advance)
        return read_policy(run.policy)
