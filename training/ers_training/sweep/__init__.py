"""A grid of seeds and settings, trained and evaluated in parallel."""
