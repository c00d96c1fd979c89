"""The headers of the standings that 0.1 and 0.2 saved, which `--out` may replace."""

_FIRST = "place", "entry", "games", "win_rate", "low", "high", "failure"
EARLIER_STANDINGS = _FIRST, (*_FIRST, "rating", "rating_low", "rating_high")
