"""Games and trials shared among worker processes."""
