"""Draw the round that opens the rules page: python recipes/one_round.py"""

from pathlib import Path

from matplotlib.figure import Figure

from ers_env import SLAP, ers_v0
from ers_env.files import whole_file

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "one-round.png"
HANDS = ["Q 3 9 K 2 6 4 J", "8 8 A 5 10 7 4 9"]
SLAPS = {25: "player_1", 26: "player_0"}  # by tick
SCENES = {
    11: "1. Player 0 flips a queen: a challenge",
    19: "2. Player 1 flips an 8, and has one chance left",
    28: "3. Another 8 makes a double. Both hands fly",
    31: "4. Player 1 lands first, and takes the pile",
}


def main() -> None:
    env = ers_v0.parallel_env(num_players=2, flip_ms=800, latency_ms=500, render_mode="rgb_array")
    env.reset(seed=0, options={"hands": HANDS})
    figure = Figure(figsize=(10, 7.4), layout="constrained")
    panels = iter(figure.subplots(2, 2).flat)
    for tick in range(1, max(SCENES) + 1):
        env.step({SLAPS[tick]: SLAP} if tick in SLAPS else {})
        frame = env.render()
        if tick in SCENES:
            panel = next(panels)
            panel.imshow(frame)
            panel.set_title(SCENES[tick], fontsize=13)
            panel.set_axis_off()
    with whole_file(PICTURE) as draft:
        figure.savefig(draft, dpi=100)


if __name__ == "__main__":
    main()
