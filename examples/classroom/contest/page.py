"""The standings as one HTML file, to project."""

from collections.abc import Sequence
from pathlib import Path

from contest.games import Final
from contest.ratings import MEAN
from contest.standings import Standing

LEADERS = 10  # shown large, beside the final


def standings_page(rows: Sequence[Standing], final: Final | None) -> str:
    # Here, as each entry's process imports this module too.
    from ers_training.cli.web import game_page
    from ers_training.reports.pages import templates

    ranked = [row for row in rows if row.place]
    leaders = ranked[:LEADERS]
    ends = [end for row in leaders for end in (row.rating_low, row.rating_high) if end is not None]
    lowest, highest = min(ends, default=0), max(ends, default=1)
    return (
        templates("contest")
        .get_template("page.html")
        .render(
            leaders=leaders,
            others=ranked[LEADERS:],
            out=rows[len(ranked) :],
            games=sum(row.games for row in rows) // 2,
            mean=MEAN,
            final=final,
            player=final and game_page({}, [], final.replay),
            stem=lambda name: Path(name).stem,
            along=lambda rating: f"{(rating - lowest) / (highest - lowest):.1%}",
        )
    )
