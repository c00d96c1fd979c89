"""What a `Trainer` asks of an algorithm. A new one is a file, and its name in `LEARNERS`."""

from importlib import import_module
from typing import Any, Protocol

import numpy as np

from ers_agents.network import Network
from ers_training.cores.own import OwnCore
from ers_training.learn.vec_env import TrainingVecEnv
from ers_training.settings import Training

LEARNERS = {  # by the kind of step, and whether the network is recurrent
    ("tick", False): "tick_ppo:TickPPO",
    ("tick", True): "tick_ppo:TickPPO",
    ("event", False): "event_ppo:EventPPO",
    ("event", True): "recurrent_ppo:RecurrentPPO",
}


class Learner(Protocol):
    def __init__(self, env: TrainingVecEnv, training: Training) -> None: ...

    def begin(self, seed: int) -> None:
        """Seed the learner and `env`, and deal. This is called after any `restore`."""

    def update(self, done: int) -> dict[str, float]:
        """Play `n_steps` in every row of `env`, and learn from them. `done` steps came before.

        Returns figures for the curves, under names of `curves.COLUMNS`.
        """

    def state(self) -> dict[str, np.ndarray]:
        """Return all that a checkpoint must hold for training to go on."""

    def restore(self, arrays: dict[str, np.ndarray]) -> None: ...

    def export(self, **about: Any) -> Network:
        """Return the actor as a network that plays without torch. Pass `about` on to `Network`."""


def make_learner(env: TrainingVecEnv, training: Training, own_core: OwnCore | None) -> Learner:
    more = {"own_core": own_core} if own_core else {}
    module, name = LEARNERS[training.decide, training.recurrent].split(":")
    return getattr(import_module(f"{__package__}.{module}"), name)(env, training, **more)
