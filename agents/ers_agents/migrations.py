"""Migrations of older policy files. Those of other formats are in `ers_training.migrations`."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def migrate_policy(about: dict[str, Any], tensors: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """Today's metadata for a policy file of any version."""
    if about["version"] < 2:
        about = about | {"decide": "tick"}
    if about["version"] < 3:
        about = about | {"kind": _kind(about, tensors), "core": "lstm"}
    return about


def _kind(about: dict[str, Any], tensors: Mapping[str, np.ndarray]) -> str:
    if any(name.startswith("memory.") for name in tensors):
        return "counting"
    if about["decide"] == "tick":
        return "plain"
    if "embed.weight" in tensors:
        return "recurrent"
    width = max(stop for _, stop in dict(about["layout"]).values())
    stacks = "lstm.weight" not in tensors and len(tensors["dense.0.weight"]) > width
    return "stacking" if stacks else "plain"
