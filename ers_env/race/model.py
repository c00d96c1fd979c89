"""The race as a model, which gives exact values where the kernel gives samples.

A seat's **position** at a tick is a state of its own hand and a record of its rival's landings.
Positions are numbered state by state. A seat's **reach** is the chance that its own choices and
latencies lead to each position. Values are sums over pairs of positions, weighted by both reaches.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ers_env.latency import AnyLatency
from ers_env.layout import Seen
from ers_env.parsing import InputError, refuse
from ers_env.race.hands import Stage, TooLarge, stages
from ers_env.race.options import RaceOptions
from ers_env.race.ticks import reward

Strategy: TypeAlias = Callable[[Seen], ArrayLike]

MOST_ENTRIES = 800_000  # a limit on the model's matrices, and so on the time to solve it
MOST_NUMBERS = 50_000_000  # a limit on the size of the observations that a strategy is asked about


class Model:
    def __init__(self, options: RaceOptions) -> None:
        self.options = options
        self.hands = [stages(latency, options) for latency in options.latency_ms]
        self._check_size()
        shortest = options.flip_ms[0] // options.tick_ms
        flip_chance, first = 1 / (options.ticks - shortest + 1), self._lands_first()
        pays = [
            _by_position(flip_chance * (tick >= shortest) * self._rewards(first, *pair), *pair)
            for tick, pair in enumerate(self.stages(0))
        ]
        # For each seat and tick: what a flip pays at each pair of positions, times its chance.
        self.pays = pays, [-each.T for each in pays]
        # For each seat and tick: the chance of each next position, after each action and position.
        self.ways = [[_ways(*pair) for pair in self.stages(seat)[1:]] for seat in (0, 1)]

    def stages(self, seat: int) -> list[tuple[Stage, Stage]]:
        """The stages of a seat's hand and of its rival's hand, as a pair for each tick."""
        return list(zip(self.hands[seat], self.hands[1 - seat], strict=True))

    def reach(self, seat: int, strategy: Strategy) -> list[np.ndarray]:
        """A seat's reach at each tick, if it plays `strategy`.

        A strategy may recall when each hand left, so this follows every history, not every state.
        """
        if not callable(strategy):
            raise refuse("a strategy", "a function, as `lambda seen: seen['age'] >= 400`", strategy)
        state, sent = np.zeros(1, int), np.zeros((1, self.options.ticks), bool)
        chances, reach, pairs = np.ones((1, 1)), [np.ones(1)], self.stages(seat)
        for tick, ((own, rival), (own_next, rival_next)) in enumerate(pairwise(pairs)):
            slaps = np.zeros_like(chances)
            rows, columns = (chances * (own.flight[state, None] == 0)).nonzero()
            landed = np.stack([own.landed[own.record[state[rows]]], rival.landed[columns]], axis=1)
            views = self.options.observations(np.full(len(rows), tick), 0, sent[rows], landed)
            slaps[rows, columns] = _ask(strategy, self.options.layout.read(views))

            chosen = np.vstack([chances * (1 - slaps), chances * slaps])
            taken = np.flatnonzero(chosen.any(axis=1))
            slapped, history = divmod(taken, len(state))
            ways = own_next.came_by[:, slapped * len(own.flight) + state[history]].tocoo()
            state, sent = ways.row, sent[history[ways.col]]
            sent[:, tick] = slapped[ways.col]
            chances = (chosen[taken[ways.col]] * ways.data[:, None])[:, rival_next.grew_from]
            reach.append(_summed(chances, state, len(own_next.flight)).ravel())
        return reach

    def flip_values(self, seat: int, rival_reach: list[np.ndarray]) -> list[np.ndarray]:
        """What a flip after each number of ticks pays a seat, for each unit of its reach."""
        return [pays @ reach for pays, reach in zip(self.pays[seat], rival_reach, strict=True)]

    def best_value(self, seat: int, rival_reach: list[np.ndarray]) -> float:
        """Return what a best response earns. No position recurs, so one backward pass does."""
        *earlier, best = self.flip_values(seat, rival_reach)
        for now, ways in zip(earlier[::-1], self.ways[seat][::-1], strict=True):
            best = now + (best @ ways).reshape(2, -1).max(axis=0)
        return best.item()

    def _rewards(self, first: np.ndarray, own: Stage, rival: Stage) -> np.ndarray:
        """Seat 0's mean reward if the card is flipped now, for each pair of states."""
        takes, options = 2 * first[own.flight[:, None], rival.flight] - 1, self.options
        pattern = reward(options.pile, options.burn, takes, own.landings[:, None], rival.landings)
        none = reward(options.pile, options.burn, 0, own.sent[:, None], rival.sent)
        return options.chance * pattern + (1 - options.chance) * none

    def _lands_first(self) -> np.ndarray:
        """The chance that seat 0's hand lands first, by how long each hand has flown.

        A hand that has not left yet is sent now.
        """
        latencies = self.options.latency_ms
        end = int(min(each.mean + 30 * each.deviation for each in latencies)) + 2
        times = np.arange(0, end, 1 + end // 100_000)
        own, rival = (
            _landed_within(times, latency, hand, self.options.tick_ms)
            for latency, hand in zip(latencies, self.hands, strict=True)
        )
        rival_lands = np.diff(rival, prepend=0)
        return np.diff(own, prepend=0) @ (1 - rival + rival_lands / 2).T  # a tie draws lots

    def _check_size(self) -> None:
        entries = sum(
            len(own.flight) * (len(rival.flight) / 2 + 3 * len(rival.landed))
            for own, rival in self.stages(0) + self.stages(1)
        )
        views = max(sum(self._views(seat)) for seat in (0, 1))
        if entries > MOST_ENTRIES or views * self.options.layout.width > MOST_NUMBERS:
            raise TooLarge(self.options)

    def _views(self, seat: int) -> Iterator[float]:
        """How many observations with a free hand a seat may have, at each tick."""
        histories = np.ones(1)
        for (own, rival), (own_next, _) in pairwise(self.stages(seat)):
            free = histories * (own.flight == 0)
            yield free.sum() * len(rival.landed)
            histories = (own_next.came_by > 0) @ np.append(histories, free)


model_of = lru_cache(maxsize=4)(Model)


def _ways(own: Stage, rival: Stage) -> sparse.csr_array:
    records = len(rival.landed)
    grows = sparse.coo_array((np.ones(records), (np.arange(records), rival.grew_from)))
    return sparse.kron(own.came_by, grows, "coo").tocsr()


def _by_position(rewards: np.ndarray, own: Stage, rival: Stage) -> sparse.csr_array:
    """Rewards for pairs of states, as a matrix from the rival's positions to the seat's own."""
    i, j = rewards.nonzero()
    where = i * len(rival.landed) + rival.record[j], j * len(own.landed) + own.record[i]
    shape = len(own.flight) * len(rival.landed), len(rival.flight) * len(own.landed)
    return sparse.csr_array((rewards[i, j], where), shape)


def _landed_within(
    times: np.ndarray, latency: AnyLatency, hand: list[Stage], tick_ms: int
) -> np.ndarray:
    """For each flight so far, the chance that the hand lands within each of these times."""
    flown = tick_ms * np.arange(max(stage.flight.max() for stage in hand) + 1)[:, None]
    by_now = latency.cdf(flown) * (flown > 0)
    return (latency.cdf(flown + times) - by_now) / (1 - by_now)


def _summed(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The sum of each group's rows."""
    rows = len(groups)
    return sparse.csc_array((np.ones(rows), groups, np.arange(rows + 1)), (count, rows)) @ values


def _ask(strategy: Strategy, seen: Seen) -> np.ndarray:
    rows = len(seen.observations)
    if not rows:
        return np.zeros(0)
    try:
        answer = strategy(seen)
    except ValueError as error:
        if "truth value of an array" not in str(error):
            raise
        raise InputError(
            "a strategy is asked about many races at once, so `if`, `and` and `or` cannot take a "
            "field: write np.where(condition, this, that), (a) & (b) and (a) | (b)"
        ) from error
    chances = np.asarray(answer)
    if chances.dtype.kind not in "biuf":
        raise refuse("a strategy's answer", "the chances of slapping now", answer)
    if chances.shape not in ((rows,), ()):
        raise InputError(
            f"a strategy must give one chance for each observation: shape ({rows},) here, "
            f"not {chances.shape}"
        )
    if (bad := ~((chances >= 0) & (chances <= 1))).any():
        raise refuse("a strategy's chance of slapping", "from 0 to 1", chances[bad][0])
    return chances
