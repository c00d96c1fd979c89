"""Games of the hybrids, which play as agent A in some situations and as B in the rest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ers_env import InputError, Options, Policy
from ers_env.engine.player import Player
from ers_env.engine.rulebook import make_rulebook
from ers_env.engine.tables import Tables
from ers_env.layout import LEVELS
from ers_env.policy import PolicyLike
from ers_training.explain.planned_rule import PlannedRule
from ers_training.explain.situations import (
    ALL_A,
    ALL_B,
    HABITS,
    HYBRID_SEAT,
    HYBRIDS,
    SITUATIONS,
    choose,
    count_hands,
)
from ers_training.judge.match_pool import Advance, Job, Players, one_thread
from ers_training.judge.matches import POOL, Schedule, Watcher


class HybridGames(NamedTuple):
    wins: np.ndarray  # of each hybrid on each deal
    differ: int  # has a bit for each situation in which A and B ever chose differently
    habits: np.ndarray  # `HABITS` of A and of B, in each situation


class HybridJob(Job):
    """Plays every hybrid on some deals. Its two fixtures are A's and B's.

    It begins with A and B themselves, and adds hybrids as it finds situations in which the two
    choose differently. Any other hybrid would only repeat the games of one of those.
    """

    @property
    def games(self) -> int:
        return len(HYBRIDS) * len(self.deals) * self.table.num_players

    def seconds(self, players: Players) -> float:
        return self.games * 0.001

    def play(
        self, players: Players, advance: Advance | None = None, watch: Watcher | None = None
    ) -> HybridGames:
        first, second = self.seated(players)
        hybrid = _Hybrid(first.policies[0], second.policies[0], self.table)
        fixtures = [first._replace(policies=[hybrid, *first.policies[1:]])] * len(HYBRIDS)
        schedule = hybrid.schedule = Schedule(fixtures, self.table, self.deals, self.seed)
        schedule.queue(queued := {ALL_B, ALL_A})

        def ending(tables: Tables, over: np.ndarray, games: np.ndarray) -> None:
            for table in over.tolist():
                hybrid.end_game(table)
            if needed := set(_stand_ins(hybrid.differ).tolist()) - queued:
                schedule.queue(sorted(needed))
                queued.update(needed)

        try:
            with one_thread():
                schedule.play(advance, watch, ending)
        except InputError as error:  # If A or B failed, the message should name only that agent.
            if error.__cause__ and str(error).startswith(f"policy {hybrid.name!r}"):
                raise error.__cause__ from error.__cause__.__cause__
            raise
        if advance:
            advance(self.games - len(queued) * schedule.rows[0].size)
        wins = schedule.rows["won"].sum(axis=2, dtype=np.int8)[_stand_ins(hybrid.differ)]
        return HybridGames(wins, hybrid.differ, hybrid.habits[[ALL_A, ALL_B]])


def _stand_ins(differ: int) -> np.ndarray:
    """For each hybrid, name the one that is played in its place, as their games are the same."""
    return np.where(HYBRIDS & differ == differ, ALL_A, HYBRIDS & differ)


class _Hybrid(Policy):
    """Plays all the hybrids of a schedule at once. It asks both agents for every choice."""

    name = "<hybrid>"
    schedule: Schedule  # Its fixtures are the hybrids, in the order of their numbers.

    def __init__(self, a: PolicyLike, b: PolicyLike, table: Options) -> None:
        num_ids = POOL * table.num_players
        players = [Player(agent, table, num_ids) for agent in (a, b)]
        planners = [
            PlannedRule(player, table, num_ids) if PlannedRule.suits(player, table) else player
            for player in players
        ]
        # With late sight, one hand can land and another leave within a single step.
        self._sees_late = table.sight_ticks[0] > 0
        by_event = all(each.decide == "event" for each in planners) and not self._sees_late
        self._agents: Sequence[Player | PlannedRule] = planners if by_event else players
        self.decide = "event" if by_event else "tick"
        self.observation = max("memory", *(each.level for each in players), key=list(LEVELS).index)
        self._seats, self._rulebook = np.zeros(num_ids, HYBRID_SEAT), make_rulebook(table, "cards")
        self.differ, self.habits = 0, np.zeros((len(HYBRIDS), len(SITUATIONS)), HABITS)

    def __copy__(self) -> "_Hybrid":
        """Tables play a copy of a policy, but the job must read what this one counts."""
        return self

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        games = self.schedule.playing[ids // self.options.num_players]
        self._seats[ids] = 0
        self._seats["hybrid"][ids] = games // self.schedule.rows[0].size
        for agent in self._agents:
            agent.new_game(ids, seeds, decks[0])

    def end_game(self, table: int) -> None:
        tally = self.schedule.tallies[table]
        seat = self._seats[table * self.options.num_players + tally["agent"]]
        count_hands(seat, tally, self.habits)

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        return self.plan(observations, ids)[:, 0]

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        choices = np.zeros((2, len(ids), 2), np.int64)
        for place, agent in enumerate(self._agents):
            own_level = observations[:, : LEVELS[agent.level].width].copy()
            chosen = agent.choose(own_level, ids, self.decide).reshape(len(ids), -1)
            choices[place, :, : chosen.shape[1]] = chosen
        arrays = self._seats, ids, observations, choices, self.schedule.tallies, self.habits
        self.differ |= choose(*arrays, self.decide == "event", self._sees_late, self._rulebook)
        return choices[0]
