"""A game in motion, inside a notebook or another page."""

import html
from collections import deque

from ers_env import Options
from ers_env.policy import PolicyLike, name_of
from ers_env.replay import Replay
from ers_training.human.live_game import LiveGame
from ers_training.web.page import game_page

TICKS = 1800  # three minutes


class Player:
    """A replay, which a notebook shows as the page's table, with controls to pause and step."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay

    def __repr__(self) -> str:
        return "A replay. If no table shows here, run this cell again."

    def _repr_html_(self) -> str:
        page, style = game_page(replay=self.replay), "width: 100%; height: 620px; border: 0"
        return f'<iframe title="A game" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


def watch(policy: PolicyLike, against: PolicyLike = "reflex", seed: int = 0) -> Player:
    """The opening of a game of `policy` against three rivals. Make it a cell's last line."""
    names = [name_of(policy), *(f"{name_of(against)} {seat}" for seat in (1, 2, 3))]
    game = LiveGame(Replay(Options(max_cycles=TICKS), seed, names), [policy, *[against] * 3])
    deque(game.snapshots(), maxlen=0)
    return Player(game.replay)
