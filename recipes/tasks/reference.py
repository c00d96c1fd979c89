"""Train the reference results, and record their curves and CPU times for `ers report`.

    python recipes/tasks/reference.py runs/reference

It takes about 100 minutes of one core. Run it from the top of the checkout. It can be stopped at
any time: it skips the trials that are recorded, and an unfinished one goes on from its checkpoint.
To measure everything anew, delete `RECORD` first.
"""

import argparse
import csv
import re
import time
import tomllib
from itertools import product
from pathlib import Path
from typing import Any

from ers_env.files import whole_file, write_whole
from ers_training.learn.trainer import Trainer
from ers_training.runs.folder import open_run
from ers_training.settings import split_settings

SETTINGS = Path("recipes/tasks/reference.toml")
RECORD = Path("training/ers_training/reports/references.csv")
COLUMNS = "method", "task", "seed", "steps", "win_rate", "games", "cpu_seconds"


def train(folder: Path, settings: dict[str, Any]) -> list[dict[str, Any]]:
    """Train one trial, and return its evaluations. The last also has the trial's CPU time."""
    clock = folder.with_name(f"{folder.name}.seconds")
    began = time.process_time() - (float(clock.read_text()) if clock.exists() else 0)

    def note_time(steps: int) -> None:
        write_whole(clock, f"{time.process_time() - began:.1f}")

    with open_run(folder, split_settings(settings), resume=True) as run:
        trainer = Trainer(run)
        trainer.train(note_time)
    *earlier, last = map(dict, trainer.points)
    return [*earlier, last | {"cpu_seconds": round(time.process_time() - began)}]


def main(out: Path) -> None:
    common = tomllib.loads(SETTINGS.read_text(encoding="utf-8"))
    methods, grid = common.pop("method"), common.pop("grid")
    common["eval_games"] = common.pop("eval")["games"]
    recorded = RECORD.read_text(encoding="utf-8") if RECORD.exists() else ""
    rows: list[dict[str, Any]] = list(csv.DictReader(recorded.splitlines()))
    # Seed by seed, so that whatever is recorded compares the methods fairly.
    for seed, task, method in product(grid["seed"], grid["task"], methods):
        trial = {"method": method, "task": task, "seed": str(seed)}
        if any(trial.items() <= row.items() for row in rows):
            continue
        folder = out / re.sub(r"\W+", "-", " ".join(trial.values()))
        points = train(folder, common | methods[method] | {"task": task, "seed": seed})
        rows += [trial | point for point in points]
        with whole_file(RECORD) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, COLUMNS, extrasaction="ignore", lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
        print(*(rows[-1][name] for name in COLUMNS), sep="  ", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("out", type=Path, help="where the runs go")
    main(parser.parse_args().out)
