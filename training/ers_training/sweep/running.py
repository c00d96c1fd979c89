"""A worker's job: to train one trial, and to evaluate it."""

import contextlib
from pathlib import Path
from tempfile import TemporaryDirectory

from ers_agents import load_agent
from ers_env.stored import write_json
from ers_training import evaluate
from ers_training.runs.eval_curves import point_of, read_points, write_points
from ers_training.runs.folder import EVALUATION_FILE, GAMES_FILE, Run, open_run
from ers_training.settings import split_settings
from ers_training.sweep.folder import UNFINISHED, write_files
from ers_training.sweep.outcomes import read_wins
from ers_training.sweep.trials import Trial


def run_in(sweep: Path, trial: Trial) -> None:
    """It works among the sweep's unfinished trials, and goes on from a checkpoint left there."""
    from ers_training.learn.trainer import Trainer

    folder, settings = Path(UNFINISHED, trial.name), split_settings(trial.settings)
    with contextlib.chdir(sweep), open_run(folder, settings, resume=True) as run:
        if not run.finished:
            games = trial.games._replace(before=run.training.total_steps)
            Trainer(run, games).train(lambda steps: None)
        _evaluate(run, trial)


def run_elsewhere(trial: Trial) -> dict[str, bytes]:
    """For a machine that cannot see the sweep's folder. Returns the files of the trial's."""
    with TemporaryDirectory() as scratch:
        write_files(Path(scratch), trial.files)
        run_in(Path(scratch), trial)
        folder = Path(scratch, UNFINISHED, trial.name)
        files = (path for path in folder.rglob("[!.]*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _evaluate(run: Run, trial: Trial) -> None:
    """These games are also the last point of its curves. Their file marks it as finished."""
    policy, table, games = load_agent(run.agent), run.tables[0], trial.games
    policy.name = trial.name  # type: ignore[attr-defined]
    options = {"games": games.games, "seed": games.seed, "returns": True, **table.as_dict()}
    evaluation = evaluate(policy, games.against, games_out=run.folder / GAMES_FILE, **options)
    points = [point for point in read_points(run.folder) if point["steps"] < run.policy_steps]
    won = read_wins(run.folder).reshape(len(games.against), -1, table.num_players)
    for result, each in zip(evaluation["results"], won, strict=True):
        points.append(point_of(result, each, run.training.reward, run.policy_steps))
        result["mean_return"] = points[-1]["mean_return"]
    write_points(run.folder, points)
    write_json(run.folder / EVALUATION_FILE, evaluation)
