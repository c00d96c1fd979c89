"""Make up a class's entries, to rehearse `ers tournament`. Each file's name says what it does."""

import argparse
import shutil
from importlib.resources import files
from pathlib import Path

from ers_env import InputError
from ers_env.parsing import whole

GAMBLES = """def policy(seen):
    after_flip = seen["age"] + seen["latency_mean"] > seen["longest_gap"]
    worth_it = (seen["pile_count"] >= {}) & ~seen["collect_next"]
    return seen["slappable"] | (worth_it & after_flip)
"""
COUNTS = """def policy(seen):
    return seen["slappable"] | ((seen["next_chance"] == 1) & (seen["age"] >= {}))
"""
PLANS = """import numpy as np

def policy(seen):
    tick = 1 + np.maximum(0, {} - seen["age"]) // seen["tick"]
    return np.where(seen["slappable"], 1, (seen["next_chance"] == 1) * tick).astype(int)

policy.decide = "event"
"""
LOOKS = """def policy(seen):
    return seen["slappable"] & (seen["age"] >= {})
"""
BROKEN = {
    "slow": "import time\n\n" + LOOKS.format(0).replace("return", "time.sleep(0.01)\n    return"),
    "typo": LOOKS.format(0).replace("slappable", "slapable"),
}
KINDS = [
    ("gambles_from", GAMBLES, range(4, 16)),
    ("counts_at", COUNTS, range(200, 800, 100)),
    ("plans_at", PLANS, range(300, 700, 100)),
    ("looks_after", LOOKS, range(0, 300, 100)),
]
NETWORK = files("ers_agents") / "weights" / "net-memory-v1.safetensors"


def make_entries(folder: Path, size: int) -> None:
    """`size` sound entries, of which one in six is a network, and then the broken ones."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use, and is left alone: give a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, size + 1):
        if number % 6 == 0:
            shutil.copyfile(str(NETWORK), folder / f"{number:02}_network.safetensors")
            continue
        turn, kind = divmod(number - 1 - number // 6, len(KINDS))
        name, code, values = KINDS[kind]
        value = values[turn % len(values)]
        (folder / f"{number:02}_{name}_{value}.py").write_text(code.format(value))
    for name, code in BROKEN.items():
        (folder / f"{name}.py").write_text(code)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("--size", default=60, help="how many work; two more do not (default: 60)")
    args = parser.parse_args()
    try:
        make_entries(args.folder, whole("size", args.size, 1, 999))
    except (InputError, OSError) as error:
        parser.exit(2, f"make_entries: {error}\n")
