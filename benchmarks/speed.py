"""Measure us and the peers in one run, and write the docs' tables and plot."""

import os
import platform
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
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
import whole_runs  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402

from ers_env import BatchEnv, ers_v0  # noqa: E402
from ers_env.files import whole_file, write_whole  # noqa: E402

DOCS = Path(__file__).resolve().parent.parent / "docs"
PAGE = DOCS / "speed.md"  # each table replaces what follows the comment with its name
FIRST_STEPS = {
    "`BatchEnv`": "import ers_env; e = ers_env.BatchEnv(1); e.reset(); e.step([[0] * 4])",
    "`ERS-v0`": "import gymnasium; e = gymnasium.make('ers_env:ERS-v0'); e.reset(); e.step(0)",
}
SIZES = [4**power for power in range(9)]
LIBRARIES = ["numpy", "numba", "gymnasium", "pettingzoo", "pgx", "jax", "open_spiel"]
LIBRARIES += ["torch", "stable_baselines3"]
KUHN, LEDUC = "Pgx Kuhn poker", "Pgx Leduc hold'em"
RPS, SPIEL = "PettingZoo rock-paper-scissors `env()`", "OpenSpiel Leduc poker"
BARE_SPIEL = f"{SPIEL}, bare replay"
Pair = tuple[str, np.ndarray, str, np.ndarray]  # our name and rates, and then the peer's
SCALED = "`copy=False`", "`copy=True`", "only filling a new array", "`copy=False`, two threads"


def against_peers() -> list[Pair]:
    ours = {
        "`BatchEnv(copy=False)`": (play.batch(copy=False), KUHN),
        "`BatchEnv(copy=False)`, uniform actions": (play.batch(play.uniform, copy=False), KUHN),
        "`BatchEnv`": (play.batch(), KUHN),
        "`BatchEnv`, uniform actions": (play.batch(play.uniform), KUHN),
        "`make_vec` against `reflex`": (play.vector(), LEDUC),
        "`make_vec` against `reflex`, uniform actions": (play.vector(play.uniform), LEDUC),
        "`make_vec(copy=False)` against `reflex`": (play.vector(copy=False), LEDUC),
        "`make_vec` against `counter`": (play.vector(opponents="counter"), LEDUC),
        "`make_vec` against `shark`": (play.vector(opponents="shark"), LEDUC),
        "`ers_v0.env()`": (play.aec(ers_v0.env()), RPS),
        "`ers_v0.raw_env()`": (play.aec(ers_v0.raw_env()), SPIEL),
        "`ers_v0.raw_env()` again": (play.aec(ers_v0.raw_env()), BARE_SPIEL),
        "only filling a new array": (play.ceiling(), KUHN),
    }
    peers = {
        KUHN: play.pgx_game("kuhn_poker"),
        LEDUC: play.pgx_game("leduc_holdem"),
        RPS: play.aec(pettingzoo.make("aec", "classic/rps-v2")),
        SPIEL: play.open_spiel_game("leduc_poker", bare=False),
        BARE_SPIEL: play.open_spiel_game("leduc_poker", bare=True),
    }
    rate = play.rates({name: run for name, (run, _) in ours.items()} | peers)
    return [(name, rate[name], peer, rate[peer]) for name, (_, peer) in ours.items()]


def game_times() -> list[str]:
    """How much game a second of each kind of step plays, beside the first."""
    rate = play.rates(
        {
            "ticks": play.game_time(play.sensible, 400),
            "ticks, `sight_ms=800`": play.game_time(play.sensible, 400, sight_ms=800),
            "ticks, `copy=False`": play.game_time(play.sensible, 400, copy=False),
            "events": play.game_time(play.sensible_plans, 100, decide="event"),
            "events, `copy=False`": play.game_time(
                play.sensible_plans, 100, decide="event", copy=False
            ),
        }
    )
    return [
        f"{name} | {np.median(each) / 86_400:.1f} | {play.ratio(each, rate['ticks'])}"
        for name, each in rate.items()
    ]


def scaling(tables: int) -> tuple[float, ...]:
    """Nanoseconds for one table's step in each of `SCALED`, and its bytes of state."""
    ticks = int(np.clip(2**20 // tables, 100, 2000))
    batch = partial(play.batch, tables=tables, ticks=ticks)
    runs = batch(copy=False), batch(), play.ceiling(tables, ticks)
    found = play.rates(dict(zip(SCALED, runs, strict=False)))
    use_cores(2)
    found |= play.rates({SCALED[-1]: batch(copy=False, num_threads=2)})
    use_cores(1)
    tracemalloc.start()
    env = BatchEnv(tables)
    env.reset(seed=0)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return tables, *(4e9 / np.median(found[name]) for name in SCALED), held / tables


def start_up(code: str) -> str:
    """Seconds to import and step in a new process: with an empty cache, then with a warm one."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            start, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, "-c", code], env=environment, check=True)
            seconds.append(time.perf_counter() - start)
    return " | ".join(f"{each:.1f}" for each in seconds)


def table(header: str, rows: list[str]) -> str:
    rule = " | ".join(["---"] * len(header.split("|")))
    return "".join(f"| {line} |\n" for line in [header, rule, *rows])


def plot(pairs: list[Pair], sizes: list[tuple[float, ...]]) -> None:
    figure = Figure(figsize=(12, 4.6), layout="constrained")
    bars, lines = figure.subplots(1, 2)
    places = np.arange(len(pairs))
    bars.barh(places - 0.2, [np.median(pair[1]) for pair in pairs], 0.4, label="ers-env")
    bars.barh(
        places + 0.2, [np.median(pair[3]) for pair in pairs], 0.4, label="its peer", color="silver"
    )
    bars.set_yticks(places, [pair[0].replace("`", "") for pair in pairs])
    bars.set(xscale="log", xlabel="agent steps a second, one core")
    bars.invert_yaxis()
    tables, *times, _ = zip(*sizes, strict=True)
    for label, each in zip(SCALED, times, strict=True):
        lines.loglog(tables, each, marker="o", label=label.replace("`", ""))
    lines.set(xlabel="tables", ylabel="nanoseconds for one table's step")
    for axes in (bars, lines):
        axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    with whole_file(DOCS / "images" / "speed.png") as draft:
        figure.savefig(draft, dpi=100)


def main() -> None:
    pairs, sizes = against_peers(), [scaling(size) for size in SIZES]
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    tables = {
        "peers": table(
            "ours | million agent steps a second | peer | the peer's | ratio",
            [
                f"{name} | {np.median(ours) / 1e6:.2f} | {peer} | {np.median(theirs) / 1e6:.2f} | "
                f"{play.ratio(ours, theirs)}"
                for name, ours, peer, theirs in pairs
            ],
        ),
        "steps": table("a step of `BatchEnv` | days of game in a second | ratio", game_times()),
        "sizes": table(
            " | ".join(["tables", *SCALED, "bytes held for a table"]),
            [" | ".join(f"{figure:,.0f}" for figure in row) for row in sizes],
        ),
        "training": table(
            "training | thousand steps a second | ratio | seconds to win 0.95 against `reflex`",
            whole_runs.training_rows(),
        ),
        "commands": table("command | CPU seconds, with start-up", whole_runs.command_rows()),
        "start": table(
            "import, reset and first step | seconds, the first time | later",
            [f"{name} | {start_up(code)}" for name, code in FIRST_STEPS.items()],
        ),
        "versions": f"Measured with Python {platform.python_version()}, {versions}.\n",
    }
    page = PAGE.read_text(encoding="utf-8")
    for name, text in tables.items():
        print(text)
        start, end = f"<!-- {name} -->\n\n", "\n<!-- end -->"
        before, rest = page.split(start)
        page = before + start + text + rest[rest.index(end) :]
    write_whole(PAGE, page)
    plot(pairs, sizes)


if __name__ == "__main__":
    main()
