"""Writes the standings as one HTML file, for a projector."""

from collections.abc import Sequence

from ers_training.reports.pages import templates
from ers_training.tournament.games import Final
from ers_training.tournament.standings import MEAN, Standing
from ers_training.web.page import game_page

LEADERS = 10  # shown large, beside the final


def standings_page(rows: Sequence[Standing], final: Final | None) -> str:
    ranked = [row for row in rows if row.place]
    leaders = ranked[:LEADERS]
    ends = [end or 0 for row in leaders for end in (row.rating_low, row.rating_high)]
    lowest, highest = min(ends, default=0), max(ends, default=0) + 1
    template = templates("ers_training.tournament").get_template("page.html")
    return template.render(
        leaders=leaders,
        others=ranked[LEADERS:],
        out=rows[len(ranked) :],
        games=sum(row.games for row in rows) // 2,
        mean=MEAN,
        final=final,
        player=final and game_page(replay=final.replay),
        along=lambda rating: f"{(rating - lowest) / (highest - lowest):.1%}",
    )
