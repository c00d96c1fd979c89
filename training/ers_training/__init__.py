"""Evaluation, training, the benchmark and the `ers` command."""

from ers_training.explain.explanation import why
from ers_training.judge.evaluation import evaluate
from ers_training.training import train

__all__ = ["evaluate", "train", "why"]
