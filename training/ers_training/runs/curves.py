"""Learning curves, a row for each update: as CSV, as a picture and for TensorBoard.

All three are by-products: the checkpoint holds the rows, and a run goes on without them.
"""

import math
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from ers_agents.policy_file import read_tensors
from ers_env import InputError
from ers_env.files import whole_file
from ers_training.migrations.runs import migrate_checkpoint
from ers_training.output.spreadsheets import csv_file
from ers_training.output.terminal import optional_file, say

CSV_FILE, PICTURE = "curves.csv", "curves.png"
CHECKPOINT_VERSION = 2
MAX_CHECKPOINT_BYTES = 8 * 2**30  # above that of the largest network that the settings allow
COLUMNS = (
    "steps",
    "seconds",
    "reward",  # for each 1,000 steps
    "pile_share",
    "games",  # played to the end in this update; a game that was cut does not count
    "win_rate",
    "rating",
    "learning_rate",
    "entropy",
    "value_loss",
    "approx_kl",
    "imitation_loss",
)
PANELS = {
    "reward": "reward per 1,000 steps",
    "pile_share": "share of piles",
    "win_rate": "win rate, last 100 games or more",
    "rating": "league rating (Elo)",
}


def read_checkpoint(path: Path) -> tuple[dict[str, np.ndarray], dict]:
    """A checkpoint's arrays, of which `curves` is one, and its metadata."""
    arrays, about = read_tensors(path, "checkpoint", CHECKPOINT_VERSION, MAX_CHECKPOINT_BYTES)
    return migrate_checkpoint(arrays, about), about


def read_rows(checkpoint: Path) -> np.ndarray:
    rows = read_checkpoint(checkpoint)[0].get("curves", np.zeros(0))
    if rows.shape[1:] != (len(COLUMNS),) or not np.isfinite(rows[:, 0]).all():
        raise InputError(f"{checkpoint} is damaged: it holds no curves")
    return rows


def write_csv(path: Path, rows: np.ndarray) -> None:
    with optional_file(path), csv_file(path, COLUMNS) as write:
        for steps, *figures in rows.tolist():
            write([int(steps), *map(_rounded, figures)])


def _rounded(figure: float) -> float | None:
    return None if math.isnan(figure) else float(f"{figure:.6g}")


@cache
def note_missing_tensorboard() -> None:
    """Say, once in each process, that no TensorBoard logs will be written, if that is so."""
    if not find_spec("tensorboard"):
        say("note: no TensorBoard logs will be written. To get them: pip install tensorboard")


def add_to_tensorboard(path: Path, figures: dict[str, float]) -> None:
    """Append one update, if TensorBoard is installed.

    This avoids TensorBoard's own file writer, which fails badly on a full disk.
    """
    if not find_spec("tensorboard"):
        return
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.summary.writer.record_writer import RecordWriter

    event = Event(wall_time=time.time(), step=int(figures["steps"]))
    for name, figure in figures.items():
        event.summary.value.add(tag=name, simple_value=figure)
    with optional_file(path):
        path.parent.mkdir(exist_ok=True)
        with path.open("ab") as file:
            RecordWriter(file).write(event.SerializeToString())


def write_picture(path: Path, rows: np.ndarray, fair_share: float) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    curves = dict(zip(COLUMNS, rows.T, strict=True))
    curves["win_rate"] = recent_win_rate(curves["games"], curves["win_rate"])
    shown = [name for name in PANELS if name != "rating" or np.isfinite(curves[name]).any()]
    figure = Figure(figsize=(3.8 * len(shown), 3.2), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(shown), sharex=True), shown, strict=True):
        axes.plot(curves["steps"], curves[name], marker="." if len(rows) < 30 else None)
        is_share = name in ("pile_share", "win_rate")
        axes.axhline(fair_share if is_share else 0, color="grey", linestyle=":")
        axes.set(title=PANELS[name], xlabel="steps", ylim=(-0.02, 1.02) if is_share else None)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.spines[["top", "right"]].set_visible(False)
    with optional_file(path), whole_file(path) as draft:
        figure.savefig(draft, dpi=110)


def recent_win_rate(games: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """The win rate at each update, over enough earlier updates to count a hundred games."""
    played = np.append(0, np.nancumsum(games))
    won = np.append(0, np.nancumsum(games * rates))
    start = (np.searchsorted(played, played[1:] - 100, side="right") - 1).clip(0)
    counted = played[1:] - played[start]
    return (won[1:] - won[start]) / np.where(counted > 0, counted, np.nan)
