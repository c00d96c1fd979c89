"""Seeds derived from seeds."""

import hashlib
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ers_env.kernel.entry import branch_seeds

# Each use of a seed has its own number, so that their draws differ. The kernel's streams use 1.
TABLES, GAMES, DEALS, RIVALS, HANDS = range(2, 7)


def branch(roots: ArrayLike, numbers: ArrayLike, kind: int) -> np.ndarray:
    """Derive seed number `numbers` from `roots`, for one `kind` of use. Number 0 is the root."""
    numbers = np.array(numbers, np.int64)
    seeds = np.empty_like(numbers)
    branch_seeds(np.full_like(numbers, roots), numbers, kind, seeds)
    return seeds


def uniforms(game_seeds: np.ndarray, count: int, kind: int) -> np.ndarray:
    """For each game, `count` draws from [0, 1) that leave the game's own luck as it is."""
    numbers = np.tile(np.arange(1, count + 1), len(game_seeds))
    return branch(game_seeds.repeat(count), numbers, kind).reshape(-1, count) / 2**48


def fresh_seeds(count: int) -> np.ndarray:
    return np.random.default_rng().integers(2**48, size=count)


def fresh_seed() -> int:
    return fresh_seeds(1).item()


@lru_cache(maxsize=1024)  # a search deals one seed on many tables
def policy_seed(game_seed: int, seat: int) -> int:
    """A seat's own seed. The hash is one-way, so a policy cannot work back to the deal."""
    digest = hashlib.blake2b(f"{game_seed}/{seat}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 1
