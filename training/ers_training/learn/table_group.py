"""Training tables: each deal draws its opponent and latencies, and games may be cut short."""

from collections import Counter

import numpy as np

from ers_agents import Autopilot
from ers_env import Options
from ers_env.engine.latencies import HandDraw
from ers_env.engine.lineup import Lineup
from ers_env.engine.tables import Step, Tables
from ers_training.learn.inputs import Inputs
from ers_training.learn.league import League
from ers_training.runs.agents import Agents
from ers_training.settings import Training

USUAL_CUT = 3000


def set_tables(
    kinds: list[Options], training: Training, league: League, agents: Agents
) -> list["TableGroup"]:
    """Divide the run's tables among `kinds`, and each kind's between mirror games and rivals."""
    groups, inputs = [], Inputs(kinds, training, agents.start)
    shares: Counter[int] = Counter()  # a kind that is listed twice gets two shares, in one group
    for number, kind in enumerate(kinds):
        shares[kinds.index(kind)] += len(range(number, training.num_tables, len(kinds)))
    for first, share in shares.items():
        options, mirrored = kinds[first], round(training.mirror * share)
        if training.decide == "event" and len(set(options.sight_ticks)) > 1:
            mirrored = 0  # seats with different sights cannot share event steps
        for count, learners in (share - mirrored, 1), (mirrored, options.num_players):
            if count:
                tables = Tables(count, options, training.observation, training.reward)
                groups.append(TableGroup(tables, learners, training, league, inputs, agents))
    return groups


class TableGroup:
    """Tables at which the learner plays either seat 0 against the league, or every seat.

    `deal` and `step` give what the network takes, and not the bare observations.
    """

    def __init__(
        self,
        tables: Tables,
        learners: int,
        training: Training,
        league: League,
        inputs: Inputs,
        agents: Agents,
    ) -> None:
        self.tables, self.training, self.league, self.inputs = tables, training, league, inputs
        self.has_rivals = learners == 1
        rivals = [league.members[0]] * (tables.shape[1] - learners)
        self.lineup = Lineup(tables, rivals, learners, training.decide)
        self.totals: Counter[str] = Counter()  # counts for the curves, from tables with rivals
        self._read = inputs.reader(tables, learners)
        self._everywhere = np.arange(tables.num_tables)
        self._teacher = agents.teacher and Autopilot(agents.teacher, self.lineup)
        # If each deal brings another rival or hand, cut tick games short, so that there are many.
        changes = training.self_play or training.latency_range or len(training.against) > 1
        self._cut = training.cut or (USUAL_CUT if changes and training.decide == "tick" else None)
        tables.hand_draw = HandDraw(*(getattr(training, name) for name in HandDraw._fields))
        self._begun = np.zeros(tables.num_tables, bool)

    def deal(
        self,
        which: np.ndarray,
        rng: np.random.Generator,
        game_seeds: list[int | None] | None = None,
    ) -> np.ndarray:
        tables, lineup = self.tables, self.lineup
        if self.has_rivals:
            for member in self.league.members[len(lineup.players) :]:
                lineup.add(member)
            lineup.weights = self.league.weights()
        lineup.deal(which, game_seeds)
        if self._cut:  # first games are staggered, so that the tables do not end together
            staggered = rng.integers(1, self._cut + 1, len(which))
            tables.truncate_at(which, np.where(self._begun[which], self._cut, staggered))
            self._begun[which] = True
        return self._read(lineup.observe(which), which, True)

    def step(self, choices: np.ndarray) -> Step:
        observations, rewards, ended = self.lineup.step(choices)
        if self.has_rivals:
            collected = observations[:, 0, self.tables.layout.slices["collected"]]
            self.totals.update(steps=len(rewards), reward=rewards[:, 0].sum())
            self.totals.update(piles=int(collected.sum()), own_piles=int(collected[:, 0].sum()))
            if ended:
                self._record_games()
        return Step(self._read(observations, self._everywhere, False), rewards, ended)

    def advice(self) -> np.ndarray:
        """What the teacher would choose now in each of the learner's seats."""
        assert self._teacher
        labels = self._teacher.label().reshape(-1, 2)
        by_tick = self.training.decide == "tick"
        return labels[:, :1] % self.tables.options.num_actions if by_tick else labels

    def _record_games(self) -> None:
        over, fair_share = np.flatnonzero(self.tables.over), 1 / self.tables.shape[1]
        winners = self.tables.infos(over)["winner"]
        self.totals.update(games=int((winners >= 0).sum()), wins=int((winners == 0).sum()))
        for table in over.tolist() if self.league.adapts else ():
            rival = self.lineup.seating[table, 1]
            self.league.record(rival, self.tables.card_share(table, 0), fair_share)
