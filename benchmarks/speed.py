"""Measure us and the peers in one run, and write the docs' tables and plot."""

import os
import platform
import subprocess
import sys
import tempfile
import time
import tracemalloc
from importlib.metadata import version
from pathlib import Path

CORES = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


def use_cores(count: int) -> None:
    if CORES:
        os.sched_setaffinity(0, sorted(CORES)[-count:])


use_cores(1)  # before any library starts threads

import contenders as play  # noqa: E402
import numpy as np  # noqa: E402
import pettingzoo  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402

from ers_env import BatchEnv, ers_v0  # noqa: E402
from ers_env.files import whole_file, write_whole  # noqa: E402

DOCS = Path(__file__).resolve().parent.parent / "docs"
ROUNDS = 11
SIZES = [4**power for power in range(9)]
LIBRARIES = "numpy", "numba", "gymnasium", "pettingzoo", "pgx", "jax", "open_spiel"
KUHN, LEDUC = "Pgx Kuhn poker", "Pgx Leduc hold'em"
RPS, SPIEL = "PettingZoo rock-paper-scissors `env()`", "OpenSpiel Leduc poker"
BARE_SPIEL = f"{SPIEL}, bare replay"


def rates(runs: dict[str, play.Run]) -> dict[str, float]:
    """Median agent steps a second. The runs take turns, so that any disturbance hits all."""
    found: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(ROUNDS):
        for name, run in runs.items():
            found[name].append(run())
    return {name: float(np.median(each)) for name, each in found.items()}


def against_peers() -> list[tuple[str, float, str, float]]:
    ours = {
        "`BatchEnv`, sensible play": (play.batch(), KUHN),
        "`BatchEnv`, uniform actions": (play.batch(play.uniform), KUHN),
        "`make_vec`, sensible play": (play.vector(), LEDUC),
        "`make_vec`, uniform actions": (play.vector(play.uniform), LEDUC),
        "`ers_v0.env()`": (play.aec(ers_v0.env()), RPS),
        "`ers_v0.raw_env()`": (play.aec(ers_v0.raw_env()), SPIEL),
        "`ers_v0.raw_env()` again": (play.aec(ers_v0.raw_env()), BARE_SPIEL),
        "ceiling: only filling the array": (play.ceiling(), KUHN),
    }
    peers = {
        KUHN: play.pgx_game("kuhn_poker"),
        LEDUC: play.pgx_game("leduc_holdem"),
        RPS: play.aec(pettingzoo.make("aec", "classic/rps-v2")),
        SPIEL: play.open_spiel_game("leduc_poker", bare=False),
        BARE_SPIEL: play.open_spiel_game("leduc_poker", bare=True),
    }
    rate = rates({name: run for name, (run, _) in ours.items()} | peers)
    return [(name, rate[name], peer, rate[peer]) for name, (_, peer) in ours.items()]


def scaling(tables: int) -> tuple[int, float, float, float, float]:
    """Nanoseconds for one table's step (one thread, two, the ceiling), and its bytes of state."""
    ticks = int(np.clip(2**20 // tables, 100, 2000))
    one = rates(
        {"one": play.batch(tables=tables, ticks=ticks), "fill": play.ceiling(tables, ticks)}
    )
    use_cores(2)
    two = rates({"two": play.batch(tables=tables, threads=2, ticks=ticks)})
    use_cores(1)
    tracemalloc.start()
    env = BatchEnv(tables)
    env.reset(seed=0)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return tables, 4e9 / one["one"], 4e9 / two["two"], 4e9 / one["fill"], held / tables


def start_up() -> list[float]:
    """Seconds to import and step in a new process: with an empty cache, then with a warm one."""
    code = "import ers_env; e = ers_env.BatchEnv(1); e.reset(); e.step([[0] * 4])"
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            start, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, "-c", code], env=environment, check=True)
            seconds.append(time.perf_counter() - start)
    return seconds


def table(header: str, rows: list[str]) -> str:
    rule = " | ".join(["---"] * len(header.split("|")))
    return "".join(f"| {line} |\n" for line in [header, rule, *rows])


def plot(pairs: list[tuple[str, float, str, float]], sizes: list[tuple[float, ...]]) -> None:
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    bars, lines = figure.subplots(1, 2)
    places = np.arange(len(pairs))
    bars.barh(places - 0.2, [pair[1] for pair in pairs], 0.4, label="ers-env")
    bars.barh(places + 0.2, [pair[3] for pair in pairs], 0.4, label="its peer", color="silver")
    bars.set_yticks(places, [pair[0].replace("`", "") for pair in pairs])
    bars.set(xscale="log", xlabel="agent steps a second, one core")
    bars.invert_yaxis()
    tables, *times, _ = zip(*sizes, strict=True)
    for label, each in zip(["one thread", "two threads", "ceiling"], times, strict=True):
        lines.loglog(tables, each, marker="o", label=label)
    lines.set(xlabel="tables", ylabel="nanoseconds for one table's step")
    for axes in (bars, lines):
        axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    with whole_file(DOCS / "images" / "speed.png") as draft:
        figure.savefig(draft, dpi=100)


def main() -> None:
    pairs, sizes, (cold, warm) = against_peers(), [scaling(size) for size in SIZES], start_up()
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    parts = [
        table(
            "ours | million agent steps a second | peer | the peer's | ratio",
            [
                f"{n} | {r / 1e6:.2f} | {p} | {pr / 1e6:.2f} | {r / pr:.1f}×"
                for n, r, p, pr in pairs
            ],
        ),
        table(
            "tables | ns for a table's step | with two threads | ceiling | bytes held for a table",
            [" | ".join(f"{figure:,.0f}" for figure in row) for row in sizes],
        ),
        f"Import and first step take {warm:.1f} s, and {cold:.0f} s the first time, to compile.\n",
        f"Measured with Python {platform.python_version()}, {versions}.\n",
    ]
    write_whole(DOCS / "_speed.md", text := "\n".join(parts))
    plot(pairs, sizes)
    print(text)


if __name__ == "__main__":
    main()
