"""How two policies fare against a rival's measured hand, as their own hand gets slower."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from ers_env import measured_latency
from ers_env.files import whole_file
from ers_training import evaluate

# Any distribution will do, or a person's own times: measured_latency(np.loadtxt("times.txt")).
RIVAL = stats.lognorm(0.3, loc=150, scale=250)
SLOWER_BY_MS = np.arange(-100, 701, 100)


def main(games: int, out: Path) -> None:
    duel = {"num_players": 2, "latency_ms": measured_latency(RIVAL), "games": games}
    times = RIVAL.rvs(2000, random_state=0)
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for policy in "reflex", "counter":
        results = []
        for ms in SLOWER_BY_MS:
            own = measured_latency(times + ms)
            results += evaluate(policy, "reflex", agent_latency_ms=own, **duel)["results"]
        axes.plot(SLOWER_BY_MS, [each["win_rate"] for each in results], "o-", label=policy)
        axes.fill_between(
            SLOWER_BY_MS, *np.transpose([r["win_rate_ci"] for r in results]), alpha=0.2
        )
    axes.set(xlabel="how much slower its hand is than the rival's, in ms", ylabel="duels won")
    axes.set_title("Against a reflex player with a log-normal hand")
    axes.legend()
    with whole_file(out) as draft:
        figure.savefig(draft, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--out", type=Path, default="slower-hand.png")
    main(**vars(parser.parse_args()))
