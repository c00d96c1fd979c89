"""What a benchmark's saved rows add up to."""

from contextlib import suppress
from itertools import combinations
from typing import Any

import numpy as np

from ers_env.files import stamp
from ers_env.kernel.tally import BIN_MS, FIRST_BIN_MS
from ers_training import stats
from ers_training.bench.folder import BenchFolder, UnplayedError
from ers_training.bench.latency import handicap, sweep
from ers_training.bench.ratings import ratings
from ers_training.bench.score import scaled, score
from ers_training.bench.suite import Scenario
from ers_training.evaluation import summarise_games

VERSION = 1


def summarise(folder: BenchFolder) -> dict[str, Any]:
    """The object that `ers bench --json` prints, for all of the folder's agents, best first."""
    results = {}
    for agent in folder.agents:
        if _has_met_the_baselines(folder, agent):
            with suppress(UnplayedError):
                results[agent] = _result(folder, agent)
    rated = _round_robin(folder, list(results)) if results else []
    for row in rated:
        if row["agent"] in results:
            results[row["agent"]] |= {key: row[key] for key in ("rating", "rating_ci")}
    return stamp("bench-results", VERSION) | {
        "suite": folder.suite.name,
        "results": sorted(results.values(), key=lambda result: -result["score"]),
        "ratings": sorted(rated, key=lambda row: -row["rating"]),
        "unfinished": [agent for agent in folder.agents if agent not in results],
    }


def _has_met_the_baselines(folder: BenchFolder, agent: str) -> bool:
    pairs = combinations({agent, *folder.suite.baselines}, 2)
    return all(folder.suite.duel(*pair) in folder for pair in pairs)


def _result(folder: BenchFolder, agent: str) -> dict[str, Any]:
    suite = folder.suite
    played = [folder[suite.scenario_match(agent, scenario)] for scenario in suite.scenarios]
    scenarios = [
        _scenario(agent, scenario, each.games)
        for scenario, each in zip(suite.scenarios, played, strict=True)
    ]
    worst = min(scenarios, key=lambda row: row["score"])
    headline, interval = score([each.games["won"] for each in played])
    curve = {shift: folder[match].games["won"] for shift, match in sweep(folder, agent).items()}
    fair = 1 / suite.scenarios[0].table.num_players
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
        "scenarios": scenarios,
        "latency_curve": [_point(shift, wins) for shift, wins in curve.items()],
        "timing": {"first_bin_ms": FIRST_BIN_MS, "bin_ms": BIN_MS, "left": left, "landed": landed},
    }


def _scenario(agent: str, scenario: Scenario, games: np.ndarray) -> dict[str, Any]:
    summary = summarise_games(agent, " + ".join(dict.fromkeys(scenario.rivals)), games)
    on_scale = float(scaled(summary["win_rate"], scenario.table.num_players))
    return {"scenario": scenario.name, "score": on_scale} | summary


def _point(shift: int, wins: np.ndarray) -> dict[str, Any]:
    interval = list(stats.rate_interval(wins.mean(axis=1)))
    return {"shift_ms": shift, "win_rate": float(wins.mean()), "win_rate_ci": interval}


def _round_robin(folder: BenchFolder, agents: list[str]) -> list[dict[str, Any]]:
    """A row for each agent and baseline. Agents that entered apart have not met."""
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
    return [
        {"agent": name, "rating": rating, "rating_ci": list(interval), "duels": win_rates[name]}
        for name, (rating, interval) in zip(names, ratings(duels, len(names)), strict=True)
    ]
