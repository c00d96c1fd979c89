"""A sweep file's trials. A trial carries all that it needs, so workers need share no disk."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from ers_env import InputError, Options
from ers_env.options import OPTION_NAMES
from ers_env.parsing import items, keyed, parse_seed, refuse, whole
from ers_training.judge.matches import MAX_GAMES
from ers_training.runs.eval_curves import USUAL_GAMES, EvaluationGames
from ers_training.settings import (
    TRAINING_NAMES,
    Training,
    join_settings,
    parse_agents,
    read_toml,
    split_settings,
)
from ers_training.sweep.copies import Copied, with_copies

MAX_TRIALS = 10_000
SETTINGS = (*OPTION_NAMES, *TRAINING_NAMES, "tables", "version")


class Trial(NamedTuple):
    name: str  # of its folder
    point: dict[str, Any]  # its values of the grid
    settings: dict[str, Any]
    games: EvaluationGames
    files: dict[str, bytes]  # copies of the user's agents and cores, by their paths
    meets_code: bool  # whether it is evaluated against code, which may play otherwise tomorrow


def name_for(training: Training, tables: Sequence[Options], games: EvaluationGames) -> str:
    """Name a trial by a hash of all its settings. The names of copies stand for their contents."""
    deals = -(-games.games // tables[0].num_players)
    made_by = vars(training), [each.as_dict() for each in tables], games.against, deals, games.seed
    return f"trial-{hashlib.sha256(json.dumps(made_by, sort_keys=True).encode()).hexdigest()[:10]}"


def read_trials(path: Path, task: str | None = None) -> list[Trial]:
    """Read a sweep file. `task` replaces any task that it names."""
    stored = read_toml(path)
    try:
        trials = _trials(keyed("setting", stored, (*SETTINGS, "grid", "method", "eval")), task)
        _refuse_twins(trials)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return list({trial.name: trial for trial in trials}.values())


def _trials(common: dict[str, Any], task: str | None) -> list[Trial]:
    grid = _section(common, "grid", SETTINGS)
    if task is not None:
        grid["task"] = [task]
    evaluation = _section(common, "eval", ("against", "games", "seed"))
    for name, values in grid.items():
        if not isinstance(values, list) or not values:
            raise refuse(f"{name} in [grid]", "a list of the values to try", values)
    methods = _methods(common.pop("method", {}), grid)
    copies: dict[object, Copied] = {}
    grid = {"method": list(methods), **grid} if methods else grid
    whole("the number of trials", math.prod(map(len, grid.values())), 1, MAX_TRIALS)
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return [_trial(each, common | _settings(each, methods), evaluation, copies) for each in points]


def _section(stored: dict[str, Any], name: str, allowed: tuple[str, ...]) -> dict[str, Any]:
    section = stored.pop(name, {})
    if not isinstance(section, dict):
        raise refuse(name, f"a section, [{name}]", section)
    return keyed(f"setting in [{name}]", section, allowed)


def _methods(sections: object, grid: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Read the named sets of settings. Each is tried at every point of the grid."""
    if not isinstance(sections, dict) or not all(isinstance(s, dict) for s in sections.values()):
        raise refuse("method", "sections of settings, each headed [method.NAME]", sections)
    methods: dict[str, dict[str, Any]] = {}
    for name, section in sections.items():
        settings = keyed(f"setting in [method.{name}]", section, SETTINGS)
        if both := sorted(settings.keys() & grid.keys()):
            raise InputError(f"{both[0]} is in both [method.{name}] and [grid]: keep one")
        methods[name] = settings
    return methods


def _settings(point: dict[str, Any], methods: dict[str, dict[str, Any]]) -> dict[str, Any]:
    own = {name: value for name, value in point.items() if name != "method"}
    return methods[point["method"]] | own if methods else own


def _refuse_twins(trials: list[Trial]) -> None:
    """Two methods with the same settings would share their trials, and one would go unreported."""
    method_of: dict[str, str] = {}
    for trial in trials:
        method = trial.point.get("method", "")
        if (first := method_of.setdefault(trial.name, method)) != method:
            raise InputError(f"[method.{first}] and [method.{method}] have the same settings")


def _trial(
    point: dict[str, Any],
    flat: dict[str, Any],
    evaluation: dict[str, Any],
    copies: dict[object, Copied],
) -> Trial:
    if len(items(flat.get("seed", 0))) > 1:
        raise InputError("a list of seeds belongs under [grid]")
    own_options = split_settings({"tables": flat.get("tables", [{}])}).tables
    for name in point:
        if all(name in table for table in own_options):
            raise InputError(f"{name} in [grid] would change nothing, as every table sets it")
    training, tables = split_settings(flat).parse()
    asked = parse_agents("against", evaluation.get("against", training.against))
    if (key := (replace(training, seed=0), asked)) not in copies:  # all seeds share their copies
        copies[key] = with_copies(*key, tables[0])
    copied, rivals, files, meets_code = copies[key]
    training = replace(copied, seed=training.seed)
    games = EvaluationGames(
        rivals,
        whole("games", evaluation.get("games", training.eval_games or USUAL_GAMES), 1, MAX_GAMES),
        parse_seed(evaluation.get("seed", 0)),
    )
    name = name_for(training, tables, games)
    return Trial(name, point, join_settings(training, tables), games, files, meets_code)
