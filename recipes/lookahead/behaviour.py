"""What the champion learned: writes docs/images/behaviour.png, and prints the figures behind it.

python recipes/lookahead/behaviour.py
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ers_agents import load_agent
from ers_env import SLAP, Options, Policy, Public
from ers_env.files import whole_file
from ers_env.layout import LEVELS, Seen
from ers_training.judge.matches import Fixture, play

COLOURS = {"net-memory-v2": "#1f63a8", "net-lookahead-v1": "#d9730d"}
RIVAL, GAMES = "net-memory-v2", 200
PICTURE = Path(__file__).resolve().parents[2] / "docs" / "images" / "behaviour.png"
AGES = np.arange(0, 700, 100)
FLIPS = "next", "2nd", "3rd", "later", "not on\nthis pile"
AIMS = "wins the\npile", "denies a\nrival", "moves a\npattern", "pile is its\nown anyway", "other"


class Watched(Policy):
    """Plays as `agent` does, and keeps what it saw whenever it sent a hand at a plain pile."""

    observation = "lookahead"

    def __init__(self, agent: str) -> None:
        self.agent, self.sent = load_agent(agent), []

    def start(self, public: Public) -> None:
        super().start(public)
        self.agent.start(public._replace(layout=LEVELS[self.agent.observation]))

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        self.agent.new_game(ids, seeds, decks)

    def act(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        seen = self.layout.read(observations)
        actions = self.agent.act(observations[:, : self.agent.layout.width], ids)
        can_burn = (seen["card_counts"][:, 0] > 0) & (seen["pile_count"] > 0)
        leaves = (actions == SLAP) & (seen["flight"] == 0)
        self.sent.append(observations[leaves & can_burn & ~seen["slappable"]])
        return actions


def aims(burns: Seen) -> np.ndarray:
    """For each burn, the first of `AIMS` that one of the lines with false slaps would achieve."""
    ends = burns["line_end"]
    without, with_slaps = ends[:, :, :1], ends[:, :, 1:]
    gained = (with_slaps & ~without).any(axis=(1, 2))
    lost = (without & ~with_slaps).any(axis=(1, 2))
    reasons = gained[:, 0], lost[:, 1], gained[:, 2] | lost[:, 2], without[:, 0, 0, 0]
    return np.select(reasons, range(len(reasons)), len(reasons))


def bars(agent: str, games: int = GAMES) -> list[np.ndarray]:
    """The heights of its bars in each panel."""
    watched = Watched(agent)
    [played] = play([Fixture([watched, *[RIVAL] * 3])], Options(), games, seed=1)
    sent = LEVELS["lookahead"].read(np.concatenate(watched.sent))
    ahead = sent["next_chance"] == 1
    # A hand is meant to burn if the next card cannot match, or if it should land before that card.
    burns = sent.rows(~ahead & ((sent["next_chance"] == 0) | (sent["lands_after"][:, 0] < 0.1)))
    own_flip = burns["line_own_flip"][:, 0, 0].astype(int)
    flips = np.where(own_flip == 0, 5, own_flip.clip(max=4)) - 1
    per_100 = 100 / played.games["flips"].sum()
    return [
        np.bincount(flips, minlength=len(FLIPS)) * per_100,
        np.bincount(aims(burns), minlength=len(AIMS)) * per_100,
        (sent["age"][ahead, None] == AGES).mean(axis=0),
    ]


def main() -> None:
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    panels = list(figure.subplot_mosaic("AB;CC").values())
    for side, (agent, colour) in zip((-0.2, 0.2), COLOURS.items(), strict=True):
        for axes, names, heights in zip(panels, (FLIPS, AIMS, AGES), bars(agent), strict=True):
            axes.bar(np.arange(len(names)) + side, heights, 0.4, color=colour, label=agent)
            axes.set_xticks(range(len(names)), names, fontsize=9)
            axes.spines[["top", "right"]].set_visible(False)
            figures = (f"{x}: {y:.2f}" for x, y in zip(names, heights, strict=True))
            print(agent, "; ".join(figures).replace("\n", " "))
    when, why, timing = panels
    when.set(title="When it burns on purpose", xlabel="which of the coming flips is its own")
    why.set(title="What for", xlabel="what burning does to the lines")
    timing.set(title="When it slaps ahead of a known pattern", xlabel="ms since the last flip")
    when.set_ylabel("burns in 100 flips")
    why.set_ylabel("burns in 100 flips")
    timing.set_ylabel("share of those hands")
    timing.legend(frameon=False, loc="upper left")
    with whole_file(PICTURE) as draft:
        figure.savefig(draft, dpi=100)


if __name__ == "__main__":
    main()
