"""Small policy files with random weights, which slap often."""

from functools import partial

import numpy as np

from ers_agents.policy_file import KINDS as CLASSES
from ers_agents.policy_file import write_policy
from ers_env.layout import LEVELS

RAW, PATTERN, MEMORY, LOOKAHEAD, KNOWN = (layout.width for layout in LEVELS.values())
# Each kind that `ers train` writes: its level, when it decides, and its layers' shapes.
KINDS = {
    "tick": ("pattern", "tick", {"dense.0": (PATTERN, 16), "dense.1": (16, 3)}),
    "tick-lstm": ("raw", "tick", {"lstm": (RAW + 8, 32), "dense.0": (8, 8), "dense.1": (8, 2)}),
    "event": ("memory", "event", {"dense.0": (MEMORY, 16), "dense.1": (16, 11)}),
    "event-flips": ("memory", "event", {"dense.0": (MEMORY, 16), "dense.1": (16, 22)}),
    "event-lookahead": ("lookahead", "event", {"dense.0": (LOOKAHEAD, 16), "dense.1": (16, 11)}),
    "tick-known": ("known", "tick", {"dense.0": (KNOWN, 16), "dense.1": (16, 2)}),
    "event-stack": ("pattern", "event", {"dense.0": (3 * PATTERN, 16), "dense.1": (16, 11)}),
    "event-lstm": (
        *("pattern", "event"),
        {
            "embed": (PATTERN, 12),
            "lstm": (12 + 8, 32),
            "dense.0": (12 + 8, 16),
            "dense.1": (16, 11),
        },
    ),
    "event-none": (
        *("pattern", "event"),
        {"embed": (PATTERN, 12), "dense.0": (12, 16), "dense.1": (16, 11)},
    ),
    "event-attention": (
        *("pattern", "event"),
        {
            "embed": (PATTERN, 12),
            "lstm": (12 + 8, 32),
            "attention": (12 + 8, 2 * 3 * 4),
            "dense.0": (12 + 8 + 2 * 4, 16),
            "dense.1": (16, 11),
        },
    ),
}


def write_random_network(path, kind, activation, sample):
    (level, decide, layers), rng, tensors = KINDS[kind], np.random.default_rng(1), {}
    for name, shape in layers.items():
        tensors[f"{name}.weight"] = rng.normal(0, 0.4, shape).astype(np.float32)
        tensors[f"{name}.bias"] = rng.normal(0, 0.1, shape[1]).astype(np.float32)
    if "attention" in layers:
        tensors["attention.sizes"] = np.float32([2, 5])
    if decide == "tick":
        tensors["bounds"] = np.outer([0.01, 0.9], np.ones(LEVELS[level].width)).astype(np.float32)
    make = CLASSES["stacking" if kind == "event-stack" else "plain"]
    if "embed" in layers:
        make = partial(CLASSES["recurrent"], core="lstm" if "lstm" in layers else "none")
    network = make(tensors, level, activation, sample, decide=decide)
    write_policy(path, network)
    return str(path)
