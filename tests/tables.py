"""Ways to set up and play tables, and the files that the tests read."""

import csv
import pickle
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from ers_env import BatchEnv
from ers_env.cards import SEEN
from ers_env.layout import FLAGGED_PATTERNS, PATTERNS, PENALTIES

SAMPLES = Path(__file__).parent / "samples"
ROOT = Path(__file__).parents[1]
TEN = "CardCount10-v0"
UNUSUAL = [
    {},
    {"num_players": 2, "slap_in": False, "observation": "raw", "reward": "win", "max_cycles": 40},
    {"num_players": 8, "flip": "manual", "patterns": FLAGGED_PATTERNS, "jokers": 2, "tick_ms": 300},
    {
        "num_players": 3,
        "burn": 54,
        "cardless_false_slap": "eliminate",
        "latency_ms": [0, 9, "quick"],
    },
]
DECKS = [{}, {}, {"ranks": "2 3 J A", "suits": 2}, {"ranks": "3 4 5 6 7 8 Q K", "suits": 1}]


class Game:
    """One table with given hands. By default a card turns at every tick and hands land at once."""

    def __init__(self, *hands, **options):
        options = {"flip_ms": 100, "latency_ms": 0} | options
        self.env = BatchEnv(1, num_players=len(hands), autoreset=False, **options)
        self.views = self.env.reset(0, {"hands": list(hands), "first": 0})[0]

    def run(self, ticks=1, slap=(), flip=(), latency_ms=None):
        """The chosen seats act in the first of these ticks."""
        actions = np.zeros((1, self.env.num_players), int)
        actions[0, list(slap)], actions[0, list(flip)] = 1, 2
        for _ in range(ticks):
            views, rewards, *_ = self.env.step(actions, latency_ms and [latency_ms])
            self.views, self.rewards, actions = views[0], rewards[0], actions * 0
        return self

    def __getitem__(self, key):
        return self.env.snapshot()[key]

    def sees(self, field, seat=0):
        return self.env.layout.read(self.views[seat])[field].tolist()

    def events(self):
        return [(event["kind"], event["seat"]) for event in self["events"]]


def random_actions(rng, shape, slap=0.1):
    return rng.choice(3, shape, p=[0.8 - slap, slap, 0.2])


def rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def twin_of(env):
    """A copy, in half the time of `deepcopy`."""
    return pickle.loads(pickle.dumps(env))


def scramble_hidden(env, rng):
    """Change all that no seat may know: unseen cards, the gap, and when hands will land."""
    for table in env._tables.records:
        places = [(table["burnt"], place) for place in range(table["burnt_count"])]
        for seat in table["seats"]:
            places += [(seat["cards"], (seat["top"] + n) % 64) for n in range(seat["count"])]
            seat["due_ms"] += rng.integers(1, 999)
        places = [(array, place) for array, place in places if not array[place] & SEEN]
        shuffled = rng.permutation([array[place] for array, place in places])
        for (array, place), card in zip(places, shuffled, strict=True):
            array[place] = card
        table["gap"] += 1


@st.composite
def table_options(draw):
    seats, tick = draw(st.integers(2, 8)), draw(st.sampled_from([1, 50, 100, 1000]))
    shortest = draw(st.integers(1, 3))
    latency = st.sampled_from([0, tick, 2 * tick + 1, f"{tick}/{tick}/{tick}", f"q:0/1/{5 * tick}"])
    return {
        "num_players": seats,
        **draw(st.sampled_from(DECKS)),
        "patterns": draw(st.sets(st.sampled_from([*PATTERNS, "3", "x-3-y", "x-y-z-w"]))),
        "chances": draw(st.dictionaries(st.sampled_from("JQKA"), st.integers(1, 9))),
        "jokers": draw(st.integers(0, 2)),
        "burn": draw(st.sampled_from([0, 1, 1, 2, 54])),
        "short_challenge": draw(st.sampled_from(["pass_on", "forfeit"])),
        "cardless_false_slap": draw(st.sampled_from(PENALTIES)),
        "slap_in": draw(st.booleans()),
        "tick_ms": tick,
        "flip_ms": (shortest * tick, (shortest + draw(st.integers(0, 2))) * tick),
        "flip": draw(st.sampled_from(["auto", "manual"])),
        "latency_ms": draw(st.lists(latency, min_size=seats, max_size=seats)),
        "max_cycles": draw(st.sampled_from([1, 90, 10_000])),
        "reward": draw(st.sampled_from(["cards", "win"])),
    }
