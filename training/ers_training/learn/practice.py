"""Training tables: each deal draws its opponent and latencies, and games may be cut short."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ers_env import Policy
from ers_env.engine.contest import Contest
from ers_env.engine.game_setup import ORDINARY, Setup
from ers_env.engine.lineup import CALLER, Lineup, Player
from ers_env.engine.tables import Tables
from ers_env.kernel.state import NOBODY
from ers_training.learn.league import League
from ers_training.settings import Training

USUAL_CUT = 3000


class Practice(Contest):
    def __init__(
        self,
        tables: Tables,
        training: Training,
        league: League,
        teacher: Policy | None,
        rng: np.random.Generator,
    ) -> None:
        super().__init__(tables, league.members[0])
        self.training, self.league, self.rng = training, league, rng
        seating = [0] + [CALLER] * (tables.shape[1] - 1)
        self.teacher = Lineup(tables, [teacher], seating) if teacher else None
        self.advice: list[np.ndarray] = []  # what the teacher would have done, tick by tick
        self.totals: Counter[str] = Counter()
        # Whole games are so long that a run would otherwise see few deals.
        changes = training.self_play or training.latency_range or len(training.against) > 1
        self._cut = training.cut or (USUAL_CUT if changes else None)
        self._begun = np.zeros(tables.num_tables, bool)

    def deal(
        self,
        which: np.ndarray,
        game_seeds: Sequence[int | None] | None = None,
        setup: Setup = ORDINARY,
    ) -> np.ndarray:
        tables, players, chances = self.tables, self.lineup.players, self.league.chances()
        players += [Player(member, tables) for member in self.league.members[len(players) :]]
        self.lineup.seating[which, 1:] = self.rng.choice(len(chances), (len(which), 1), p=chances)
        if self.training.latency_range:
            low, high = self.training.latency_range
            tables.latencies[which, :, 0] = self.rng.uniform(
                low, high, (len(which), tables.shape[1])
            )
        observations = super().deal(which, game_seeds, setup)
        if self._cut:  # first games are staggered, so that the tables do not end together
            staggered = self.rng.integers(1, self._cut + 1, len(which))
            cuts = np.where(self._begun[which], self._cut, staggered)
            tables.records["last_tick"][which] = np.minimum(cuts, tables.options.max_cycles)
            self._begun[which] = True
        if self.teacher:
            self.teacher.new_games(which)
        return self._blanked(observations)

    def step(self, actions: np.ndarray | int) -> tuple[np.ndarray, np.ndarray, int]:
        if self.teacher:
            self.advice.append(self.teacher.choose()[:, 0] % self.tables.options.num_actions)
        observations, rewards, ended = super().step(actions)
        collectors = self.tables.records["collector"]
        piles, own_piles = (collectors != NOBODY).sum(), (collectors == 0).sum()
        self.totals.update(reward=rewards.sum(), piles=piles, own_piles=own_piles)
        if ended:
            self._record_games()
        return self._blanked(observations), rewards, ended

    def _record_games(self) -> None:
        num_players = self.tables.shape[1]
        for index in np.flatnonzero(self.tables.records["over"]):
            table = self.tables.records[index]
            self.totals.update(games=int(table["winner"] != NOBODY), wins=int(table["winner"] == 0))
            on_table = table["pile_count"] + table["burnt_count"]
            share = (table["seats"][0]["count"] + on_table / num_players) / table["deck_size"]
            self.league.record(self.lineup.seating[index, 1], share, 1 / num_players)

    def _blanked(self, observations: np.ndarray) -> np.ndarray:
        for name in self.training.hide:
            observations[:, self.tables.layout.slices[name]] = 0
        return observations
