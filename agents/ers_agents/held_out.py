"""The benchmark's held-out rivals: three rules, in `ers_env.kernel.held_out`, and three networks.

Only `ers exploit` may train against them, and it records that in the policy file.
"""

from dataclasses import dataclass

import numpy as np

from ers_agents.heuristics import Baseline
from ers_agents.network import Network
from ers_agents.shipped import shipped
from ers_env import Policy
from ers_env.kernel import rivals
from ers_env.parsing import items

HELD_OUT = ("shark", "hothead", "miser")
HELD_OUT_NETWORKS = ("net-rival-a", "net-rival-b", "net-rival-c")
MARK = "trained_against_held_out"  # a key of a policy file's `training`: the rivals' names


@dataclass(eq=False)
class Shark(Baseline):
    """Slaps a known pattern earlier than `counter` does, plays the odds on an unknown card, and
    burns cards on purpose to reach a known letter card."""

    rule = rivals.SHARK
    observation = "memory"


@dataclass(eq=False)
class Hothead(Baseline):
    """Slaps on sight. When a rival beats it to a pile it loses its temper, and slaps blind after
    each letter card of the next pile."""

    rule = rivals.HOTHEAD


@dataclass(eq=False)
class Miser(Baseline):
    """Hates to burn a card. It slaps a pile only as the card falls, and slaps ahead only of a
    known pattern on a pile of ten cards or more, late enough to be safe."""

    rule = rivals.MISER
    observation = "memory"


def held_out_name(policy: Policy | None) -> str | None:
    """Which held-out rival `policy` is, under whatever name or path it was loaded."""
    if isinstance(policy, Network):
        first = policy.tensors["dense.0.weight"]
        for name in HELD_OUT_NETWORKS:
            if np.array_equal(first, shipped(name).tensors["dense.0.weight"]):
                return name
    rules = zip(HELD_OUT, (Shark, Hothead, Miser), strict=True)
    return next((name for name, rule in rules if isinstance(policy, rule)), None)


def trained_against_held_out(policy: Policy | None) -> list[str]:
    """The held-out rivals that `policy` met in training, or that a network it came from met."""
    marked = policy.training.get(MARK) if isinstance(policy, Network) else None
    return [str(name) for name in items(marked)] if marked else []
