"""What self-play found: writes docs/images/behaviour.png, and prints the figures behind it.

python recipes/behaviour.py
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ers_agents import load_agent
from ers_env import SLAP, Options, Policy, Public
from ers_env.files import whole_file
from ers_env.layout import Seen
from ers_training.judge.matches import Fixture, play

COLOURS = {"counter": "#8a929c", "net-memory-v1": "#1f63a8", "net-memory-v2": "#d9730d"}
RIVAL, GAMES = "net-memory-v2", 400
PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "behaviour.png"
WAITED = -1
EARLY_MS = 100  # a hand sent by then lands before almost any flip, and so burns a card
AGES, PILES, PLACES = np.arange(0, 800, 100), np.arange(1, 13), np.arange(1, 5)
GAP = np.dtype(
    [
        ("chance", float),
        ("known", bool),
        ("pile", int),
        ("last_chance", bool),
        ("letter_at", int),
        ("slapped_at", int),
    ]
)


class Watched(Policy):
    """Plays as `agent` does, and notes each gap that begins with nothing to slap and a flip to
    come, while its hand is free and it has cards to lose."""

    def __init__(self, agent: str) -> None:
        self.agent, self.gaps = load_agent(agent), []

    def start(self, public: Public) -> None:
        super().start(public)
        self.agent.start(public)
        self.gap, self.is_open = np.zeros(public.num_ids, GAP), np.zeros(public.num_ids, bool)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        self.agent.new_game(ids, seeds, decks)
        self.is_open[ids] = False

    def act(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        seen, actions = self.layout.read(observations), self.agent.act(observations, ids)
        begins = seen["age"] == 0
        self._begin(seen.rows(begins), ids[begins])
        first_slap = (actions == SLAP) & (self.gap["slapped_at"][ids] == WAITED)
        self.gap["slapped_at"][ids[first_slap]] = seen["age"][first_slap]
        return actions

    def _begin(self, seen: Seen, ids: np.ndarray) -> None:
        self.gaps.append(self.gap[ids[self.is_open[ids]]])
        busy = seen["slappable"] | seen["collect_next"] | (seen["flight"] > 0)
        self.is_open[ids] = ~busy & (seen["card_counts"][:, 0] > 0)
        letters = seen["own_letters"] > 0
        for name, values in {
            "chance": seen["next_chance"],
            "known": seen["next_known"],
            "pile": seen["pile_count"] + seen["burnt_count"],
            "last_chance": seen["flip_owner"][:, 0] & (seen["chances_left"] == 1),
            "letter_at": (1 + letters.argmax(axis=1)) * letters.any(axis=1),
            "slapped_at": WAITED,
        }.items():
            self.gap[name][ids] = values


def lines(agent: str, games: int = GAMES) -> list[list[float]]:
    """The points of its line in each panel."""
    watched = Watched(agent)
    play([Fixture([watched, *[RIVAL] * 3])], Options(max_cycles=10_000), games, seed=1)
    gaps = np.concatenate(watched.gaps)
    gaps["pile"] = gaps["pile"].clip(max=PILES[-1])
    sure = gaps[gaps["chance"] == 1]
    sent = sure[sure["slapped_at"] != WAITED]
    unseen = gaps[~gaps["known"] & (gaps["chance"] > 0)]
    cornered = gaps[gaps["last_chance"] & (gaps["chance"] < 1)]
    gambles = unseen["slapped_at"] > EARLY_MS
    burns = (cornered["slapped_at"] != WAITED) & (cornered["slapped_at"] <= EARLY_MS)
    return [
        [np.mean(sure["slapped_at"] == age) for age in AGES],
        [sent["slapped_at"][sent["pile"] == pile].mean() for pile in PILES],
        [gambles[unseen["pile"] == pile].mean() for pile in PILES],
        [burns[cornered["letter_at"] == place].mean() for place in (*PLACES, 0)],
    ]


def main() -> None:
    figure = Figure(figsize=(10, 7), layout="constrained")
    panels = timing, haste, daring, digging = figure.subplots(2, 2).ravel()
    places = [*map(str, PLACES), "none"]
    for agent, colour in COLOURS.items():
        points = zip((AGES, PILES, PILES, places), lines(agent), strict=True)
        for axes, (across, line) in zip(panels, points, strict=True):
            axes.plot(across, line, marker="o", markersize=4, color=colour, label=agent)
            print(agent, *(f"{x}: {y:.2f}" for x, y in zip(across, line, strict=True)), sep="  ")
    timing.set(title="When it slaps ahead of a known pattern", xlabel="ms since the last move")
    haste.set(title="The same, by the size of the pile", ylabel="mean ms since the last move")
    daring.set(title="Whether it slaps ahead of an unseen card")
    digging.set(
        title="Whether it burns a card on its last chance",
        xlabel="place in its hand of the first letter card that it knows",
    )
    for axes in (haste, daring):
        axes.set(xlabel="cards in the pile", xticks=[1, 4, 8, 12], xticklabels=[1, 4, 8, "12+"])
    for axes in (timing, daring, digging):
        axes.set(ylabel="share of such moments", ylim=(-0.02, 1.02))
    timing.legend(frameon=False, loc="upper left")
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    with whole_file(PICTURE) as draft:
        figure.savefig(draft, dpi=100)


if __name__ == "__main__":
    main()
