"""Cores: the part of the recurrent learner that remembers. Importing this needs no torch."""
