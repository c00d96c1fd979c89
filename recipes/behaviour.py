"""What agents do, read from event logs: writes docs/images/behaviour.png and prints a table."""

import csv
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure

from ers_training import evaluate

AGENTS = "gambler", "counter", "net-raw-v1", "net-pattern-v1", "net-memory-v1"
PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "behaviour.png"
GAMES, EARLY_MS = 200, 200  # a hand sent by then lands before almost any flip
PILES = np.arange(1, 17)


def read_log(agent: str) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The pile after each flip, and the agent's blind hands, against three reflex seats."""
    with TemporaryDirectory() as folder:
        evaluate(agent, games=GAMES, seed=1, events=(log := Path(folder, "events.csv")))
        with log.open(encoding="utf-8") as file:
            piles, hands = [], []
            for row in csv.DictReader(file):
                if row["event"] == "flip":
                    piles.append(int(row["pile"]))
                elif row["seat"] == row["agent_seat"] and row["blind"] == "1":
                    hands.append(
                        (row["pile"], row["age_ms"], row["time_ms"], row["outcome"] == "won")
                    )
    columns = np.array([[int(value) for value in hand] for hand in hands]).T
    return np.array(piles), dict(zip(("pile", "age", "time", "won"), columns, strict=True))


def main() -> None:
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    timing, daring, recall = figure.subplots(1, 3)
    print("agent | blind hands per 100 flips | sent early | of the rest, won")
    for agent in AGENTS:
        piles, hands = read_log(agent)
        early = hands["age"] <= EARLY_MS
        ages = np.bincount(hands["age"] // 100, minlength=9)
        timing.plot(np.arange(len(ages)) * 100, ages / ages.sum(), marker=".", label=agent)
        sent = [(hands["pile"][~early] == size).sum() / (piles == size).sum() for size in PILES]
        daring.plot(PILES, sent, marker=".")
        half_minutes = hands["time"][~early] // 30_000
        times = np.unique(half_minutes[half_minutes < 8])
        won = [hands["won"][~early][half_minutes == time].mean() for time in times]
        recall.plot(times * 30 + 15, won, marker=".")
        figures = 100 * len(early) / len(piles), early.mean(), hands["won"][~early].mean()
        print("{} | {:.1f} | {:.2f} | {:.2f}".format(agent, *figures))
    timing.set(title="When blind hands leave", xlabel="ms into the gap", ylabel="share")
    daring.set(title="Slaps ahead of a flip", xlabel="cards in the pile", ylabel="for each flip")
    recall.set(title="How often they win", xlabel="seconds into the game", ylim=(0, 1))
    timing.legend(frameon=False)
    for axes in (timing, daring, recall):
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PICTURE, dpi=100)


if __name__ == "__main__":
    main()
