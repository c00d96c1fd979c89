"""A built-in rule that plans each event step, which is several times faster than tick by tick."""

import numpy as np

from ers_env import Options
from ers_env.engine.player import Player
from ers_env.engine.rulebook import make_rulebook
from ers_env.kernel.chairs import STEP_TICKS
from ers_env.kernel.jit import entry
from ers_env.kernel.observe import pass_a_tick
from ers_env.kernel.rivals import RANDOM, wants_to_slap
from ers_env.kernel.state import WAIT


class PlannedRule:
    """Stands in for the `Player` of a compiled baseline, and plays the same games."""

    decide = "event"

    @staticmethod
    def suits(player: Player, table: Options) -> bool:
        """A rule that draws a number in every tick cannot know how many draws a step will take."""
        return player.is_compiled and player.chair["rule"] != RANDOM and table.flip == "auto"

    def __init__(self, player: Player, table: Options, num_ids: int) -> None:
        self.level, self._first_chair = player.level, player.chair
        self._chairs, self._rulebook = np.full(num_ids, player.chair), make_rulebook(table, "cards")

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, deck: np.ndarray) -> None:
        self._chairs[ids] = self._first_chair
        self._chairs["stream"][ids, 0] = seeds

    def choose(self, observations: np.ndarray, ids: np.ndarray, decide: str) -> np.ndarray:
        plans = np.zeros(len(ids), np.int64)
        _plan(self._chairs, ids, observations, plans, self._rulebook)
        return plans


@entry
def _plan(
    chairs: np.ndarray, ids: np.ndarray, views: np.ndarray, plans: np.ndarray, rulebook: np.ndarray
) -> None:
    """Move each view on, tick by tick, until its rule slaps."""
    for row in range(len(ids)):
        view, rules = views[row], rulebook[0]
        for tick in range(1, STEP_TICKS + 1):
            if wants_to_slap(chairs[ids[row]], view, rules):
                plans[row] = tick
                break
            pass_a_tick(view, WAIT, rules)
