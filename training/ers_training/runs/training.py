"""Training a run as the commands do: torch is imported only now, and a bar shows progress."""

from ers_training.output.terminal import progress_bar
from ers_training.runs.folder import Run


def train(run: Run) -> None:
    from ers_training.learn.trainer import Trainer

    trainer = Trainer(run)
    with progress_bar(f"training {run.folder}", run.training.total_steps, trainer.done) as advance:
        trainer.train(advance)
