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
from ers_env.engine.tables import Tables
from ers_env.envs.copying import OwnsItsArrays
from ers_env.kernel.state import SLAP
from ers_env.options import MAX_TICKS, Options
from ers_env.parsing import flag
from ers_env.race.options import RaceOptions

RACERS, DEALER = slice(2), 2
PLAIN_CARD = 0


class RaceTables(Tables):
    """Tables at which a dealer holds the only card: a joker, which is a pattern, or a plain one.

    The kernel runs the gap, the hands and the lots. The pile and the burnt cards are only counted,
    as a deck has too few for two seats that never run out.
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
        self._sent = np.zeros((self.num_tables, 2, race.ticks), bool)
        self._landed = np.zeros_like(self._sent)
        self._ages = np.zeros(self.num_tables, np.int64)
        self._flights = np.zeros((self.num_tables, 2), np.int64)

    def start(self, which: np.ndarray, game_seeds: Sequence[int | None] | None = None) -> None:
        self.deal(which, game_seeds, Setup(np.array([[DEALER, JOKER]]), first=DEALER))
        draws = seeds.branch(self.records["seed"][which], np.ones_like(which), seeds.DEALS) / 2**48
        self.records["seats"]["cards"][which[draws >= self.race.chance], DEALER, 0] = PLAIN_CARD
        self._sent[which] = self._landed[which] = self._ages[which] = self._flights[which] = 0

    def choose(self, slaps: np.ndarray) -> np.ndarray:
        """Run a tick, and play out each race whose card it flips. Returns the rewards."""
        records, racers = self.records, self.records["seats"][:, RACERS]
        (live,) = (~records["over"]).nonzero()
        ticks, sends = self._ages[live], slaps & ~racers["flying"]
        self._tick(slaps)
        self._sent[live, :, ticks] = sends[live]
        self._landed[live, :, ticks] = racers["landed"][live] > 0
        self._flights[live] = (self._flights[live] + 1) * racers["flying"][live]
        self._ages[live] += 1

        rewards, flipped = np.zeros(slaps.shape), live[records["flips"][live] > 0]
        if len(flipped):
            rewards[flipped] = self._play_out(flipped)
        return rewards

    def views(self, which: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Both seats' observations. Those of a finished race show the moment of its flip."""
        landed = self._landed[which]
        both = np.stack([landed, landed[:, ::-1]], axis=1)
        ages, flights = self._ages[which, None], self._flights[which]
        return self.race.observations(ages, flights, self._sent[which], both)

    def results(self, which: np.ndarray) -> dict[str, np.ndarray]:
        """`winner` is the seat that has taken the pile, or else -1."""
        return self.infos(which) | {"tick": self._ages[which]}

    def _play_out(self, which: np.ndarray) -> np.ndarray:
        """With no pattern, hands in flight burn. At a pattern, both hands race for it."""
        records = self.records
        pattern = records["matched"][which] != 0
        burns = np.where(pattern[:, None, None], self._landed[which], self._sent[which]).sum(axis=2)
        racing, over = which[pattern], records["over"].copy()
        records["gap"][racing] = MAX_TICKS  # no other card follows
        records["over"] = True  # the other tables stand still
        records["over"][racing] = False
        while not records["over"][racing].all():
            self._tick(True)
        over[which] = True
        records["over"] = over
        takes = pattern[:, None] * np.where(records["winner"][which, None] == [0, 1], 1, -1)
        return self.race.reward(takes, burns, burns[:, ::-1])

    def _tick(self, slaps: ArrayLike) -> None:
        actions = np.zeros(self.shape, np.int64)
        actions[:, RACERS] = slaps
        self.step(actions, observers=0)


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
        return self._tables.views()

    def step(
        self, actions: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """Observations, rewards, terminated, truncated, and the finished races.

        The last has a row for each under `table`, `game_seed`, `winner` (-1 if there was no
        pattern), `tick` and `final_obs`.
        """
        tables = self._tables
        rewards = tables.choose(parse_actions(actions, (self.num_tables, 2)) == SLAP)
        terminated = tables.over
        (over,) = terminated.nonzero()
        finished = {"table": over, **tables.results(over), "final_obs": tables.views(over)}
        if self.autoreset and len(over):
            tables.start(over)
        return tables.views(), rewards, terminated, np.zeros_like(terminated), finished
