"""Find a position in which a false slap wins the pile, and draw it as docs/images/planning.png.

python recipes/planning.py
"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ers_agents import Autopilot
from ers_env import BatchEnv
from ers_env.files import whole_file

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "planning.png"
NAMES = "you", "Ada", "Bo", "Cy"
OWN, RIVAL, PLAIN = "#d9730d", "#1f63a8", "#5b6470"


def find_position() -> np.ndarray:
    """The state of a game of four `counter`s, in which seat 0 should burn a card."""
    env = BatchEnv(256, observation="lookahead", decide="event")
    observations, players = env.reset(seed=0), Autopilot("counter", env)
    while True:
        seen = env.layout.read(observations[:, 0])
        ends, flips = seen["line_end"][:, 0], seen["line_flips"][:, 0]
        turns_the_pile = ends[:, 0, 1] & ends[:, 1, 0] & (flips[:, :2].max(axis=1) <= 4)
        is_due = seen["flip_owner"][:, 0] & (seen["chances_left"] == 2) & (seen["age"] == 0)
        is_typical = (seen["pile_count"] == 5) & (seen["card_counts"][:, :4].min(axis=1) > 4)
        if (found := turns_the_pile & is_due & is_typical & ~seen["slappable"]).any():
            return env.state()[found.argmax()]
        observations = env.step(players.act())[0]


def play(state: np.ndarray, slaps: bool) -> tuple[dict, list[tuple[str, str]], dict]:
    """The first snapshot, each card that is then played with who played it, and the collection."""
    env = BatchEnv(1, latency_ms=0)
    env.reset(0, {"state": state})
    start, cards, actions = env.snapshot(), [], [[int(slaps), 0, 0, 0]]
    while not env.snapshot()["collections"]:
        env.step(actions)
        actions = [[0] * 4]
        for event in env.snapshot()["events"]:
            if event["kind"] == "burnt":
                cards.append((start["hands"][0][0], "you burn"))
            elif event["kind"] == "flipped":
                cards.append((event["rank"], NAMES[event["seat"]]))
    return start, cards, env.snapshot()["last_collection"]


def draw_row(axes: Axes, height: float, title: str, cards: list[tuple[str, str]]) -> None:
    axes.text(-0.8, height, title, ha="right", va="center", fontsize=12)
    for place, (rank, owner) in enumerate(cards):
        colour = OWN if owner.startswith("you") else RIVAL if owner else PLAIN
        edge = {"boxstyle": "round,pad=0.45", "fc": "white", "ec": colour, "lw": 1.8}
        edge["ls"] = "--" if owner == "you burn" else "-"
        text = f"{rank:^2}" if len(rank) > 1 else f" {rank} "
        axes.text(place, height, text, ha="center", va="center", fontsize=16, bbox=edge)
        axes.text(place, height - 0.45, owner, ha="center", va="center", color=colour)


def main() -> None:
    state, figure = find_position(), Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(-3.1, 7), ylim=(-0.7, 3.6))
    axes.axis("off")
    for height, title, slaps in (1.05, "If you wait", False), (0, "If you slap now", True):
        start, cards, taken = play(state, slaps)
        draw_row(axes, height, title, cards)
        who, colour = (
            (f"{NAMES[taken['seat']]} takes", RIVAL) if taken["seat"] else ("You take", OWN)
        )
        outcome = f"{who} {taken['cards']} cards"
        axes.text(len(cards) - 0.3, height, outcome, va="center", color=colour, fontsize=13)
    draw_row(axes, 3.15, "The pile", [(rank, "") for rank in start["pile"]])
    draw_row(axes, 2.25, "Your next cards", [(rank, "") for rank in start["hands"][0][:4]])
    axes.axhline(1.65, color="#d5d9de")
    with whole_file(PICTURE) as draft:
        figure.savefig(draft, dpi=100)


if __name__ == "__main__":
    main()
