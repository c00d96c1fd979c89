"""A benchmark's saved rows as one HTML page that needs no network."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from ers_env import InputError
from ers_env.layout import LEVELS
from ers_training.bench.comparisons import best_reference
from ers_training.bench.folder import BenchFolder
from ers_training.bench.plots import latency_plot, timing_plot
from ers_training.bench.references import beside, references
from ers_training.bench.results import Profile, Result
from ers_training.bench.summary import summarise
from ers_training.output.terminal import with_interval
from ers_training.reports.pages import templates


def render_report(path: Path) -> str:
    folder = BenchFolder.read(path)
    summary, suite = summarise(folder), folder.suite
    results, shipped = summary["results"], references(suite.name)
    if not results:
        raise InputError(f"no agent in {path} has finished: run the same ers bench command again")
    fair = suite.handicap_scenario.fair_share
    pages = templates(__package__)
    pages.filters["breakable"] = _breakable
    return pages.get_template("report.html").render(
        summary,
        suite=suite,
        rows=beside(results, shipped),
        tracks=list(reversed(LEVELS)),
        rated={row["agent"]: row for row in summary["ratings"]},
        sections={each["agent"]: _section(each, results, shipped, fair) for each in results},
        with_interval=with_interval,
    )


def _section(
    result: Result, results: list[Result], shipped: Sequence[Profile], fair: float
) -> dict[str, Any]:
    anchor, name = f"agent-{results.index(result)}", result["agent"]
    best = best_reference(name, shipped)
    others = [each for each in results if each["agent"] not in (name, best and best["agent"])]
    return {
        "anchor": anchor,
        "best": best,
        "others": others,
        "latency_svg": latency_plot(result, best, others, fair, f"{anchor}-latency"),
        "timing_svg": timing_plot(result["timing"], f"{anchor}-timing"),
    }


def _breakable(name: str) -> Markup:
    """Let a name wrap at its slashes, dots and other punctuation, and not inside a word."""
    return Markup("<wbr>").join(re.split(r"(?<=[/\\:,=_])|(?=\.[a-z])", name))
