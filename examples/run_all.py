"""Run the library examples, each in its own virtual environment, and check that each learns.

The libraries cannot share an environment, as RLlib pins an older Gymnasium.
"""

import argparse
import os
import re
import subprocess
import sys
import venv
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent


class Example(NamedTuple):
    script: str
    libraries: tuple[str, ...]
    reflex_wins: float  # its table's fair share, which the trained agent must beat


EXAMPLES = {
    "sb3": Example("sb3_ppo.py", ("stable-baselines3>=2.7", "sb3-contrib>=2.7"), 1 / 4),
    "dqn": Example("sb3_dqn.py", ("stable-baselines3>=2.7", "sb3-contrib>=2.7"), 1 / 4),
    "cleanrl": Example("cleanrl_ppo.py", (), 1 / 4),
    "aec": Example("aec_ppo.py", ("stable-baselines3>=2.7", "sb3-contrib>=2.7"), 1 / 4),
    "torchrl": Example("torchrl_ppo.py", ("torchrl>=0.15",), 1 / 4),
    "rllib": Example("rllib_ppo.py", ("ray[rllib]>=2.61",), 1 / 2),
    "tianshou": Example("tianshou_ppo.py", ("tianshou>=2.1",), 1 / 4),
    "minari": Example("minari_cloning.py", ("minari[hdf5]>=0.5.3",), 1 / 4),
}
VERSIONS = """import sys, importlib.metadata as m
print(*(f"{name} {m.version(name)}" for name in sys.argv[1:]), sep=", ")"""


def run(name: str, folder: Path) -> bool:
    """Install and train in `folder`, and say whether the agent came to beat reflex players."""
    libraries = ["torch", *EXAMPLES[name].libraries]
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(folder, with_pip=True)
    install = ["-m", "pip", "install", "-q", "-c", str(ROOT / "constraints.txt"), "-e", str(ROOT)]
    subprocess.run([python, *install, *libraries], check=True)
    names = [re.split(r"[\[>]", library)[0] for library in libraries]
    subprocess.run([python, "-c", VERSIONS, *names, "gymnasium", "pettingzoo"], check=True)

    script = ROOT / "examples" / EXAMPLES[name].script
    done = subprocess.run([python, script], cwd=folder, stdout=subprocess.PIPE, check=True)
    output = done.stdout.decode(errors="replace")
    print(output, end="", flush=True)
    lower_bound = re.search(r"^after: \S+ \[(\S+),", output, re.MULTILINE)
    return lower_bound is not None and float(lower_bound[1]) > EXAMPLES[name].reflex_wins


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(EXAMPLES)} (default: all)")
    parser.add_argument(
        "--venvs",
        type=Path,
        default=ROOT / ".venv-examples",
        metavar="DIR",
        help="where the environments are made, and kept for the next run (default: %(default)s)",
    )
    args = parser.parse_args()
    for name in set(args.names) - set(EXAMPLES):
        parser.error(f"unknown example {name!r}; allowed: {', '.join(EXAMPLES)}")

    verdicts = {}
    for name in args.names or EXAMPLES:
        print(f"== {name}", flush=True)
        try:
            verdicts[name] = (
                "learned" if run(name, args.venvs.resolve() / name) else "DID NOT LEARN"
            )
        except (subprocess.CalledProcessError, OSError) as error:
            verdicts[name] = f"FAILED: {error}"
    print("== summary", *(f"{name}: {verdict}" for name, verdict in verdicts.items()), sep="\n")
    return int(set(verdicts.values()) != {"learned"})


if __name__ == "__main__":
    sys.exit(main())
