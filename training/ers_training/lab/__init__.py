"""What the classroom's notebooks import. Each has its exercises' checks in a module of its own."""

from ers_training.lab.feedback import check, progress, show_progress
from ers_training.lab.moments import sample_moments
from ers_training.lab.plots import (
    plot_grades,
    plot_mixes,
    plot_payoffs,
    plot_q_tables,
    plot_win_rates,
)
from ers_training.lab.watching import watch

__all__ = [
    "check",
    "plot_grades",
    "plot_mixes",
    "plot_payoffs",
    "plot_q_tables",
    "plot_win_rates",
    "progress",
    "sample_moments",
    "show_progress",
    "watch",
]
