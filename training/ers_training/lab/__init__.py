"""What the classroom's notebooks import. Each notebook's checks are in a module of their own."""

from ers_training.lab.feedback import NotWritten, check, progress, show_progress
from ers_training.lab.handing_in import hand_in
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
    "NotWritten",
    "check",
    "hand_in",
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
