"""The rules of the game, once, compiled with Numba. Only checked values may come in."""
