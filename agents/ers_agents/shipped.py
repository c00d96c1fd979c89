"""The trained networks that come with the package. `recipes/` trains each again."""

from functools import partial
from pathlib import Path

from ers_agents.policy_file import read_policy
from ers_env import Policy


def _shipped(name: str, /) -> Policy:
    network = read_policy(Path(__file__).parent / "weights" / f"{name}.safetensors")
    network.name = name
    return network


net_memory_v1 = partial(_shipped, "net-memory-v1")
net_pattern_v1 = partial(_shipped, "net-pattern-v1")
net_raw_v1 = partial(_shipped, "net-raw-v1")
