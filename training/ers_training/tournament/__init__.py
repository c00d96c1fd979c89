"""A class tournament: hand-ins, each in a process of its own, play in groups for a rating."""
