"""For lessons that import `lab`. Its contents are in `ers_training.lab`, which a wheel carries."""

from ers_training.lab import check, plot_grades, plot_q_tables, plot_win_rates

__all__ = ["check", "plot_grades", "plot_q_tables", "plot_win_rates"]
