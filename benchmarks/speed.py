"""Time ers-env and its peers in one run, and write the speed page's tables and picture."""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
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
from matplotlib.figure import Figure  # noqa: E402

from ers_env import BatchEnv, ers_v0, race  # noqa: E402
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
SCALED = "`copy=False`", "`copy=True`", "only filling a new array", "`copy=False`, two threads"

KUHN, LEDUC, CARTPOLE = "Pgx Kuhn poker", "Pgx Leduc hold'em", "Gymnasium `CartPole-v1`"
RPS, SPIEL = "PettingZoo rock-paper-scissors", "OpenSpiel Leduc poker"
BARE_SPIEL = f"{SPIEL}, bare replay"
PEERS: dict[str, Callable[[], play.Run]] = {
    KUHN: lambda: play.pgx_game("kuhn_poker"),
    LEDUC: lambda: play.pgx_game("leduc_holdem"),
    RPS: lambda: play.aec(pettingzoo.make("aec", "classic/rps-v2")),
    CARTPOLE: lambda: play.single("CartPole-v1"),
    SPIEL: lambda: play.open_spiel_game("leduc_poker", bare=False),
    BARE_SPIEL: lambda: play.open_spiel_game("leduc_poker", bare=True),
}
OURS: dict[str, tuple[Callable[[], play.Run], str]] = {
    "`BatchEnv(copy=False)`": (lambda: play.batch(copy=False), KUHN),
    "`BatchEnv(copy=False)`, uniform actions": (lambda: play.batch(play.uniform, copy=False), KUHN),
    "`BatchEnv`": (play.batch, KUHN),
    "`BatchEnv`, uniform actions": (lambda: play.batch(play.uniform), KUHN),
    "`make_vec` against `reflex`": (play.vector, LEDUC),
    "`make_vec` against `reflex`, uniform actions": (lambda: play.vector(play.uniform), LEDUC),
    "`make_vec` against `shark`": (lambda: play.vector(opponents="shark"), LEDUC),
    "`Autopilot` on events": (play.piloted, LEDUC),
    '`Autopilot` on events, `"lookahead"`': (lambda: play.piloted(observation="lookahead"), LEDUC),
    "`ERS-v0` on events": (lambda: play.single("ers_env:ERS-v0", decide="event"), CARTPOLE),
    "`ers_v0.env()`": (lambda: play.aec(ers_v0.env()), RPS),
    "`ers_v0.env()` on events": (lambda: play.aec(ers_v0.env(decide="event")), RPS),
    "the README's loop": (play.readme_loop, RPS),
    "`race.env()`": (lambda: play.aec(race.env()), RPS),
    "`ers_v0.raw_env()`": (lambda: play.aec(ers_v0.raw_env()), SPIEL),
    "`ers_v0.raw_env()` again": (lambda: play.aec(ers_v0.raw_env()), BARE_SPIEL),
}


def peers_table(rounds: int, wanted: list[str] | None = None) -> str:
    """Our rows beside their peers. `wanted` keeps the rows whose names hold any of its words."""
    ours = {name: row for name, row in OURS.items() if any(each in name for each in wanted or [""])}
    makers = {name: make for name, (make, _) in ours.items()}
    makers |= {peer: PEERS[peer] for _, peer in ours.values()}
    runs = {name: make() for name, make in makers.items()}
    play.rates(runs, 1)  # the first round loads or compiles the kernel
    rate = play.rates(runs, rounds)
    millions = {name: f"{np.median(each) / 1e6:#.3g}" for name, each in rate.items()}
    rows = [
        [name, millions[name], peer, millions[peer], play.ratio(rate[name], rate[peer])]
        for name, (_, peer) in ours.items()
    ]
    return table(["ours", "million agent steps a second", "peer", "the peer's", "ratio"], rows)


def steps_table(rounds: int) -> str:
    """How much game a second of each kind of step plays, beside plain ticks."""
    ticks = partial(play.game_time, play.sensible, 400)
    events = partial(play.game_time, play.sensible_plans, 100, decide="event")
    runs = {
        "ticks": ticks(),
        "ticks, `sight_ms=800`": ticks(sight_ms=800),
        "ticks, `copy=False`": ticks(copy=False),
        "events": events(),
        'events, `"lookahead"`': events(observation="lookahead"),
    }
    rate = play.rates(runs, rounds)
    rows = [
        [name, f"{np.median(each) / 86_400:.1f}", play.ratio(each, rate["ticks"])]
        for name, each in rate.items()
    ]
    return table(["a step of `BatchEnv`", "days of game in a second", "ratio"], rows)


def imagining_table(rounds: int) -> str:
    stepping = 'ten event steps at the `"memory"` level'
    runs = {stepping: play.ten_event_steps()}
    runs |= {
        f'imagining, at the `"{each}"` level': play.imagining(each) for each in ("memory", "known")
    }
    ms = {name: 1000 * play.IMAGINED / each for name, each in play.rates(runs, rounds).items()}
    rows = [
        [name, f"{np.median(each):.1f}", play.ratio(each, ms[stepping])]
        for name, each in ms.items()
    ]
    return table([f"{play.IMAGINED:,} tables", "milliseconds", "ratio"], rows)


def sizes_table(rounds: int) -> str:
    rows = [[f"{figure:,.0f}" for figure in scaling(size, rounds)] for size in SIZES]
    return table(["tables", *SCALED, "bytes held for a table"], rows)


def scaling(tables: int, rounds: int) -> tuple[float, ...]:
    """The tables, nanoseconds for one table's step in each of `SCALED`, and a table's bytes."""
    ticks = int(np.clip(2**20 // tables, 100, 2000))
    batch = partial(play.batch, tables=tables, ticks=ticks)
    runs = batch(copy=False), batch(), play.ceiling(tables, ticks)
    found = play.rates(dict(zip(SCALED, runs, strict=False)), rounds)
    use_cores(2)
    found |= play.rates({SCALED[-1]: batch(copy=False, num_threads=2)}, rounds)
    use_cores(1)
    tracemalloc.start()
    env = BatchEnv(tables)
    env.reset(seed=0)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return tables, *(4e9 / np.median(found[name]) for name in SCALED), held / tables


def training_table(rounds: int) -> str:
    import whole_runs  # it imports PyTorch, which the other tables do not need

    goal = f"seconds to win {whole_runs.GOAL} against `reflex`"
    rows = whole_runs.training_rows(min(rounds, 3))
    return table(["training", "thousand steps a second", "ratio", goal], rows)


def commands_table(_: int) -> str:
    import whole_runs

    return table(["command", "CPU seconds, with start-up"], whole_runs.command_rows())


def start_table(_: int) -> str:
    rows = [[name, *start_up(code)] for name, code in FIRST_STEPS.items()]
    return table(["import, reset and first step", "seconds, the first time", "later"], rows)


def start_up(code: str) -> list[str]:
    """Seconds to import and step in a new process: with an empty cache, then with a warm one."""
    seconds = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(2):
            start, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
            subprocess.run([sys.executable, "-c", code], env=environment, check=True)
            seconds.append(f"{time.perf_counter() - start:.1f}")
    return seconds


def versions(_: int) -> str:
    named = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    return f"Measured with Python {platform.python_version()}, {named}.\n"


PARTS: dict[str, Callable[[int], str]] = {
    "versions": versions,
    "peers": peers_table,
    "steps": steps_table,
    "imagining": imagining_table,
    "sizes": sizes_table,
    "training": training_table,
    "commands": commands_table,
    "start": start_table,
}


def table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def around(part: str) -> tuple[str, str, str]:
    """The page's text before a part, the part itself, and the text after it."""
    before, start, rest = PAGE.read_text(encoding="utf-8").partition(f"<!-- {part} -->\n\n")
    text, end, after = rest.partition("\n<!-- end -->")
    return before + start, text, end + after


def columns(part: str) -> list[tuple[str, ...]]:
    """The columns of one of the page's tables, without their headings."""
    rows = [line.strip("| ").split(" | ") for line in around(part)[1].splitlines()[2:]]
    return list(zip(*rows, strict=True))


def plot() -> None:
    """Draw the figures that the page holds now."""
    figure = Figure(figsize=(12, 5.4), layout="constrained")
    bars, lines = figure.subplots(1, 2)
    names, ours, _, theirs, _ = columns("peers")
    places = np.arange(len(names))
    bars.barh(places - 0.2, np.array(ours, float) * 1e6, 0.4, label="ers-env")
    bars.barh(places + 0.2, np.array(theirs, float) * 1e6, 0.4, label="its peer", color="silver")
    bars.set_yticks(places, [name.replace("`", "") for name in names])
    bars.set(xscale="log", xlabel="agent steps a second, one core")
    bars.invert_yaxis()
    tables, *times, _ = np.char.replace(columns("sizes"), ",", "").astype(float)
    for label, each in zip(SCALED, times, strict=True):
        lines.loglog(tables, each, marker="o", label=label.replace("`", ""))
    lines.set(xlabel="tables", ylabel="nanoseconds for one table's step")
    for axes in (bars, lines):
        axes.legend(frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    with whole_file(DOCS / "images" / "speed.png") as draft:
        figure.savefig(draft, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="default: all")
    about = "only print the rows beside the peers whose names hold one of these words"
    parser.add_argument("--rows", nargs="+", metavar="WORD", help=about)
    parser.add_argument("--rounds", type=int, default=11)
    args = parser.parse_args()
    if args.rows:
        print(peers_table(args.rounds, args.rows))
        return
    for part in args.parts:
        print(text := PARTS[part](args.rounds), flush=True)
        before, _, after = around(part)
        write_whole(PAGE, before + text + after)
    plot()


if __name__ == "__main__":
    main()
