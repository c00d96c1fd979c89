"""A whole training run, from its settings to its evaluation: what `ers train` calls."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ers_agents import load_agent
from ers_env import InputError
from ers_env.extras import require_extra
from ers_env.parsing import flag, items, refuse
from ers_env.stored import write_json
from ers_training.output.terminal import say
from ers_training.runs.curves import note_missing_tensorboard
from ers_training.runs.eval_curves import EvaluationGames, read_points, write_points
from ers_training.runs.folder import (
    EVALUATION_FILE,
    GAMES_FILE,
    Run,
    default_folder,
    open_run,
    spelt,
)
from ers_training.settings import GivenSettings, read_settings, split_settings

# A run's closing evaluation plays these, as well as the run's own opponents.
BASELINES = (
    *("never", "random", "sloppy", "reflex", "risk", "gambler", "counter", "shark"),
    "net-memory-v2",
)


def train(
    out: str | os.PathLike[str] | None = None,
    on_update: Callable[[dict[str, float]], object] | None = None,
    *,
    resume: bool = False,
    config: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    trial_games: EvaluationGames | None = None,
    **settings: Any,
) -> Path:
    """Train and evaluate an agent as `ers train` does, and return the run's folder.

    `out`, `resume` and `config` are the command's flags, and `settings` are the keys of a settings
    file. `on_update` is called with each new row of the curves, as a dict. `trial_games` is for
    `ers sweep`, whose trials run in silence and are evaluated on the sweep's own games.
    """
    given, resume = _given(config, settings), flag("resume", resume)
    if on_update is not None and not callable(on_update):
        raise refuse("on_update", "a function that takes a dict", on_update)
    require_extra("train")
    from ers_training.learn.trainer import Trainer, train_with_a_bar  # torch is slow to import

    with open_run(Path(out or default_folder(resume)), given, resume) as run:
        if trial_games:
            if not run.finished:
                Trainer(run, trial_games).train(on_update=on_update)
            _evaluate_trial(run, trial_games)
            return run.folder
        if run.finished:
            say(f"{run.folder} has finished; a larger --steps trains it further")
        else:
            say(_choices(run, given))
            note_missing_tensorboard()
            train_with_a_bar(run, on_update)
            say(f"The run is in {run.folder}")
            if run.agents.core:
                say(f"Its agent is {run.agent}")
        if run.training.eval_games and not run.evaluations.exists():
            _evaluate_run(run)
        return run.folder


def _given(config: Any, settings: dict[str, Any]) -> GivenSettings:
    """Merge the files' settings with the keywords, which win. Every file's tables are kept."""
    paths = [config] if isinstance(config, str) else items(config or ())
    files = [read_settings(Path(path)) for path in paths] or [GivenSettings({}, [{}])]
    own = split_settings(settings)
    training: dict[str, object] = {}
    for name, value in (item for file in files for item in file.training.items()):
        if training.setdefault(name, value) != value and name not in own.training:
            raise InputError(f"the --config files disagree on {name}: only tables may differ")
    tables = [table | options for file in files for table in file.tables for options in own.tables]
    assumed = {name: value for each in (*files, own) for name, value in each.assumed.items()}
    return GivenSettings(training | own.training, tables, assumed)


def _choices(run: Run, given: GivenSettings) -> str:
    """One line with the level, and each setting that was not given and is not at its default."""
    level = f'Training at the "{run.training.observation}" level'
    if len(run.commands) > 1:
        return f"{level}, with the run's stored settings."
    usual = vars(GivenSettings({}, [{}]).parse()[0])
    implied = [
        f"{name} {spelt(value)}"
        for name, value in vars(run.training).items()
        if value != usual[name] and name not in (*given.training, "observation")
    ]
    return f"{level}. Your settings imply {', '.join(implied)}." if implied else f"{level}."


def _evaluate_run(run: Run) -> None:
    training = run.training
    against = [*(() if training.task else BASELINES), *training.against]
    games = EvaluationGames(against, training.eval_games)
    played = (games.play(run.agent, table, training.reward, progress=True) for table in run.tables)
    write_json(run.evaluations, [each.evaluation for each in played])


def _evaluate_trial(run: Run, games: EvaluationGames) -> None:
    """Play a trial's final games, which are also the last point of its evaluation curves."""
    policy, folder, steps = load_agent(run.agent), run.folder, run.policy_steps
    policy.name = folder.name  # type: ignore[attr-defined]
    played = games.play(policy, run.tables[0], run.training.reward, games_out=folder / GAMES_FILE)
    earlier = [point for point in read_points(folder) if point["steps"] < steps]
    write_points(folder, earlier + played.points(steps))
    write_json(folder / EVALUATION_FILE, played.evaluation)  # last, as it marks the trial finished
