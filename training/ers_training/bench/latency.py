"""An agent's win rate as its hand gets slower, and the handicap that is read from it."""

from collections.abc import Sequence

import numpy as np

from ers_training.bench.folder import BenchFolder
from ers_training.bench.score import resampled_rates
from ers_training.bench.suite import Match
from ers_training.judge import stats

CLOSER_LOOKS = 4  # more shifts, between the two that lie round the crossing


def shifted_matches(folder: BenchFolder, agent: str) -> dict[int, Match]:
    """The matches by shift: the suite's and, once those are played, a closer look."""
    suite = folder.suite
    shifts = list(suite.shifts_ms)
    coarse = [suite.shifted_match(agent, shift) for shift in shifts]
    if all(match in folder for match in coarse):
        rates = np.array([folder[match].games["won"].mean() for match in coarse])
        if (before := _last_fair(shifts, rates, suite.handicap_scenario.fair_share)) is not None:
            between = np.linspace(shifts[before], shifts[before + 1], CLOSER_LOOKS + 2)
            shifts = sorted({*shifts, *(round(shift) for shift in between)})
    return {shift: suite.shifted_match(agent, shift) for shift in shifts}


def crossing(shifts: Sequence[int], rates: np.ndarray, fair: float) -> float | None:
    """Where the win rate falls below a fair share, on the straight line between two shifts."""
    before = _last_fair(shifts, rates, fair)
    if before is None:
        return None
    way = (rates[before] - fair) / (rates[before] - rates[before + 1])
    return float(shifts[before] + way * (shifts[before + 1] - shifts[before]))


def handicap(
    shifts: Sequence[int], wins: np.ndarray, fair: float
) -> tuple[int | None, list[int] | None]:
    """The crossing and its interval, from `wins` of shape (shifts, deals, seats)."""
    found = crossing(shifts, wins.mean(axis=(1, 2)), fair)
    if found is None:
        return None, None
    resampled = []
    for rates in resampled_rates(list(wins)):
        at = crossing(shifts, rates, fair)
        resampled.append(at if at is not None else shifts[-1 if rates[-1] >= fair else 0])
    return round(found), [round(end) for end in stats.percentiles(np.array(resampled))]


def _last_fair(shifts: Sequence[int], rates: np.ndarray, fair: float) -> int | None:
    """The index just before the crossing. The curve may cross again, so the search starts at no
    shift: upwards for an agent that has its share there, downwards for one that has not."""
    start, enough = shifts.index(0), rates >= fair
    if enough[start]:
        return next((n - 1 for n in range(start, len(shifts)) if not enough[n]), None)
    return next((n for n in range(start, -1, -1) if enough[n]), None)
