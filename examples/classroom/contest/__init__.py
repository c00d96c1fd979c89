"""The parts of `tournament.py`."""
