"""Evaluation, training, the benchmark and the `ers` command."""

from ers_training.judge.evaluation import evaluate

__all__ = ["evaluate"]
