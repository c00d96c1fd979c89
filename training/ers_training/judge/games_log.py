"""A CSV with a row for each game."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ers_env.cards import MAX_SEATS
from ers_training.judge.matches import GAME
from ers_training.output.spreadsheets import csv_file
from ers_training.output.targets import sheet


def _header(named_seats: int) -> list[str]:
    seats = (f"seat_{seat}" for seat in range(named_seats))
    return ["agent", "against", "game", *(GAME.names or ()), *seats]


GAMES_SHEET = sheet(*map(_header, range(MAX_SEATS + 1)))


@contextmanager
def games_log(
    path: Path, labels: Sequence[tuple[str, str]], others: Sequence[str]
) -> Iterator[Callable[[int, np.ndarray], None]]:
    """A function that writes some games of a fixture. `labels` has the agent and opponent of each
    fixture, and `others` the other seats of a mixed table, if it is one."""

    def write_games(fixture: int, games: np.ndarray) -> None:
        names, seats = [labels[fixture][0], *others] if others else [], games.shape[1]
        for game, row in enumerate(games.ravel().tolist(), int(games["deal"][0, 0]) * seats):
            first = -game % seats  # who sits in seat 0, counted from the agent
            write((*labels[fixture], game, *row, *names[first:], *names[:first]))

    with csv_file(path, _header(len(others) + 1 if others else 0)) as write:
        yield write_games
