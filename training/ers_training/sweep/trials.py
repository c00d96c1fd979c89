"""A sweep file's trials. A trial carries all that it needs, so workers share no disk."""

import contextlib
import hashlib
import json
import math
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ers_agents import load_agent
from ers_agents.loading import POLICY_FILE, agent_path
from ers_env import InputError
from ers_env.files import read_bytes, write_whole
from ers_env.options import FIRST_OPTIONS, OPTION_NAMES
from ers_env.parsing import items, keyed, parse_seed, refuse, whole
from ers_training import evaluate
from ers_training.judge.matches import MAX_GAMES
from ers_training.runs import eval_curves
from ers_training.runs.agents import load_agents
from ers_training.runs.folder import open_run
from ers_training.settings import (
    TRAINING_NAMES,
    join_settings,
    parse_agents,
    read_toml,
    split_settings,
)

MAX_TRIALS = 10_000
SETTINGS = (*OPTION_NAMES, *TRAINING_NAMES, "tables", "version")
EVALUATION_FILE, GAMES_FILE = "evaluation.json", "games.csv"


class Trial(NamedTuple):
    name: str  # a hash of what was asked for, so a folder of that name holds the result
    point: dict[str, Any]  # its values of the grid
    settings: dict[str, Any]
    evaluation: dict[str, Any]
    files: dict[str, bytes]  # agents that the user gave as files, by the names used above


def read_trials(path: Path, task: str | None = None) -> list[Trial]:
    """`task` takes the place of any that the file names."""
    stored = read_toml(path)
    try:
        common = keyed("setting", stored, (*SETTINGS, "grid", "method", "eval"))
        grid = _section(common, "grid", SETTINGS)
        if task is not None:
            grid["task"] = [task]
        evaluation = _section(common, "eval", ("against", "games", "seed"))
        for name, values in grid.items():
            if not isinstance(values, list) or not values:
                raise refuse(f"{name} in [grid]", "a list of the values to try", values)
        methods = _methods(common.pop("method", {}), grid)
        grid = {"method": list(methods), **grid} if methods else grid
        whole("the number of trials", math.prod(map(len, grid.values())), 1, MAX_TRIALS)
        points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        trials = [_trial(point, common | _settings(point, methods), evaluation) for point in points]
        _refuse_twins(trials)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return list({trial.name: trial for trial in trials}.values())


def _section(stored: dict[str, Any], name: str, allowed: tuple[str, ...]) -> dict[str, Any]:
    section = stored.pop(name, {})
    if not isinstance(section, dict):
        raise refuse(name, f"a section, [{name}]", section)
    return keyed(f"setting in [{name}]", section, allowed)


def _methods(sections: object, grid: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """Named sets of settings, each of which is tried at every point of the grid."""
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


def _trial(point: dict[str, Any], flat: dict[str, Any], evaluation: dict[str, Any]) -> Trial:
    if len(items(flat.get("seed", 0))) > 1:
        raise InputError("a list of seeds belongs under [grid]")
    for name in point:
        if all(
            name in table for table in split_settings({"tables": flat.get("tables", [{}])}).tables
        ):
            raise InputError(f"{name} in [grid] would change nothing, as every table sets it")
    training, tables = split_settings(flat).parse()
    load_agents(training)
    files: dict[str, bytes] = {}
    settings = join_settings(training, tables) | {
        "against": [_pack(agent, files) for agent in training.against],
        "imitate": training.imitate and _pack(training.imitate, files),
    }
    if training.start_from:
        settings["start_from"] = _pack(training.start_from, files)
    rivals = parse_agents("against", evaluation.get("against", training.against))
    games = evaluation.get("games", training.eval_games or eval_curves.USUAL_GAMES)
    evaluation = {
        "against": [_pack(agent, files) for agent in dict.fromkeys(rivals)],
        "games": whole("games", games, 1, MAX_GAMES),
        "seed": parse_seed(evaluation.get("seed", 0)),
    }
    # Settings left at their defaults stay out of the name, so that it outlives new settings.
    counted = {*FIRST_OPTIONS, *settings, *(key for table in tables for key in table.as_dict())}
    given = {key: settings.get(key, flat[key]) for key in flat if key in counted}
    asked = json.dumps([given, evaluation], sort_keys=True)
    name = f"trial-{hashlib.sha256(asked.encode()).hexdigest()[:10]}"
    return Trial(name, point, settings, evaluation, files)


def _pack(agent: str, files: dict[str, bytes]) -> str:
    """The name by which a worker will find `agent`, whose file is added to `files`."""
    load_agent(agent)
    path, inside = agent_path(agent)
    if path is None:
        return agent
    data = read_bytes(path / POLICY_FILE if path.is_dir() else path, "agent")
    name = f"agents/{hashlib.sha256(data).hexdigest()[:8]}-{path.resolve().name}"
    files[name] = data
    return f"{name}:{inside}" if inside else name


def run_trial(trial: Trial) -> dict[str, bytes]:
    """Train and evaluate in a scratch folder, and return the run folder's files."""
    from ers_training.learn.trainer import Trainer

    with TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name, data in trial.files.items():
            write_whole(Path(name), data)
        folder = Path(trial.name)
        with open_run(folder, split_settings(trial.settings), resume=False) as run:
            trainer = Trainer(run, eval_curves.EvaluationGames(**trial.evaluation))
            trainer.train(lambda steps: None)
        trainer.evaluate()  # for the mean return, with or without `eval_every`
        eval_curves.write_points(folder, trainer.points)
        options = trial.evaluation | run.tables[0].as_dict()
        evaluation = evaluate(folder, games_out=folder / GAMES_FILE, **options)
        write_whole(folder / EVALUATION_FILE, json.dumps(evaluation, indent=2) + "\n")
        files = (path for path in folder.rglob("[!.]*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
