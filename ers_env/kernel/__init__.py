"""The rules of the game, compiled with Numba. The kernel trusts its callers to check values."""
