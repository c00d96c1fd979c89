"""Set up a virtual environment and run one job in it.

python3 quickstart.py train [flags of ers train]
python3 quickstart.py test [arguments of pytest]
python3 quickstart.py speed
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
JOBS = {  # each job's environment, what it installs, and what it runs there
    "train": (".venv", ["-e", ".[train]"], ["ers", "train"]),
    "test": (".venv", ["-e", ".[dev]"], ["pytest", "-n", "auto", "--maxprocesses", "4"]),
    "speed": (
        ".venv-speed",
        ["-e", ".[train]", "-r", "benchmarks/peers.txt"],
        ["python", "benchmarks/speed.py"],
    ),
}


def main(job: str = "", *arguments: str) -> int | str | None:
    if job not in JOBS:
        return __doc__
    name, packages, (program, *words) = JOBS[job]
    programs = ROOT / name / ("Scripts" if os.name == "nt" else "bin")
    if not list(programs.glob("pip*")):
        venv.create(ROOT / name, with_pip=True, symlinks=os.name != "nt")
    python = str(programs / "python")
    print(f"Installing into {name} ...", file=sys.stderr)
    install = [python, "-m", "pip", "install", "-q", "-c", "constraints.txt", *packages]
    return subprocess.call(install, cwd=ROOT) or subprocess.call(
        [programs / program, *words, *arguments], cwd=ROOT
    )


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
