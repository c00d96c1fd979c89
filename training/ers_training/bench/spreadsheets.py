"""The leaderboard and the games, as CSV."""

from itertools import combinations
from pathlib import Path
from typing import Any

from ers_training.bench.folder import COLUMNS, GAMES, LEADERBOARD, BenchFolder
from ers_training.bench.latency import shifted_matches
from ers_training.bench.results import Result, Summary
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import optional_file

PLAIN: tuple[str, ...] = ("agent", "track", "score", "handicap_ms", "rating")
PLAIN += ("worst_scenario", "worst_score", "truncation_rate")
RANGED = ("score", "handicap", "rating")


def write_spreadsheets(folder: BenchFolder, summary: Summary) -> None:
    """The saved rows hold all that these do, so one that cannot be written is only a warning."""
    with optional_file(path := folder.path / LEADERBOARD):
        _write_leaderboard(path, summary["results"])
    with optional_file(path := folder.path / GAMES):
        _write_games(path, folder, summary)


def _write_leaderboard(path: Path, results: list[Result]) -> None:
    bounds = [f"{name}_{end}" for name in RANGED for end in ("low", "high")]
    with csv_file(path, [*PLAIN, *bounds, "trained_against_held_out"]) as write:
        for result in map(dict[str, Any], results):
            ends = [end for name in RANGED for end in result[f"{name}_ci"] or [None, None]]
            write(
                [
                    *(result[key] for key in PLAIN),
                    *ends,
                    " + ".join(result["trained_against_held_out"]),
                ]
            )


def _write_games(path: Path, folder: BenchFolder, summary: Summary) -> None:
    suite, matches = folder.suite, []
    for agent in (result["agent"] for result in summary["results"]):
        matches += [(each.name, suite.scenario_match(agent, each)) for each in suite.scenarios]
        matches += [("sweep", match) for match in shifted_matches(folder, agent).values()]
    pairs = combinations((row["agent"] for row in summary["ratings"]), 2)
    matches += [("duel", match) for pair in pairs if (match := suite.duel(*pair)) in folder]
    with csv_file(path, ("part", "agent", "against", "agent_latency_ms", *COLUMNS)) as write:
        for part, match in matches:
            label = part, match.seats[0], " + ".join(match.seats[1:]), str(match.latencies[0])
            for row in folder[match].games.ravel().tolist():
                write((*label, *row))
