"""A worker's job: to train one trial, and to evaluate it."""

import contextlib
from pathlib import Path
from tempfile import TemporaryDirectory

from ers_training import train
from ers_training.sweep.folder import UNFINISHED, write_files
from ers_training.sweep.trials import Trial


def run_in(sweep: Path, trial: Trial) -> None:
    """Train and evaluate a trial in the sweep's folder of unfinished ones, or go on with it."""
    with contextlib.chdir(sweep):
        train(Path(UNFINISHED, trial.name), resume=True, trial_games=trial.games, **trial.settings)


def evaluate_again(sweep: Path, trial: Trial) -> None:
    """Play a finished trial's final games again."""
    with contextlib.chdir(sweep):
        train(trial.name, resume=True, trial_games=trial.games, **trial.settings)


def run_elsewhere(trial: Trial) -> dict[str, bytes]:
    """Run a trial on a machine that cannot see the sweep's folder, and return its files."""
    with TemporaryDirectory() as scratch:
        write_files(Path(scratch), trial.files)
        run_in(Path(scratch), trial)
        folder = Path(scratch, UNFINISHED, trial.name)
        files = (path for path in folder.rglob("[!.]*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
