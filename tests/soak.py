"""Random options and actions, with the invariants checked. The tests run a little of it.

The long form: NUMBA_BOUNDSCHECK=1 python tests/soak.py 1e9
"""

import hashlib
import itertools
import sys

import numpy as np

from ers_env import BatchEnv
from ers_env.cards import RANKS
from ers_env.layout import PATTERNS, PENALTIES


def random_table(rng):
    """Options, and the options of a reset."""
    seats, tick = rng.integers(2, 9), rng.choice([1, 20, 100, 1000])
    options = {
        "num_players": seats,
        "patterns": [name for name in PATTERNS if rng.random() < 0.4],
        "chances": {card: rng.integers(1, 10) for card in "JQKA" if rng.random() < 0.8},
        "jokers": rng.integers(3),
        "burn": rng.choice([0, 1, 1, 2, 54]),
        "short_challenge": rng.choice(["pass_on", "forfeit"]),
        "cardless_false_slap": rng.choice(PENALTIES),
        "slap_in": rng.random() < 0.5,
        "tick_ms": tick,
        "flip_ms": np.sort(rng.integers(1, 5, 2)) * tick,
        "flip": rng.choice(["auto", "manual"]),
        "latency_ms": [rng.choice(["0", str(tick), f"{tick}/{tick}/{tick}"]) for _ in range(seats)],
        "max_cycles": rng.choice([100, 10**6]),
        "observation": rng.choice(["raw", "pattern", "memory"]),
        "reward": rng.choice(["cards", "win"]),
    }
    ranks = rng.choice(RANKS, rng.integers(1, 55))
    holders = rng.integers(seats, size=len(ranks))
    hands = [ranks[holders == seat].tolist() for seat in range(seats)]
    return options, {"hands": hands} if rng.random() < 0.3 else None


def steps(seed, tables, ticks):
    """Play one random table, and yield what its steps return, then its state."""
    rng = np.random.default_rng(seed)
    options, setup = random_table(rng)
    env = BatchEnv(tables, **options)
    env.reset(seed, setup)
    slap = rng.choice([0.005, 0.05, 0.5])
    actions = rng.choice(3, (tables + ticks, env.num_players), p=[0.8 - slap, slap, 0.2])
    for tick in range(ticks):
        views, rewards, *endings, _ = env.step(actions[tick : tick + tables])
        if tick % 25 == 0:
            seen, decks = env.layout.read(views[:, 0]), env._tables.records["deck_size"]
            counted = seen["card_counts"].sum(axis=1) + seen["pile_count"] + seen["burnt_count"]
            assert (counted == decks).all(), options
            assert np.abs(rewards.sum(axis=1)).max() < 1e-12, options
            assert views.min() >= 0 and (views <= env.observation_space.high).all(), options
        yield views, rewards, *endings
    yield (env.state(),)


def fingerprint():
    digest = hashlib.sha256()
    for seed in range(24):
        for array in itertools.chain(*steps(seed, tables=1, ticks=250)):
            digest.update(array.tobytes())
    return digest.hexdigest()


if __name__ == "__main__":
    rounds = round(float(sys.argv[1]) / 10**6)
    for seed in range(rounds):
        for _ in steps(seed, tables=1000, ticks=1000):
            pass
    print(f"{rounds * 10**6:,} ticks on {rounds:,} random tables, with no fault")
