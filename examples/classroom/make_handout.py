"""Make the folder that students get: the notebooks, a wheel of the project, and the game as a page.

Building the wheel needs the network, as pip fetches the build tool.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ers_env import InputError

HERE = Path(__file__).resolve().parent


def run_module(*words: str | Path) -> None:
    done = subprocess.run(
        [sys.executable, "-m", *words], capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise InputError(f"{words[0]} {words[1]} failed:\n{done.stderr.strip()}")


def build_wheel(folder: Path) -> None:
    run_module("pip", "wheel", "--no-deps", "--wheel-dir", folder, HERE.parents[1])


def make_handout(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use, and is left alone: give a new or empty folder")
    with TemporaryDirectory() as scratch:  # so that a failure leaves no half of a handout
        draft = Path(scratch)
        build_wheel(draft)
        run_module("ers_training.cli", "web", "--out", draft / "play.html")
        for path in [*HERE.glob("[1-9]_*.ipynb"), HERE / "START_HERE.txt"]:
            shutil.copy(path, draft)
        folder.mkdir(parents=True, exist_ok=True)
        for path in draft.iterdir():
            shutil.copyfile(path, folder / path.name)
    print(f"{folder} holds", ", ".join(sorted(path.name for path in folder.iterdir())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    try:
        make_handout(parser.parse_args().folder)
    except (InputError, OSError) as error:
        parser.exit(2, f"make_handout: {error}\n")
