"""Many races at once, played by the kernel."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import ArrayLike

from ers_env import seeds
from ers_env.actions import parse_actions
from ers_env.cards import JOKER
from ers_env.engine.game_setup import Setup
from ers_env.engine.lone_table import QuickTables
from ers_env.envs.copying import OwnsItsArrays
from ers_env.options import Options
from ers_env.parsing import flag
from ers_env.race.options import RaceOptions
from ers_env.race.ticks import step_races

DEALER, PLAIN_CARD = 2, 0
ONE_JOKER = Setup(np.array([[DEALER, JOKER]]), first=DEALER)


class RaceTables(QuickTables):
    """Tables at which a dealer holds the only card: a joker (a pattern) or a plain card.

    The kernel times the gap and the hands, and breaks ties. The pile and the burnt cards are only
    counted, because the race's seats must never run out of cards.
    """

    def __init__(self, num_tables: int, race: RaceOptions) -> None:
        options = Options(
            num_players=3,
            patterns=("joker",),
            jokers=1,
            cardless_false_slap="free",
            tick_ms=race.tick_ms,
            flip_ms=race.flip_ms,
            latency_ms=(*race.latency_ms, race.latency_ms[0]),
        )
        super().__init__(num_tables, options)
        self.race = race
        # Both seats' observations. Those of a finished race show the moment of its flip.
        self.views = np.zeros((self.num_tables, 2, race.layout.width), np.float32)
        self._actions = np.zeros(self.shape, np.int64)

    def start(self, which: np.ndarray, game_seeds: Sequence[int | None] | None = None) -> None:
        self.deal(which, game_seeds, ONE_JOKER)
        self.views[which] = 0
        if self.race.chance < 1:
            draws = seeds.branch(self.records["seed"][which], [1] * len(which), seeds.DEALS) / 2**48
            self.records["seats"]["cards"][which[draws >= self.race.chance], DEALER, 0] = PLAIN_CARD

    def choose(self, actions: ArrayLike) -> tuple[np.ndarray, int]:
        """Run a tick, and return the rewards and the number of races that it has ended."""
        self.require_dealt()
        self._actions[:, :DEALER], rewards = actions, np.zeros((self.num_tables, 2))
        arrays = self.records, self._actions, self._draw_all, rewards, self.views
        return rewards, self._run(step_races, arrays, self.race.pile, self.race.burn)


class batch(OwnsItsArrays):
    """Steps both seats of `num_tables` races in one call, as `BatchEnv` does whole games.

    - Observations: (tables, 2, width) float32; `layout` names the fields.
    - Actions: (tables, 2); 0 waits for a tick, and 1 slaps.
    - Rewards: (tables, 2), in cards. All is paid in the step of the flip, and sums to zero.
    - Endings: a race is terminated by its flip. With `autoreset`, the next begins in that step.
    """

    def __init__(self, num_tables: int, *, autoreset: bool = True, **options: Any) -> None:
        self.options = RaceOptions.parse(options, "autoreset")
        self._tables = RaceTables(num_tables, self.options)
        self.num_tables, self.autoreset = self._tables.num_tables, flag("autoreset", autoreset)
        self.layout = self.options.layout
        self.observation_space, self.action_space = self.layout.space(), Discrete(2)

    def reset(self, seed: int | Sequence[int | None] | None = None) -> np.ndarray:
        """Begin a race at every table. A list of seeds gives each the race with that seed."""
        self._tables.start(np.arange(self.num_tables), self._tables.parse_seeds(seed))
        return self._tables.views.copy()

    def step(
        self, actions: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """Return observations, rewards, terminated, truncated, and the finished races.

        The last has a row for each under `table`, `game_seed`, `winner` (-1 if there was no
        pattern), `tick` and `final_obs`.
        """
        tables = self._tables
        rewards, _ = tables.choose(parse_actions(actions, (self.num_tables, 2)))
        terminated = tables.over
        (over,) = terminated.nonzero()
        finished = {"table": over, **tables.infos(over), "final_obs": tables.views[over]}
        if self.autoreset and len(over):
            tables.start(over)
        return tables.views.copy(), rewards, terminated, np.zeros_like(terminated), finished
