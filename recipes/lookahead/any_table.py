"""Test a network against `counter` on tables drawn at random from the champion's range.

python recipes/lookahead/any_table.py [AGENT] [--tables 40] [--games 400] [--seed 2027]
"""

import argparse
from typing import Any

import numpy as np

from ers_env.layout import PATTERNS
from ers_training import evaluate
from ers_training.bench.score import scaled

SHAPES = "6-9", "7", "Q-x-K", "x-y-z-x", "x-y-x-y"


def draw_table(rng: np.random.Generator) -> dict[str, Any]:
    tick = int(rng.choice([25, 40, 50, 75, 100, 125, 150, 200]))
    gaps = rng.integers(-(-500 // tick), 2000 // tick + 1, 2) * tick
    jokers, slowness = int(rng.integers(3)), rng.random()
    patterns = [each for each in (*PATTERNS, *SHAPES) if jokers or each != "joker"]
    # From `quick` to a hand with the spread of `human` and a mean of 550 ms.
    hand = np.array([261, 26, 45]) * (1 - slowness) + np.array([484, 54, 66]) * slowness
    return {
        "num_players": int(rng.integers(2, 9)),
        "tick_ms": tick,
        "flip_ms": sorted(gaps.tolist()),
        "burn": int(rng.integers(1, 6)),
        "latency_ms": "/".join(f"{ms:.0f}" for ms in hand),
        "patterns": rng.choice(patterns, rng.integers(1, 7), replace=False).tolist(),
        "jokers": jokers,
        "flip": "manual" if rng.random() < 0.5 else "auto",
        "slap_in": bool(rng.random() < 0.5),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agent", nargs="?", default="net-lookahead-v1")
    for name, default in {"tables": 40, "games": 400, "seed": 2027}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    rng, scores = np.random.default_rng(args.seed), []
    for table in [draw_table(rng) for _ in range(args.tables)]:
        [result] = evaluate(args.agent, "counter", games=args.games, seed=args.seed, **table)[
            "results"
        ]
        scores.append(float(scaled(result["win_rate"], table["num_players"])))
        print(f"{scores[-1]:.3f}", table, flush=True)
    print(f"median {np.median(scores):.3f}, worst {min(scores):.3f}")


if __name__ == "__main__":
    main()
