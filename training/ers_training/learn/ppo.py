"""Training, from a run's settings to its final policy."""

import time
from collections import Counter
from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np
import torch
from sb3_contrib import RecurrentPPO
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import ConvertCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecNormalize

from ers_agents.network import Network
from ers_agents.policy_file import read_policy, write_policy
from ers_env import SLAP
from ers_env.engine.tables import Tables
from ers_training.learn.checkpoint import restore_checkpoint, write_checkpoint
from ers_training.learn.export import export
from ers_training.learn.imitation import imitate
from ers_training.learn.league import League
from ers_training.learn.practice import Practice
from ers_training.learn.vec_env import ContestVecEnv
from ers_training.runs import curves
from ers_training.runs.folder import Run
from ers_training.settings import Training

CHECKPOINT_SECONDS = 3
# A learner that starts by slapping half the time burns its hand and then learns next to nothing.
FIRST_SLAP_LOGIT = -3
PPO_SETTINGS = "n_steps n_epochs gamma gae_lambda ent_coef vf_coef clip_range max_grad_norm device"


def make_model(env: ContestVecEnv, training: Training) -> Any:
    normalised = VecNormalize(env, gamma=training.gamma, epsilon=1e-3, clip_obs=np.inf)
    network: dict[str, Any] = {"net_arch": list(training.layers)}
    if training.recurrent:
        network["lstm_hidden_size"] = training.lstm_units
    rollout = training.n_steps * env.num_envs
    # A last minibatch of one step would have no deviation to normalise its advantage by.
    batch_size = next(
        size for size in count(min(training.batch_size, rollout)) if rollout % size != 1
    )
    algorithm: Any = RecurrentPPO if training.recurrent else PPO
    model = algorithm(
        "MlpLstmPolicy" if training.recurrent else "MlpPolicy",
        normalised,
        batch_size=batch_size,
        policy_kwargs=network,
        seed=training.seed % 2**32,
        **{name: getattr(training, name) for name in PPO_SETTINGS.split()},
    )
    model.policy.action_net.bias.data[SLAP] = FIRST_SLAP_LOGIT
    model.set_logger(Logger(None, []))
    return model


class Trainer:
    """A run's model, tables and league: new, or as its last checkpoint left them."""

    def __init__(self, run: Run) -> None:
        torch.set_num_threads(1)  # more are slower on a network this small
        self.run, self.training = run, run.training
        training = run.training
        opponents, teacher = training.load_agents()
        self.league = League(opponents, adapts=training.self_play)
        for path in sorted(run.league.glob("snapshot-*.safetensors")):
            self._enter_league(read_policy(path), path.stem)
        rng = np.random.default_rng()  # seeded below, once the steps done are known
        shares = np.array_split(range(training.num_tables), len(run.tables))
        self.practices = [
            Practice(
                Tables(len(share), options, training.observation, training.reward),
                *(training, self.league, teacher, rng),
            )
            for share, options in zip(shares, run.tables, strict=True)
        ]
        self.model = make_model(ContestVecEnv(self.practices), training)
        self.curves = np.zeros((0, len(curves.COLUMNS)))
        if run.checkpoint.exists():
            self.curves = restore_checkpoint(run.checkpoint, self.model, self.league)
        # The steps done are part of the seed, so a resumed run deals new games.
        rng.bit_generator.state = np.random.PCG64([training.seed, self.done]).state
        self.model.set_random_seed(int(rng.integers(2**32)))
        self.model.learn(0)  # deals

    @property
    def done(self) -> int:
        return int(self.curves[-1, 0]) if len(self.curves) else 0

    def train(self, advance: Callable[[int], None]) -> None:
        """Update until the run's steps are done. `advance` is told of each update's steps."""
        saved = time.monotonic()
        board = self.run.folder / "tensorboard" / f"events.out.tfevents.{time.time_ns()}"
        while self.done < self.training.total_steps:
            before = self.done
            figures = self._update()
            row = [figures.get(name, np.nan) for name in curves.COLUMNS]
            self.curves = np.vstack([self.curves, row])
            curves.add_to_tensorboard(board, figures)
            if self.training.self_play and self._snapshots(self.done) > self._snapshots(before):
                self._take_snapshot()
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                self._save()
                saved = time.monotonic()
            advance(min(self.done, self.training.total_steps) - before)
        self._save()
        fair_share = float(np.mean([1 / table.num_players for table in self.run.tables]))
        curves.write_picture(self.run.folder / "curves.png", self.curves, fair_share)
        write_policy(self.run.policy, self._export())
        self.run.policy_steps = self.done
        self.run.save()

    def _update(self) -> dict[str, float]:
        """One rollout and the learning from it. Returns its row of the curves."""
        model, training, began = self.model, self.training, time.monotonic()
        imitation_steps = training.imitate_steps if training.imitate else 0
        imitating = self.done < imitation_steps
        for practice in self.practices:
            practice.totals, practice.advice = Counter(), []
            practice.teacher = practice.teacher if imitating else None
        callback = ConvertCallback(None)
        callback.init_callback(model)
        model.collect_rollouts(model.env, callback, model.rollout_buffer, training.n_steps)

        if imitating:
            rate = training.learning_rate * (1 - self.done / imitation_steps)
            advice = np.hstack([practice.advice for practice in self.practices])
            figures = {"imitation_loss": imitate(model, advice, rate)}
        else:
            rate = training.learning_rate * (training.total_steps - self.done) / training.steps
            model.lr_schedule = lambda _: rate
            model.train()
            logged = model.logger.name_to_value
            figures = {name: logged[f"train/{name}"] for name in ("value_loss", "approx_kl")}
            figures["entropy"] = -logged["train/entropy_loss"]

        totals: Counter[str] = Counter()
        for practice in self.practices:
            totals.update(practice.totals)
        steps = training.n_steps * training.num_tables
        figures |= {"steps": self.done + steps, "learning_rate": rate, "games": totals["games"]}
        figures["seconds"] = self.curves[-1:, 1].sum() + time.monotonic() - began
        figures["reward"] = 1000 * totals["reward"] / steps
        if totals["piles"]:
            figures["pile_share"] = totals["own_piles"] / totals["piles"]
        if totals["games"]:
            figures["win_rate"] = totals["wins"] / totals["games"]
        if training.self_play:
            figures["rating"] = self.league.rating
        return figures

    def _snapshots(self, done: int) -> int:
        """How many are due after `done` steps."""
        return done * self.training.snapshots // self.training.total_steps

    def _take_snapshot(self) -> None:
        path = self.run.league / f"snapshot-{self.done:013}.safetensors"
        if not path.exists():  # one taken after the last checkpoint is in the league already
            write_policy(path, snapshot := self._export())
            self._enter_league(snapshot, path.stem)

    def _enter_league(self, snapshot: Any, name: str) -> None:
        snapshot.name = name
        self.league.add_snapshot(snapshot)

    def _export(self) -> Network:
        recipe = {k: v for k, v in vars(self.training).items() if k not in ("device", "eval_games")}
        return export(self.model, hidden_fields=self.training.hide, training=recipe)

    def _save(self) -> None:
        write_checkpoint(self.run.checkpoint, self.model, self.league, self.curves)
        curves.write_csv(self.run.folder / "curves.csv", self.curves)
