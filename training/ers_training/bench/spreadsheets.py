"""The leaderboard and the games, as CSV."""

from itertools import combinations
from typing import Any

from ers_training.bench.folder import COLUMNS, GAMES, LEADERBOARD, BenchFolder
from ers_training.bench.latency import shifted_matches
from ers_training.bench.results import Summary
from ers_training.output import csv_file

PLAIN: tuple[str, ...] = ("agent", "track", "score", "handicap_ms", "rating")
PLAIN += ("worst_scenario", "worst_score", "truncation_rate")
RANGED = ("score", "handicap", "rating")


def write_spreadsheets(folder: BenchFolder, summary: Summary) -> None:
    ends = [f"{name}_{end}" for name in RANGED for end in ("low", "high")]
    with csv_file(folder.path / LEADERBOARD, [*PLAIN, *ends]) as write:
        for result in map(dict[str, Any], summary["results"]):
            intervals = (result[f"{name}_ci"] or [None, None] for name in RANGED)
            write([*(result[key] for key in PLAIN), *(end for both in intervals for end in both)])

    suite, matches = folder.suite, []
    for agent in (result["agent"] for result in summary["results"]):
        matches += [(each.name, suite.scenario_match(agent, each)) for each in suite.scenarios]
        matches += [("sweep", match) for match in shifted_matches(folder, agent).values()]
    pairs = combinations((row["agent"] for row in summary["ratings"]), 2)
    matches += [("duel", match) for pair in pairs if (match := suite.duel(*pair)) in folder]
    header = ("part", "agent", "against", "agent_latency_ms", *COLUMNS)
    with csv_file(folder.path / GAMES, header) as write:
        for part, match in matches:
            label = part, match.seats[0], " + ".join(match.seats[1:]), str(match.latencies[0])
            for row in folder[match].games.ravel().tolist():
                write((*label, *row))
