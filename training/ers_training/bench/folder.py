"""A benchmark's folder: `bench.json` says who has entered, and `rows/` has a file for each match.

A match's file is named by a hash of all that decides its games, the players' fingerprints included.
So a file that exists is right, and a stopped benchmark only has to play the missing ones. The
explanations in `why/` are named likewise, by the two matches that they compare.
"""

import hashlib
import json
import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ers_agents.loading import RUN_FILE
from ers_env import InputError
from ers_env.files import write_whole
from ers_env.kernel.tally import NUM_BINS
from ers_env.layout import parse_level
from ers_env.parsing import choice, flag, items
from ers_env.stored import blaming, read_stamped, stamp, write_json
from ers_training.bench.suite import Match, Scenario, Suite
from ers_training.bench.suites import SUITES
from ers_training.explain.results import VERSION as WHY_VERSION
from ers_training.explain.results import Explanation
from ers_training.judge.matches import GAME, Played
from ers_training.migrations.bench import migrate_index
from ers_training.sweep.folder import SWEEP_FILE

VERSION, ROWS_VERSION = 2, 1
INDEX, ROWS, WHY, LEADERBOARD, GAMES = "bench.json", "rows", "why", "leaderboard.csv", "games.csv"
COLUMNS = GAME.names or ()


class Entrant(NamedTuple):
    """What the folder knows of a player."""

    track: str
    fingerprint: str  # goes into the hash that names its matches' files
    digest: str | None  # of its parameters or files when it played, if that is known
    stopped: bool  # it is code, and the command that entered it has not finished
    trained_against_held_out: tuple[str, ...]  # the rivals' names

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> "Entrant":
        return cls(
            parse_level(stored["track"]),
            str(stored["fingerprint"]),
            stored["digest"] and str(stored["digest"]),
            flag("stopped", stored["stopped"]),
            tuple(map(str, items(stored["trained_against_held_out"]))),
        )


class UnplayedError(LookupError):
    """A match has no saved rows yet."""


@dataclass
class BenchFolder:
    path: Path
    suite: Suite
    agents: list[str] = field(default_factory=list)
    players: dict[str, Entrant] = field(default_factory=dict)  # the agents and the suite's own
    _read: dict[Path, Played | None] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "BenchFolder":
        if not (path / INDEX).exists():
            raise InputError(f"{path} is not a folder that ers bench wrote: it has no {INDEX}")
        index = read_stamped(path / INDEX, "bench", VERSION)
        with blaming(path / INDEX):
            index = migrate_index(index)
            suite = SUITES[choice("suite", index["suite"], SUITES)]
            players = {name: Entrant.parse(each) for name, each in index["players"].items()}
            agents = list(dict.fromkeys(index["agents"]))
            if missing := {*agents, *suite.players} - players.keys():
                raise KeyError(missing.pop())
        return cls(path, suite, agents, players)

    @classmethod
    def for_suite(cls, path: Path, suite: Suite) -> "BenchFolder":
        """Open the benchmark in `path`, or begin a new one there."""
        if (path / INDEX).exists():
            folder = cls.read(path)
            if folder.suite != suite:
                raise InputError(
                    f"{path} holds {folder.suite.name}, not {suite.name}: choose another --out"
                )
            return folder
        for name, kind in (RUN_FILE, "run"), (SWEEP_FILE, "sweep"):
            if (path / name).exists():  # `ers report` could then show only one of the two.
                raise InputError(f"{path} holds a {kind}: give --out a folder of its own")
        for name in ROWS, LEADERBOARD, GAMES:
            if (path / name).exists():
                raise InputError(f"{path / name} would be overwritten: choose another --out")
        return cls(path, suite)

    def write_index(self) -> None:
        index = {
            "suite": self.suite.name,
            "agents": self.agents,
            "players": {name: player._asdict() for name, player in self.players.items()},
        }
        write_json(self.path / INDEX, stamp("bench", VERSION) | index)

    def save(self, match: Match, played: Played) -> None:
        columns = {name: played.games[name].ravel().astype(int).tolist() for name in COLUMNS}
        rows = {"match": self._describe(match), "games": columns, "timing": played.timing.tolist()}
        text = json.dumps(stamp("bench-rows", ROWS_VERSION) | rows, separators=(",", ":"))
        write_whole(self._file(match), text)
        self._read[self._file(match)] = played

    def save_explanation(self, pair: Sequence[str], scenario: Scenario, found: Explanation) -> None:
        write_json(self._why_file(pair, scenario), found)

    def explanation(self, pair: Sequence[str], scenario: Scenario) -> Explanation | None:
        """Return the saved explanation of how two agents differ in a scenario, if there is one."""
        if not (path := self._why_file(pair, scenario)).exists():
            return None
        with suppress(KeyError, TypeError, ValueError):
            found: Any = read_stamped(path, "why", WHY_VERSION)
            if [found["a"], found["b"]] == list(pair) and all(map(str.strip, found["words"])):
                return found
        warnings.warn(f"{path} is damaged, so its games count as not played", stacklevel=1)
        return None

    def __contains__(self, match: Match) -> bool:
        return self._find(match) is not None

    def __getitem__(self, match: Match) -> Played:
        if (played := self._find(match)) is None:
            raise UnplayedError(match)
        return played

    def _find(self, match: Match) -> Played | None:
        path = self._file(match)
        if path not in self._read:
            self._read[path] = self._load(path, match) if path.exists() else None
        return self._read[path]

    def _load(self, path: Path, match: Match) -> Played | None:
        games = np.zeros((match.deals, len(match.seats)), GAME)
        with suppress(KeyError, TypeError, ValueError, OverflowError):
            rows = read_stamped(path, "bench-rows", ROWS_VERSION)
            if rows["match"] == self._describe(match):
                for name in COLUMNS:
                    games[name] = _counts(rows["games"][name], games.shape)
                return Played(games, _counts(rows["timing"], (2, NUM_BINS)))
        warnings.warn(f"{path} is damaged, so its games count as not played", stacklevel=1)
        return None

    def _describe(self, match: Match) -> dict[str, Any]:
        fingerprints = [self.players[name].fingerprint for name in match.seats]
        return match.describe() | {"fingerprints": fingerprints}

    def _file(self, match: Match) -> Path:
        return self.path / ROWS / _file_name(self._describe(match))

    def _why_file(self, pair: Sequence[str], scenario: Scenario) -> Path:
        matches = [self._describe(self.suite.scenario_match(agent, scenario)) for agent in pair]
        return self.path / WHY / _file_name(matches)


def _file_name(described: object) -> str:
    return hashlib.sha256(json.dumps(described, sort_keys=True).encode()).hexdigest()[:20] + ".json"


def _counts(values: object, shape: tuple[int, ...]) -> np.ndarray:
    return np.array(values, np.int64).reshape(shape)
