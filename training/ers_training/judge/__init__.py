"""How well agents play: games, their tallies, and intervals."""
