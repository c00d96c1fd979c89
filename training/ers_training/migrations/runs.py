"""What run folders of older versions hold."""

from typing import Any

import numpy as np


def migrate_checkpoint(
    arrays: dict[str, np.ndarray], about: dict[str, Any]
) -> dict[str, np.ndarray]:
    """In version 1, the recurrent learner's one core was called `lstm`."""
    if about["version"] < 2:
        return {name.replace("policy/lstm.", "policy/core."): each for name, each in arrays.items()}
    return arrays
