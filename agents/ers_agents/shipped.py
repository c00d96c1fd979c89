"""The trained networks that come with the package. `recipes/` trains each again."""

from functools import partial
from pathlib import Path

from ers_agents.network import Network
from ers_agents.policy_file import read_policy


def shipped(name: str, /) -> Network:
    network = read_policy(Path(__file__).parent / "weights" / f"{name}.safetensors")
    network.name = name
    return network


net_memory_v1 = partial(shipped, "net-memory-v1")
net_pattern_v1 = partial(shipped, "net-pattern-v1")
net_raw_v1 = partial(shipped, "net-raw-v1")
net_memory_v2 = partial(shipped, "net-memory-v2")
net_raw_v2 = partial(shipped, "net-raw-v2")
net_lookahead_v1 = partial(shipped, "net-lookahead-v1")
net_rival_a = partial(shipped, "net-rival-a")
net_rival_b = partial(shipped, "net-rival-b")
net_rival_c = partial(shipped, "net-rival-c")
