"""`why`, which finds the situations in which one agent gains on another. `ers why` calls it."""

import os
from collections.abc import Sequence
from contextlib import closing, nullcontext
from functools import reduce
from math import floor, log10
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np

from ers_env import InputError, Options
from ers_training.explain.hybrids import HybridGames, HybridJob
from ers_training.explain.results import VERSION, Explanation, Habits, Situation
from ers_training.explain.situations import ALL_A, ALL_B, SITUATIONS
from ers_training.explain.words import words
from ers_training.explain.worth import worth_of
from ers_training.judge import stats
from ers_training.judge.contest import KEYWORDS, Contest
from ers_training.judge.match_pool import MatchPool, even_runs, parse_workers
from ers_training.output.targets import PLOT, check_target
from ers_training.output.terminal import progress_bar
from ers_training.parallel.loaded_agent import Agent

GAMES_PER_JOB = 256  # for each hybrid
SMALLEST_DIFFERENCE = 0.01  # A smaller one is not worth the games that it would take to show.
POWER = 0.8416  # A normal variable lies below this with a chance of 0.8.


def why(
    a: Agent,
    b: Agent,
    against: Agent | None = None,
    *,
    seats: Sequence[Agent] | None = None,
    games: int = 1000,
    seed: int = 0,
    agent_latency_ms: object = None,
    agent_sight_ms: object = None,
    plot: str | os.PathLike[str] | None = None,
    progress: bool = False,
    workers: int | None = 1,
    **options: Any,
) -> Explanation:
    """Split the difference between the win rates of `a` and `b` among five situations.

    Each hybrid of the two plays `games` against copies of `against` (`"reflex"` by default), or at
    a mixed table of `seats`. The other arguments are those of `evaluate`. Returns the object that
    `ers why --json` prints.
    """
    options = Options.named(options, *KEYWORDS, "plot")
    contest = Contest.parse(
        [a, b], against, seats, games, seed, agent_latency_ms, agent_sight_ms, options
    )
    if len(contest.rivals) > 1:
        raise InputError(
            f"against must name one rival, not {len(contest.rivals)}: ask about each in turn, or "
            "give them as the seats of a mixed table"
        )
    check_target("--plot", Path(plot) if plot else None, PLOT)
    with closing(MatchPool(contest.players, parse_workers(workers))) as pool:
        explanation = explain(contest, pool, progress)
    if plot:
        from ers_training.explain.plot import write_plot  # Matplotlib is slow to import.

        write_plot(Path(plot), explanation)
    return explanation


def explain(contest: Contest, pool: MatchPool, progress: bool) -> Explanation:
    """Play the hybrids of a contest's two agents."""
    fixtures, seats = dict(enumerate(contest.fixtures())), contest.table.num_players
    jobs = [
        HybridJob(fixtures, contest.seated, contest.seed, deals)
        for deals in even_runs(contest.deals, GAMES_PER_JOB // seats)
    ]
    total = sum(job.games for job in jobs)
    with progress_bar("hybrids", total) if progress else nullcontext() as advance:
        parts: list[HybridGames] = [part for _, part in sorted(pool.play(jobs, advance))]
    wins, games = np.hstack([part.wins for part in parts]), contest.deals * seats
    a_habits, b_habits = np.sum([part.habits.tolist() for part in parts], axis=0).tolist()
    a_wins, b_wins = int(wins[ALL_A].sum()), int(wins[ALL_B].sum())
    difference = (a_wins - b_wins) / games
    interval = list(stats.difference_interval(wins[ALL_A] / seats, wins[ALL_B] / seats))
    differ = reduce(or_, (part.differ for part in parts))
    situations = []
    for place, name in enumerate(SITUATIONS):
        differs, (worth, ends) = bool(differ >> place & 1), worth_of(place, wins, seats)
        if differ == 1 << place:  # This worth is the whole difference.
            ends = interval
        situations.append(
            Situation(
                name=name,
                worth=worth,
                worth_ci=ends if differs else [0.0, 0.0],
                differ=differs,
                a=_habits(a_habits[place], games),
                b=_habits(b_habits[place], games),
            )
        )
    in_doubt = differ and interval[0] <= 0 <= interval[1]
    explanation = Explanation(
        format="ers-why",
        version=VERSION,
        options=contest.table.as_dict(),
        seed=contest.seed,
        a=contest.agents[0],
        b=contest.agents[1],
        against=next(iter(contest.rivals)),
        games=games,
        win_rates=[a_wins / games, b_wins / games],
        difference=difference,
        difference_ci=interval,
        games_to_tell=games_to_tell(difference, interval, games) if in_doubt else None,
        situations=situations,
        words=[],
    )
    explanation["words"] = words(explanation)
    return explanation


def _habits(sums: list[int], games: int) -> Habits:
    steps, hands, sent_ms, won, burnt = sums
    return Habits(
        steps_per_game=steps / games,
        hands_per_step=hands / steps if steps else None,
        sent_at_ms=sent_ms / hands if hands else None,
        won=won / hands if hands else None,
        burnt=burnt / hands if hands else None,
    )


def games_to_tell(difference: float, interval: Sequence[float], games: int) -> int:
    """Say how many games would show a true difference of this size, four times in five."""
    error = (interval[1] - interval[0]) / (2 * stats.Z)
    size = max(abs(difference), SMALLEST_DIFFERENCE)
    needed = games * max(2, ((stats.Z + POWER) * error / size) ** 2)
    return int(round(needed, 1 - floor(log10(needed))))
