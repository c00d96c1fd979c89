"""Win rates against late sight: prints a table, and writes docs/images/late-sight.png.

Give it the folder of `ers sweep recipes/late_sight/train.toml`.
"""

import argparse
import json
import tomllib
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ers_env.files import whole_file
from ers_training import evaluate
from ers_training.output.terminal import print_table, with_interval

HERE = Path(__file__).resolve().parent
PICTURE = HERE.parents[1] / "docs" / "images" / "late-sight.png"
RECIPE = tomllib.loads((HERE / "train.toml").read_text(encoding="utf-8"))
SIGHTS_MS = [sights[0] for sights in RECIPE["grid"]["sight_ms"]]
READY_MADE, TRAINED = ("counter", "net-memory-v2"), "trained at that delay"


def measure(sweep: Path) -> dict[tuple[str, str, int], dict]:
    """The figures of each agent, against each rival, at each delay, all on the same deals."""
    results = {}
    for sight in SIGHTS_MS:
        played = evaluate(READY_MADE, RECIPE["against"], agent_sight_ms=sight, **RECIPE["eval"])
        results |= {(row["agent"], row["against"], sight): row for row in played["results"]}
    for row in json.loads((sweep / "sweep.json").read_text(encoding="utf-8"))["results"]:
        results[TRAINED, row["against"], row["settings"]["sight_ms"][0]] = row
    return results


def main(sweep: Path) -> None:
    results, table = measure(sweep), []
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, rival in zip(figure.subplots(1, 2, sharey=True), RECIPE["against"], strict=True):
        for agent, marker in zip((*READY_MADE, TRAINED), "osD", strict=True):
            rows = [results[agent, rival, sight] for sight in SIGHTS_MS]
            axes.plot(SIGHTS_MS, [row["win_rate"] for row in rows], marker=marker, label=agent)
            axes.fill_between(SIGHTS_MS, *np.array([r["win_rate_ci"] for r in rows]).T, alpha=0.2)
            cells = [with_interval(row["win_rate"], row["win_rate_ci"], ".2f") for row in rows]
            table.append([agent, rival, *cells, max(row["truncation_rate"] for row in rows)])
        axes.axhline(0.25, color="grey", linestyle=":")
        axes.set(title=f"Against three {rival} players", xlabel="how late the agent sees (ms)")
        axes.set_xticks(SIGHTS_MS)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set(ylabel="share of games won", ylim=(-0.03, 1.03))
    figure.axes[1].legend(frameon=False)
    with whole_file(PICTURE) as draft:
        figure.savefig(draft, dpi=100)
    print_table(["agent", "against", *map(str, SIGHTS_MS), "most truncated"], table, names=2)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweep", type=Path)
    main(parser.parse_args().sweep)
