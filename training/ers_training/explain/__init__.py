"""Why one agent beats another: hybrids of the two are played, and their win rates compared."""
