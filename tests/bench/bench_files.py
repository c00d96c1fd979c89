"""Agents to enter in a benchmark."""

import numpy as np

from ers_agents.network import Network
from ers_agents.policy_file import write_policy
from ers_env.layout import LEVELS

SLAPS = "def policy(seen):\n    return seen['slappable']\n"


def write_idle_network(path, bias=1, **about):
    """One that never slaps. Another `bias` changes its bytes, and not its play."""
    tensors = {
        "dense.0.weight": np.zeros((LEVELS["raw"].width, 2), np.float32),
        "dense.0.bias": np.array([bias, 0], np.float32),
    }
    write_policy(path, Network(tensors, "raw", **about))
