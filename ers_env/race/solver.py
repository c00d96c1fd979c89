"""An equilibrium of the model, by predictive counterfactual regret minimisation (PCFR+).

The seats take turns. At every position, each shifts its chances towards the action that it regrets
not having taken. The mean of their recent play nears an equilibrium, and exact best responses to
that mean say when it is near enough.
"""

from itertools import pairwise

import numpy as np

from ers_env.layout import Seen
from ers_env.parsing import InputError
from ers_env.race.hands import Stage
from ers_env.race.model import Model

EFFORT = 1e-10  # each slap costs this many cards, so that a seat waits when slapping gains nothing
CLOSE = 1e-6  # the solver stops at this exploitability, in cards
CLOSE_ENOUGH, MANY_TURNS = 5e-4, 1000  # after MANY_TURNS, it stops at CLOSE_ENOUGH


class SolvedStrategy:
    """A strategy that looks up its chance of slapping by the tick and both seats' landings."""

    def __init__(self, model: Model, seat: int, slaps: list[np.ndarray]) -> None:
        self._tick_ms, self._chances = model.options.tick_ms, []
        self._own_next, self._rival_next = (_next_records(model.hands[s]) for s in (seat, 1 - seat))
        for own, chances in zip(model.hands[seat], slaps, strict=False):
            free = own.flight == 0  # each record has one such state
            self._chances.append(chances.reshape(len(free), -1)[free][own.record[free].argsort()])

    def __call__(self, seen: Seen) -> np.ndarray:
        landed, ticks = seen["landed"].astype(int), seen["age"] / self._tick_ms
        solved = len(self._chances)
        if landed.shape[-1] != solved or np.any((ticks % 1 > 0) | (ticks > solved)):
            raise InputError(
                f"this strategy was solved for {solved} ticks of {self._tick_ms} ms: give it a "
                "race with the same flip_ms and tick_ms"
            )
        chances = np.zeros(np.shape(ticks))
        own = rival = np.zeros(np.shape(ticks), int)
        for tick, table in enumerate(self._chances):
            chances = np.where(ticks == tick, table[own, rival], chances)
            own = self._own_next[tick][own, landed[..., 0, tick]]
            rival = self._rival_next[tick][rival, landed[..., 1, tick]]
        return chances * (seen["flight"] == 0)


def equilibrium(model: Model) -> tuple[SolvedStrategy, SolvedStrategy]:
    first, second = learners = _Learner(model, 0), _Learner(model, 1)
    done = 0
    while True:
        turns = max(10, done // 3)  # the mean is taken over the latest quarter of all turns
        for learner in learners:
            learner.forget_play()
        for _ in range(turns):
            second.learn(first.play())
            first.learn(second.play())
        done += turns
        gains = model.best_value(1, first.mean_reach()) + model.best_value(0, second.mean_reach())
        if gains / 2 <= (CLOSE if done < MANY_TURNS else CLOSE_ENOUGH):
            return first.mean_strategy(), second.mean_strategy()


class _Learner:
    """One seat. For each tick, its regrets and its play have a row for waits and one for slaps."""

    def __init__(self, model: Model, seat: int) -> None:
        self._model, self._seat, self._ways = model, seat, model.ways[seat]
        self._ways_back = [ways.T for ways in self._ways]
        self._regrets = [np.zeros((2, ways.shape[1] // 2)) for ways in self._ways]
        self._slaps = list(map(_share_of_slaps, self._regrets))

    def forget_play(self) -> None:
        self._played = list(map(np.zeros_like, self._regrets))

    def play(self) -> list[np.ndarray]:
        """Add the present strategy to the play so far, and return its reach."""
        reach = [np.ones(1)]
        for slaps, played, ways in zip(self._slaps, self._played, self._ways, strict=True):
            taken = reach[-1] * np.array([1 - slaps, slaps])
            played += taken
            reach.append(ways @ taken.ravel())
        return reach

    def learn(self, rival_reach: list[np.ndarray]) -> None:
        """Update the strategy, from the last tick back to the first."""
        *earlier, value = self._model.flip_values(self._seat, rival_reach)
        for tick in reversed(range(len(earlier))):
            wait, slap = (self._ways_back[tick] @ value).reshape(2, -1)
            gain, slaps, regrets = slap - wait - EFFORT, self._slaps[tick], self._regrets[tick]
            latest = gain * np.array([-slaps, 1 - slaps])
            np.maximum(regrets + latest, 0, out=regrets)
            predicted = np.maximum(regrets + latest, 0)  # as if the next turn went like this one
            self._slaps[tick] = _share_of_slaps(predicted)
            value = earlier[tick] + wait + self._slaps[tick] * gain

    def mean_reach(self) -> list[np.ndarray]:
        turns, pairs = self._played[0].sum(), zip(self._ways, self._played, strict=True)
        return [np.ones(1), *(ways @ played.ravel() / turns for ways, played in pairs)]

    def mean_strategy(self) -> SolvedStrategy:
        return SolvedStrategy(self._model, self._seat, list(map(_share_of_slaps, self._played)))


def _share_of_slaps(weights: np.ndarray) -> np.ndarray:
    """The second row's share of each column, or 0 where both rows are 0."""
    return weights[1] / np.maximum(weights[0] + weights[1], 1e-300)


def _next_records(hand: list[Stage]) -> list[np.ndarray]:
    """For each tick, the record that follows each record, without a landing and with one.

    A landing that the model leaves out as too rare counts as no landing.
    """
    tables = []
    for tick, (now, after) in enumerate(pairwise(hand)):
        table, landed = np.zeros((len(now.landed), 2), int), after.landed[:, tick]
        table[after.grew_from[~landed]] = np.flatnonzero(~landed)[:, None]
        table[after.grew_from[landed], 1] = np.flatnonzero(landed)
        tables.append(table)
    return tables
