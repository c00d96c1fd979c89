"""A benchmark's `bench.json`. Its rows have never changed."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ers_training.judge.match_pool import Job, play_job
from ers_training.judge.matches import Fixture
from ers_training.parallel.loaded_agent import LoadedAgent

if TYPE_CHECKING:
    from ers_training.bench.folder import BenchFolder


def migrate_index(index: dict[str, Any]) -> dict[str, Any]:
    """Version 1's fingerprints still name their rows, but do not say what an agent was."""
    if index["version"] == 1:
        unknown = {"digest": None, "stopped": False, "trained_against_held_out": ()}
        index["players"] = {name: unknown | each for name, each in index["players"].items()}
    return index


def plays_as_stored(folder: "BenchFolder", name: str, players: Mapping[str, LoadedAgent]) -> bool:
    """Whether the rows of an agent from version 1 are its own: one match is played again."""
    if not players[name].known.files:  # a built-in name always means the same
        return True
    for match in (folder.suite.scenario_match(name, each) for each in folder.suite.scenarios):
        if match in folder:
            fixtures = {0: Fixture(match.seats, match.latencies)}
            [again] = play_job(players, Job(fixtures, match.table, match.seed, range(match.deals)))
            return np.array_equal(again.games, folder[match].games)
    return False
