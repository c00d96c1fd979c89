"""Evaluation, training, the benchmark and the `ers` command."""

from ers_training.evaluation import evaluate

__all__ = ["evaluate"]
