"""What a benchmark's saved rows add up to."""

from contextlib import suppress
from itertools import combinations

import numpy as np

from ers_env.kernel.tally import BIN_MS, FIRST_BIN_MS
from ers_training.bench.comparisons import comparisons, shortfall
from ers_training.bench.folder import BenchFolder, UnplayedError
from ers_training.bench.latency import handicap, shifted_matches
from ers_training.bench.references import only, references
from ers_training.bench.results import (
    CurvePoint,
    Performance,
    Rating,
    Result,
    ScenarioResult,
    Standing,
    Summary,
)
from ers_training.bench.score import scaled, score
from ers_training.bench.suite import Scenario
from ers_training.judge import stats
from ers_training.judge.ratings import ratings
from ers_training.judge.tallies import summarise_games

VERSION = 2


def summarise(folder: BenchFolder) -> Summary:
    """Work out the results of all the folder's agents, best first."""
    finished = {}
    for agent in folder.agents:
        if _has_met_the_baselines(folder, agent):
            with suppress(UnplayedError):
                finished[agent] = performance(folder, agent)
    rated = _round_robin(folder, list(finished)) if finished else {}
    shipped = references(folder.suite.name)
    results: list[Result] = [
        {
            **own,
            "rating": rated[agent]["rating"],
            "rating_ci": rated[agent]["rating_ci"],
            "shortfall": shortfall(own, folder.suite, shipped),
        }
        for agent, own in finished.items()
    ]
    results.sort(key=lambda result: -result["score"])
    return {
        "format": "ers-bench-results",
        "version": VERSION,
        "suite": folder.suite.name,
        "comparisons": comparisons(folder, results),
        "results": results,
        "ratings": sorted(rated.values(), key=lambda row: -row["rating"]),
        "unfinished": [agent for agent in folder.agents if agent not in finished],
        "references": [only(Standing, reference) for reference in shipped],
    }


def performance(folder: BenchFolder, agent: str) -> Performance:
    suite = folder.suite
    played = [folder[suite.scenario_match(agent, scenario)] for scenario in suite.scenarios]
    scenarios = [
        scenario_result(agent, scenario, each.games)
        for scenario, each in zip(suite.scenarios, played, strict=True)
    ]
    worst = min(scenarios, key=lambda row: row["score"])
    headline, interval = score([each.games["won"] for each in played])
    matches = shifted_matches(folder, agent)
    curve = {shift: folder[match].games["won"] for shift, match in matches.items()}
    fair = suite.handicap_scenario.fair_share
    handicap_ms, handicap_ci = handicap(list(curve), np.array(list(curve.values())), fair)
    left, landed = played[0].timing.tolist()
    return {
        "agent": agent,
        "track": folder.players[agent].track,
        "score": headline,
        "score_ci": interval,
        "worst_scenario": worst["scenario"],
        "worst_score": worst["score"],
        "truncation_rate": float(np.mean([row["truncation_rate"] for row in scenarios])),
        "handicap_ms": handicap_ms,
        "handicap_ci": handicap_ci,
        "trained_against_held_out": list(folder.players[agent].trained_against_held_out),
        "scenarios": scenarios,
        "latency_curve": [_point(shift, wins) for shift, wins in curve.items()],
        "timing": {"first_bin_ms": FIRST_BIN_MS, "bin_ms": BIN_MS, "left": left, "landed": landed},
    }


def scenario_result(agent: str, scenario: Scenario, games: np.ndarray) -> ScenarioResult:
    figures = summarise_games(agent, scenario.against, games)
    on_scale = float(scaled(figures["win_rate"], scenario.table.num_players))
    return {"scenario": scenario.name, "score": on_scale, **figures}


def _has_met_the_baselines(folder: BenchFolder, agent: str) -> bool:
    pairs = combinations({agent, *folder.suite.baselines}, 2)
    return all(folder.suite.duel(*pair) in folder for pair in pairs)


def _point(shift: int, wins: np.ndarray) -> CurvePoint:
    interval = list(stats.rate_interval(wins.mean(axis=1)))
    return {"shift_ms": shift, "win_rate": float(wins.mean()), "win_rate_ci": interval}


def _round_robin(folder: BenchFolder, agents: list[str]) -> dict[str, Rating]:
    """Rate the agents and baselines. Agents that entered by different commands have not met."""
    names = list(dict.fromkeys([*folder.suite.baselines, *sorted(agents)]))
    duels = {}
    win_rates: dict[str, dict[str, float]] = {name: {} for name in names}
    for match in (folder.suite.duel(*pair) for pair in combinations(names, 2)):
        if match in folder:
            games = folder[match].games
            lost = ~games["won"] & ~games["truncated"]
            for (winner, loser), wins in (match.seats, games["won"]), (match.seats[::-1], lost):
                duels[names.index(winner), names.index(loser)] = wins.sum(axis=1)
                win_rates[winner][loser] = float(wins.mean())
    return {
        name: Rating(
            agent=name,
            rating=rating,
            rating_ci=list(interval),
            duels=win_rates[name],
            trained_against_held_out=list(folder.players[name].trained_against_held_out),
        )
        for name, (rating, interval) in zip(names, ratings(duels, len(names), 0), strict=True)
    }
