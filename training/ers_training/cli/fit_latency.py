"""`ers fit-latency`: a latency from measured reaction times."""

import argparse
import glob
import os
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ers_env.latency import Latency
from ers_training.output.terminal import print_json
from ers_training.reaction_times.fit import fit_ex_gaussian, misfit
from ers_training.reaction_times.plot import check_plot_path, save_plot
from ers_training.reaction_times.reading import read_reaction_times

LAPSE = 5  # times the median: further out than any plausible tail
SMALL_MISFIT = 0.05  # matters little, even where there are enough times to be sure of it
CHANCE_MISFIT = 1.1  # over the root of the count: times from a true ex-Gaussian stay below it


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a CSV with one row for each trial"
    )
    parser.add_argument("--column", metavar="NAME", help="its heading, or its number from 1")
    parser.add_argument("--unit", metavar="ms|s", help="default: by heading and size")
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="use only such rows, or with != only the others; can be repeated",
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="save the histogram and the curve: png, svg, pdf"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    if args.plot:
        check_plot_path(args.plot)
    paths = _paths(args.files)
    found = read_reaction_times(*paths, column=args.column, unit=args.unit, where=args.where)
    latency = fit_ex_gaussian(found.ms)
    if args.plot:
        save_plot(args.plot, found.ms, latency)
    for doubt in _doubts(found.ms, latency):
        warnings.warn(f"{doubt}. Look with --plot, and leave rows out with --where", stacklevel=1)
    if args.json:
        source = {"n": len(found.ms), "column": found.column, "unit": found.unit}
        skipped = {"skipped": found.skipped, "skipped_by_reason": dict(found.reasons)}
        print_json({**latency._asdict(), **source, **skipped, "latency_ms": str(latency)})
        return
    counts = f"times used: {len(found.ms)}, rows skipped: {found.skipped}"
    print(f"# column {found.column!r}, in {found.unit}; {counts}")
    for reason, count in found.reasons.most_common():
        print(f"#   {count} skipped: {reason}")
    print(f'latency_ms = "{latency}"')


def _paths(words: list[str]) -> list[Path]:
    """Each file once. Shells on Windows leave `*.csv` to the program."""
    paths: dict[str, Path] = {}
    for word in words:
        matches = [] if Path(word).exists() else sorted(glob.glob(word))  # noqa: PTH207
        for name in matches or [word]:
            paths.setdefault(os.path.realpath(name), Path(name))
    return list(paths.values())


def _doubts(times: np.ndarray, latency: Latency) -> Iterator[str]:
    """Signs that some of the times are no reactions."""
    middle, slowest = np.median(times), times.max()
    if lapses := int((times > LAPSE * middle).sum()):
        yield (
            f"times over {LAPSE} times the median stretch tau: {lapses} here, up to "
            f"{slowest:,.0f} ms"
        )
    at_the_top = times > 0.995 * slowest
    if at_the_top.sum() >= 3 and times[~at_the_top].max(initial=0) < 0.9 * slowest:
        yield f"{at_the_top.sum()} times lie at {slowest:,.0f} ms, as time-outs would"
    gap = misfit(times, latency)
    if gap > max(SMALL_MISFIT, CHANCE_MISFIT / np.sqrt(len(times))):
        yield f"the curve fits badly: at its worst, it misplaces {gap:.0%} of the times"
