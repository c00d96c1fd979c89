"""Cores: the part of the recurrent learner that remembers. `naming` and `folder` need no torch."""
