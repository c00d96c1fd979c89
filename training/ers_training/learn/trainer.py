"""The loop of a run, for any algorithm: its tables, league, curves, checkpoints and policy."""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from ers_agents.network import Network
from ers_agents.policy_file import read_policy, write_policy
from ers_training.learn.checkpoint import restore_checkpoint, write_checkpoint
from ers_training.learn.league import League
from ers_training.learn.learner import make_learner
from ers_training.learn.table_group import set_tables
from ers_training.learn.vec_env import TrainingVecEnv
from ers_training.output.terminal import progress_bar
from ers_training.runs import curves, eval_curves
from ers_training.runs.folder import Run

CHECKPOINT_SECONDS = 3
OnUpdate = Callable[[dict[str, float]], object] | None


class Trainer:
    """Trains a run, from its beginning or from its last checkpoint.

    `eval_every` plays `eval_games` against each training opponent. A sweep's trial gives
    `trial_games` instead, and plays the last point of those curves itself.
    """

    def __init__(self, run: Run, trial_games: eval_curves.EvaluationGames | None = None) -> None:
        torch.set_num_threads(1)  # more are slower on networks this small
        threadpool_limits(1, "blas")  # the same holds for opponents' networks, in NumPy
        self.run, self.training = run, run.training
        agents = run.agents
        self.league = League(agents.opponents, self.training.self_play, self.training.weights)
        for path in sorted(run.league.glob("snapshot-*.safetensors")):
            read = agents.core.read_policy if agents.core else read_policy
            self._enter_league(read(path), path.stem)
        self.env = TrainingVecEnv(set_tables(run.tables, self.training, self.league, agents))
        self.learner = make_learner(self.env, self.training, agents.core)
        self.curves = np.zeros((0, len(curves.COLUMNS)))
        count = self.training.eval_games or eval_curves.USUAL_GAMES
        self.games = trial_games or eval_curves.EvaluationGames(self.training.against, count)
        self._is_trial = trial_games is not None
        self.points: list[eval_curves.Point] = []
        if run.checkpoint.exists():
            self.curves = restore_checkpoint(run.checkpoint, self.learner, self.league)
            stored = eval_curves.read_points(run.folder)
            self.points = [point for point in stored if point["steps"] <= self.done]
        # The steps done are part of the seed, so a resumed run deals new games.
        self.env.rng = np.random.default_rng([self.training.seed, self.done])
        self.learner.begin(int(self.env.rng.integers(2**32)))

    @property
    def done(self) -> int:
        return int(self.curves[-1, 0]) if len(self.curves) else 0

    def train(
        self, advance: Callable[[int], None] = lambda steps: None, on_update: OnUpdate = None
    ) -> None:
        """Update until the run's steps are done.

        After each update, `advance` is given its steps, and `on_update` its row of the curves.
        """
        saved = time.monotonic()
        board = self.run.folder / "tensorboard" / f"events.out.tfevents.{time.time_ns()}"
        every = self.training.eval_every
        if every and not self.done:
            self.evaluate()
        while self.done < self.training.total_steps:
            before = self.done
            figures = self._update()
            row = [figures.get(name, np.nan) for name in curves.COLUMNS]
            self.curves = np.vstack([self.curves, row])
            curves.add_to_tensorboard(board, figures)
            if self.training.self_play and self._snapshots(self.done) > self._snapshots(before):
                self._take_snapshot()
            if every and self.done // every > before // every:
                self.evaluate()
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                self.save()
                saved = time.monotonic()
            advance(min(self.done, self.training.total_steps) - before)
            if on_update:
                self._report(on_update)
        if every:
            self.evaluate()
        self.save()
        curves.write_picture(self.run.folder / curves.PICTURE, self.curves, self.run.fair_share)
        self.run.finish(self.export(), self.done)

    def save(self) -> None:
        # The points go before the checkpoint, so that a kill between the two loses none.
        eval_curves.write_points(self.run.folder, self.points)
        write_checkpoint(self.run.checkpoint, self.learner, self.league, self.curves)
        curves.write_csv(self.run.folder / curves.CSV_FILE, self.curves)

    def evaluate(self) -> None:
        """Add the present policy's points to the evaluation curves, if they are not there yet."""
        if self.points and self.points[-1]["steps"] == self.done:
            return
        if self._is_trial and self.done >= self.training.total_steps:
            return
        with _random_states_kept():
            played = self.games.play(self.export(), self.run.tables[0], self.training.reward)
        self.points += played.points(self.done)

    def export(self) -> Network:
        return self.learner.export(
            sample=self.training.sample,
            hidden_fields=self.training.hide,
            training=self.run.recipe(),
        )

    def _update(self) -> dict[str, float]:
        """Play one rollout and learn from it. Return its row of the curves."""
        began = time.monotonic()
        figures = self.learner.update(self.done) | self.env.take_figures()
        figures["steps"] = self.done + self.training.n_steps * self.env.num_envs
        figures["seconds"] = self.curves[-1:, 1].sum() + time.monotonic() - began
        if self.training.self_play:
            figures["rating"] = self.league.rating
        return figures

    def _report(self, on_update: Callable[[dict[str, float]], object]) -> None:
        row = dict(zip(curves.COLUMNS, self.curves[-1].tolist(), strict=True))
        try:
            with _random_states_kept():
                on_update(row | {"steps": self.done})
        except Exception:  # an error is how a caller stops the run, so keep what it has learnt
            self.save()
            raise

    def _snapshots(self, done: int) -> int:
        """How many snapshots are due after `done` steps."""
        return done * self.training.snapshots // self.training.total_steps

    def _take_snapshot(self) -> None:
        path = self.run.league / f"snapshot-{self.done:013}.safetensors"
        if not path.exists():  # one taken after the last checkpoint is in the league already
            write_policy(path, snapshot := self.export())
            self._enter_league(snapshot, path.stem)

    def _enter_league(self, snapshot: Network, name: str) -> None:
        snapshot.name = name
        self.league.add_snapshot(snapshot)


def train_with_a_bar(run: Run, on_update: OnUpdate = None) -> None:
    """Train with a progress bar, and leave the caller's threads and random states as they were."""
    with ExitStack() as restore, threadpool_limits(), _random_states_kept():
        restore.callback(torch.set_num_threads, torch.get_num_threads())
        trainer, total = Trainer(run), run.training.total_steps
        with progress_bar(f"training {run.folder}", total, trainer.done) as advance:
            trainer.train(advance, on_update)


@contextmanager
def _random_states_kept() -> Iterator[None]:
    """Restore the global random generators afterwards. Learners and users' code share them."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
