"""One seat's hand as a model: the states that it can be in at each tick, and the ways between.

Until the flip, neither hand affects the other. A state says in which ticks the seat's hands have
landed, and for how many the present one has flown. It leaves out when the earlier hands left,
as that changes no reward, and the rival never learns it.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ers_env.latency import AnyLatency
from ers_env.parsing import InputError
from ers_env.race.options import RaceOptions

LEFT_OUT = 0.002  # leaving out one seat's rare landings moves a value by at most this many cards
MOST_STATES = 20_000

State = tuple[tuple[int, ...], int]  # the ticks of the landings, and the flight's length
START: State = (), 0


class TooLarge(InputError):
    def __init__(self, options: RaceOptions) -> None:
        hands = " and ".join(dict.fromkeys(each.label for each in options.latency_ms))
        super().__init__(
            f"this race is too large to solve: in {options.ticks:,} ticks, hands of {hands} ms "
            "can leave and land in too many ways. Use a longer tick_ms, a shorter flip_ms or a "
            "slower latency_ms"
        )


class Stage(NamedTuple):
    """The states that a hand can be in as a tick begins.

    A state's **record** is the ticks in which hands have landed. The rival sees only that.
    """

    flight: np.ndarray  # for each state, in ticks
    record: np.ndarray  # for each state, its row of `landed`
    landed: np.ndarray  # (records, ticks) flags
    grew_from: np.ndarray  # for each record, the one that it was a tick ago
    came_by: sparse.csc_array  # the chance of each state, after each action in each earlier state

    @property
    def landings(self) -> np.ndarray:
        """For each state, how many hands have landed."""
        return self.landed.sum(axis=1)[self.record]

    @property
    def sent(self) -> np.ndarray:
        """For each state, how many hands have left."""
        return self.landings + (self.flight > 0)


def stages(latency: AnyLatency, options: RaceOptions) -> list[Stage]:
    """A stage for each tick, and one for the end. Outcomes too rare to matter are left out."""
    # This is about the most false slaps that a seat has time for.
    hands = -(-options.flip_ms[1] // max(latency.mean, options.tick_ms))
    allowed = rarest = LEFT_OUT / (options.pile + 1 + 2 * hands * options.burn)
    while True:
        found, risk = _stages_without(rarest, latency, options)
        if risk <= allowed:
            return found
        rarest /= 2


def _stages_without(
    rarest: float, latency: AnyLatency, options: RaceOptions
) -> tuple[list[Stage], float]:
    """Build the stages without outcomes rarer than `rarest`, and bound the chance of one."""
    flies = np.append(1, 1 - latency.cdf(options.tick_ms * np.arange(1, options.ticks + 1)))
    lands = 1 - flies[1:] / np.maximum(flies[:-1], np.finfo(float).tiny)
    likeliest: dict[State, float] = {START: 1.0}  # the best chance of any one way to each state
    found, left_out = [_stage([START], [START], [], -1, options.ticks)], []
    for tick in range(options.ticks):
        before, likeliest, moves = likeliest, defaultdict(float), []
        left_out.append(np.zeros((2, len(before))))
        for slaps in 0, 1:
            for row, ((landings, flight), likelihood) in enumerate(before.items()):
                outcomes = {(landings, 0): 1.0}
                if slaps or flight:
                    landing, flying = ((*landings, tick), 0), (landings, flight + 1)
                    outcomes = {landing: lands[flight], flying: 1 - lands[flight]}
                    rarer, likelier = sorted(outcomes, key=outcomes.__getitem__)
                    if likelihood * outcomes[rarer] < rarest:
                        left_out[-1][slaps, row], outcomes = outcomes[rarer], {likelier: 1.0}
                for state, chance in outcomes.items():
                    likeliest[state] = max(likeliest[state], likelihood * chance)
                moves.append(outcomes)
        found.append(_stage(list(likeliest), list(before), moves, tick, options.ticks))
        if sum(len(stage.flight) for stage in found) > MOST_STATES:
            raise TooLarge(options)

    risk = np.zeros(len(likeliest))
    for stage, risked in zip(found[:0:-1], left_out[::-1], strict=True):
        risk = (risked + (risk @ stage.came_by).reshape(2, -1)).max(axis=0)
    return found, float(risk[0])


def _stage(
    states: list[State], before: list[State], moves: list[dict[State, float]], tick: int, ticks: int
) -> Stage:
    """The stage after `tick`. `moves` has the outcomes of each state `before`, for each action."""
    rows = {state: row for row, state in enumerate(states)}
    records, earlier = (_numbered_records(each) for each in (states, before))
    landed = np.zeros((len(records), ticks), bool)
    for landings, record in records.items():
        landed[record, list(landings)] = True
    came_by = sparse.csc_array(
        (
            [chance for outcomes in moves for chance in outcomes.values()],
            [rows[state] for outcomes in moves for state in outcomes],
            np.cumsum([0, *map(len, moves)]),
        ),
        shape=(len(states), len(moves)),
    )
    return Stage(
        np.array([flight for _, flight in states]),
        np.array([records[landings] for landings, _ in states]),
        landed,
        np.array([earlier[tuple(each for each in record if each != tick)] for record in records]),
        came_by,
    )


def _numbered_records(states: list[State]) -> dict[tuple[int, ...], int]:
    return {record: row for row, record in enumerate(dict.fromkeys(s[0] for s in states))}
