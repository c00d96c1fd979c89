"""`ers fit-latency`: a latency from measured reaction times."""

import argparse
import glob
import os
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ers_env import measured_latency
from ers_env.latency import Latency, parse_latency
from ers_training.cli.flags import add_encoding_flag
from ers_training.output.targets import PLOT, check_target
from ers_training.output.terminal import print_json
from ers_training.reaction_times.drill import sloppiness
from ers_training.reaction_times.fit import fit_ex_gaussian, misfit
from ers_training.reaction_times.plot import save_plot
from ers_training.reaction_times.reading import read_reaction_times

LAPSE = 5  # a time this many times the median lies beyond any plausible tail
SMALL_MISFIT = 0.05  # a smaller misfit matters little, even if it is certain
CHANCE_MISFIT = 1.1  # n times from a true ex-Gaussian misfit by less than this / sqrt(n)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a CSV or workbook with one row for each trial"
    )
    parser.add_argument("--column", metavar="NAME", help="its heading, or its number from 1")
    parser.add_argument("--unit", metavar="ms|s", help="default: by heading and size")
    add_encoding_flag(parser, "the encoding of the files, such as cp932 (default: a guess)")
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="use only such rows, or with != only the others; * is any value; can be repeated",
    )
    parser.add_argument(
        "--measured", action="store_true", help="print the times' quantiles in place of a fit"
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="save the histogram and the curve: png, svg, pdf"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> None:
    check_target("--plot", args.plot, PLOT)
    paths = _paths(args.files)
    found = read_reaction_times(
        *paths, column=args.column, unit=args.unit, where=args.where, encoding=args.encoding
    )
    fit = None if args.measured else fit_ex_gaussian(found.ms)
    latency = fit or parse_latency(measured_latency(found.ms))
    if args.plot:
        save_plot(args.plot, found.ms, latency)
    for doubt in _doubts(found.ms, fit):
        warnings.warn(doubt, stacklevel=1)
    errors = sloppiness(found.slaps)
    shares = {name: round(wrong / cards, 3) for name, (wrong, cards) in errors.items()}
    rival = "sloppy:" + ",".join(f"{name}={share:g}" for name, share in shares.items())
    skipped = found.reasons.total()
    if args.json:
        source = {"n": len(found.ms), "column": found.column, "unit": found.unit}
        source |= {"skipped": skipped, "skipped_by_reason": dict(found.reasons)}
        source |= {"remarks": found.remarks}
        model = (fit._asdict() if fit else {}) | {"latency_ms": str(latency)}
        print_json({**model, **source, **shares, **({"against": rival} if shares else {})})
        return
    counts = f"times used: {len(found.ms)}, rows skipped: {skipped}"
    print(f"# column {found.column!r}, in {found.unit}; {counts}")
    for reason, count in found.reasons.most_common():
        print(f"#   {count} skipped: {reason}")
    for remark in found.remarks:
        print(f"# {remark}")
    print(f'latency_ms = "{latency}"')
    if errors:
        print(*_remarks(errors, found.slaps["other", True]), f'against = ["{rival}"]', sep="\n")


def _remarks(errors: dict[str, tuple[int, int]], other_slaps: int) -> Iterator[str]:
    """Say where `sloppy`'s parameters come from, as comments for a settings file."""
    for name, cards in ("miss", "patterns missed"), ("fooled", "near misses slapped"):
        counted = "{} of {}".format(*errors[name]) if name in errors else "not measured"
        yield f"# {cards}: {counted}" + f", so {name} keeps its default" * (name not in errors)
    if other_slaps:
        yield f"# other cards slapped, which sloppy never does: {other_slaps}"


def _paths(words: list[str]) -> list[Path]:
    """List each file once, and expand patterns. Shells on Windows leave `*.csv` to the program."""
    paths: dict[str, Path] = {}
    for word in words:
        matches = [] if Path(word).exists() else sorted(glob.glob(word))  # noqa: PTH207
        for name in matches or [word]:
            paths.setdefault(os.path.realpath(name), Path(name))
    return list(paths.values())


def _doubts(times: np.ndarray, fit: Latency | None) -> Iterator[str]:
    """Yield signs that some of the times are no reactions, or that they follow another curve."""
    middle, slowest = np.median(times), times.max()
    advice = "Look with --plot, and leave rows out with --where"
    if lapses := int((times > LAPSE * middle).sum()):
        yield f"times over {LAPSE} times the median: {lapses}, up to {slowest:,.0f} ms. {advice}"
    at_the_top = times > 0.995 * slowest
    if at_the_top.sum() >= 3 and times[~at_the_top].max(initial=0) < 0.9 * slowest:
        yield f"{at_the_top.sum()} times lie at {slowest:,.0f} ms, as time-outs would. {advice}"
    if fit and (gap := misfit(times, fit)) > max(SMALL_MISFIT, CHANCE_MISFIT / len(times) ** 0.5):
        yield (
            f"the curve fits badly: at its worst, it misplaces {gap:.0%} of the times. "
            "Look with --plot, or give --measured to use the times as they are"
        )
