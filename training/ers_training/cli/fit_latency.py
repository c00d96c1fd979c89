"""`ers fit-latency`: a latency from measured reaction times."""

import argparse
import warnings
from pathlib import Path

import numpy as np

from ers_training.output import print_json
from ers_training.reaction_times.fit import fit_ex_gaussian
from ers_training.reaction_times.reading import read_reaction_times

LAPSE = 5  # times the median: further out than any plausible tail


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="TIMES.csv", help="one row for each trial")
    parser.add_argument("--column", metavar="NAME", help="its heading, or its number from 1")
    parser.add_argument("--unit", metavar="ms|s", help="default: by heading and size")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    times, column, unit, skipped = read_reaction_times(args.file, args.column, args.unit)
    latency = fit_ex_gaussian(times)
    if lapses := int((times > LAPSE * np.median(times)).sum()):
        warnings.warn(
            f"times over {LAPSE} times the median stretch tau: {lapses} here, up to "
            f"{times.max():,.0f} ms. Delete any rows that are instructions or pauses",
            stacklevel=1,
        )
    if args.json:
        source = {"n": len(times), "column": column, "unit": unit, "skipped": skipped}
        print_json({**latency._asdict(), **source, "latency_ms": str(latency)})
    else:
        print(f"# column {column!r}, in {unit}; times used: {len(times)}, rows skipped: {skipped}")
        print(f'latency_ms = "{latency}"')
