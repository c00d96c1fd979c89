"""Search for simple rules on the card-counting tasks, without memory and with perfect recall.

A rule slaps on sight. It also slaps blind when a weighted sum of a few features is positive, at a
moment given by a second sum. When a third is positive it slaps at once, to burn a card on purpose.
Each game tries its own random change to the weights, and the weights move towards the changes that
won. The result goes to rules.json, beside this file.

    python recipes/tasks/rules.py CardCount10-v0 CardCount16-v0
"""

import argparse
import json
from pathlib import Path

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from ers_env import TASKS, Policy
from ers_env.cards import JACK, JOKER
from ers_env.files import write_whole
from ers_env.layout import Seen

WEIGHTS = Path(__file__).with_name("rules.json")
LEVELS = "pattern", "memory"
TABLES, NOISE, RATE = 2048, 0.35, 0.004


def visible_odds(seen: Seen, suits: int, deck: int) -> np.ndarray:
    """The chance of a pattern, if the next card were any that is not in view."""
    cards, pile = seen["top_cards"].astype(np.float32), seen["pile_count"]
    in_view = np.einsum("ndr->nr", cards) + seen["first_card"] * (pile > 4)[:, None]
    wanted = np.einsum("nr,nr->n", np.maximum(cards[:, 0], cards[:, 1]), suits - in_view)
    return wanted / np.maximum(1, deck - np.minimum(pile, 5))


def features(seen: Seen, suits: int, deck: int) -> np.ndarray:
    """A row for each feature, with values of about 1."""
    own, other = seen["card_counts"][:, :2].T
    pile, flips = seen["pile_count"], seen["flip_owner"][:, 0]
    recalls = "next_chance" in list(seen)
    odds = seen["next_chance"] if recalls else visible_odds(seen, suits, deck)
    stake = (pile + seen["burnt_count"]) / 4
    rows = [np.ones_like(odds), 4 * odds, 4 * odds * stake, stake, odds == 0, odds == 1]
    rows += [pile == 1, pile == 2, flips, 2 * own / deck, own > other, own == 0, own == 1]
    rows += [other == 0, other == 1, other <= 3, (other == 0) * own / 8]
    if deck > 4 * JACK:
        letters = seen["top_cards"][:, :, JACK:JOKER].sum(axis=(1, 2))
        rows += [*seen["challenger"][:, :2].T, seen["chances_left"] == 1, letters]
        if recalls:
            rows += [seen["own_letters"][:, 0] > 0, odds * seen["pile_letters"].sum(axis=1)]
    return np.array(rows, np.float32)


def plans(seen: Seen, described: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`weights` has the shape (rows, 3, features)."""
    worth, delay, burn = np.einsum("nsf,fn->sn", weights, described)
    tick = np.rint(delay / 2 - seen["age"] / 100).clip(1, 10)
    blind = (worth > 0) & (seen["pile_count"] > 0) & ~seen["collect_next"]
    return np.where(seen["slappable"] | (burn > 0), 1, blind * tick).astype(int)


def search(task: str, level: str, games: int) -> np.ndarray:
    envs = gymnasium.make_vec(task, TABLES, observation=level, copy=False)
    suits, rng = envs.options.suits, np.random.default_rng(0)
    deck = suits * len(envs.options.ranks)
    seen = envs.layout.read(envs.reset(seed=10**9)[0])
    weights = np.zeros((3, len(features(seen, suits, deck))))
    weights[:, :3] = (-2, 1, 0.5), (12, 0, 0), (-1.5, 0, 0)
    noise = rng.normal(size=(TABLES, *weights.shape))
    tried, played, usual = (weights + NOISE * noise).astype(np.float32), 0, 0.5
    while played < games:
        step = envs.step(plans(seen, features(seen, suits, deck), tried))
        seen, over = envs.layout.read(step[0]), np.flatnonzero(step[2] | step[3])
        surprise, left = (step[4]["winner"][over] == 0) - usual, 1 - played / games
        weights += RATE * left * np.einsum("n,nsf->sf", surprise, noise[over])
        usual += surprise.sum() / (4 * TABLES)
        noise[over] = rng.normal(size=(len(over), *weights.shape))
        tried[over] = weights + NOISE * (0.5 + left / 2) * noise[over]
        played += len(over)
    return weights


class WithoutMemory(Policy):
    """The rule that was found for the table's deck."""

    observation = "pattern"

    def __init__(self) -> None:
        self.found = json.loads(WEIGHTS.read_text())

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        seen, suits = self.layout.read(observations), self.options.suits
        deck = suits * len(self.options.ranks)
        weights = np.array(self.found[f"CardCount{deck}-v0"][self.observation], np.float32)
        every_row = np.broadcast_to(weights, (len(ids), *weights.shape))
        return plans(seen, features(seen, suits, deck), every_row)


class PerfectRecall(WithoutMemory):
    observation = "memory"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", choices=TASKS)
    parser.add_argument("--games", type=int, default=150_000, help="for each task and level")
    parser.add_argument("--levels", nargs="+", choices=LEVELS, default=LEVELS)
    args = parser.parse_args()
    found = json.loads(WEIGHTS.read_text()) if WEIGHTS.exists() else {}
    for task in args.tasks:
        for level in args.levels:
            found.setdefault(task, {})[level] = search(task, level, args.games).round(2).tolist()
            write_whole(WEIGHTS, json.dumps(found) + "\n")


if __name__ == "__main__":
    main()
