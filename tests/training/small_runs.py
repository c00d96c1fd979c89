"""Runs that take a moment, and ways to read what they leave."""

import numpy as np

from ers_training.learn.trainer import Trainer
from ers_training.runs.folder import open_run
from ers_training.settings import split_settings
from tables import ROOT, TEN, rows

EXAMPLE_CORES = ROOT / "examples" / "cores.py"
_TINY = {"num_tables": 8, "n_steps": 16, "batch_size": 64, "eval_games": 0}
ON_TICKS = _TINY | {"decide": "tick"}
ON_A_TASK = _TINY | {"task": TEN, "layers": [12, 10], "steps": 256}
LEAKY = """\
import torch


class Leaky(torch.nn.Module):
    def __init__(self, inputs, units=8):
        super().__init__()
        self.write, self.units = torch.nn.Linear(inputs, units), units

    def initial_state(self, rows):
        return torch.zeros(rows, self.units)

    def forward(self, x, starts, state):
        outputs = []
        for new, start in zip(self.write(x).tanh(), starts):
            state = 0.9 * state * ~start[:, None] + 0.1 * new
            outputs.append(state)
        return torch.stack(outputs), state
"""


def flags(**settings):
    """The words of `ers train` for a tiny run, by default on ticks."""
    pairs = (ON_TICKS | settings).items()
    return [word for key, value in pairs for word in (f"--{key}", *np.atleast_1d(value))]


def _open(folder, settings, resume):
    with open_run(folder, split_settings(settings), resume) as run:
        return Trainer(run)


def trainer(folder, **settings):
    """That of a tiny run, by default on ticks."""
    return _open(folder, ON_TICKS | settings, resume=False)


def task_trainer(folder, resume=False, **settings):
    """That of a tiny run on the smallest task."""
    return _open(folder, ON_A_TASK | settings, resume)


def resumed(folder, **settings):
    """The trainer of a stored run, given these settings and no others."""
    return _open(folder, settings, resume=True)


def trained(trainer):
    trainer.train(lambda steps: None)
    return trainer


def run_here(work, jobs, workers):
    """In place of a sweep's `run_locally`, which starts a process for each trial."""
    return ((job, work(job)) for job in jobs)


def column(path, name):
    return [row[name] for row in rows(path)]
