"""The benchmark's held-out rivals, whose rules are in `ers_env.kernel.held_out`.

No training should meet them.
"""

from dataclasses import dataclass

from ers_agents.heuristics import Baseline
from ers_env.kernel import rivals

HELD_OUT = ("shark", "hothead", "miser")


@dataclass
class Shark(Baseline):
    """Beats other counters to a known pattern, plays the odds on an unknown card, and burns its
    way to a known letter card."""

    rule = rivals.SHARK
    observation = "memory"


@dataclass
class Hothead(Baseline):
    """Slaps on sight. When a rival beats it to a pile it loses its temper, and slaps blind after
    each letter card of the next pile."""

    rule = rivals.HOTHEAD


@dataclass
class Miser(Baseline):
    """Hates to burn a card. It slaps a pile only as the card falls, and slaps ahead only of a
    known pattern on a pile of ten cards or more, late enough to be safe."""

    rule = rivals.MISER
    observation = "memory"
