"""Golden playthroughs. They freeze `v0` and the heuristics: a failure here is a broken promise."""

import hashlib
import json

import numpy as np
import pytest

from ers_env import BatchEnv, Options
from ers_training.judge.matches import Fixture, play
from tables import SAMPLES, UNUSUAL

HEURISTICS = "never random reflex sloppy risk risk:after_letter=1 gambler counter"
HEURISTICS += " shark hothead miser"
GOLDEN = json.loads((SAMPLES / "golden.json").read_text())


def playthrough(options):
    """A digest of all that a seed and its actions give."""
    env, digest = BatchEnv(2, **options), hashlib.sha256()
    digest.update(env.reset(seed=2026).tobytes())
    turns = np.arange(2 * env.num_players).reshape(2, -1)
    for tick in range(1500):
        actions = np.where((tick + 7 * turns) % 41 == 0, 1, 2 * ((tick + turns) % 5 == 0))
        for array in (*env.step(actions)[:4], env.state()):
            digest.update(array.tobytes())
    return digest.hexdigest()


def games_of(name):
    rows = []
    for flip in ("auto", "manual"):
        table = Options(num_players=3, flip=flip, max_cycles=1200)
        (played,) = play([Fixture([name, "reflex", "counter"])], table, 6, seed=2026)
        rows += played.games[["winner", "flips", "slaps", "cards_burnt"]].ravel().tolist()
    return " ".join("/".join(map(str, row)) for row in rows)


@pytest.mark.parametrize("table", range(len(UNUSUAL)))
def test_v0_plays_as_it_did(table):
    assert playthrough(UNUSUAL[table]) == GOLDEN["tables"][table]


@pytest.mark.parametrize("name", HEURISTICS.split())
def test_a_heuristic_plays_as_it_did(name):
    assert games_of(name) == GOLDEN["heuristics"][name]
