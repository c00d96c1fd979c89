"""A learner in seat 0 of each table, against a lineup: what the single-agent views share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ers_env.engine.game_setup import ORDINARY, Setup
from ers_env.engine.lineup import CALLER, Lineup, seat_policies
from ers_env.engine.tables import Tables
from ers_env.parsing import InputError
from ers_env.policy import PolicyLike


class Contest:
    def __init__(self, tables: Tables, opponents: PolicyLike | Sequence[PolicyLike]) -> None:
        rivals = tables.options.num_players - 1
        listed: Any = opponents if isinstance(opponents, list | tuple) else [opponents] * rivals
        if len(listed) != rivals:
            raise InputError(
                f"opponents must be one policy or a list of {rivals}, one for each other seat, "
                f"not a list of {len(listed)}"
            )
        policies, seating = seat_policies(listed)
        self.tables = tables
        self.lineup = Lineup(tables, policies, [CALLER, *seating])

    def deal(
        self,
        which: np.ndarray,
        game_seeds: Sequence[int | None] | None = None,
        setup: Setup = ORDINARY,
    ) -> np.ndarray:
        """Deal on the tables `which`, and return the learner's view of them."""
        self.tables.deal(which, game_seeds, setup)
        self.lineup.new_games(which)
        return self.observe(which)

    def observe(self, which: np.ndarray) -> np.ndarray:
        return self.tables.observe(which, np.zeros_like(which))

    def step(self, actions: np.ndarray | int) -> tuple[np.ndarray, np.ndarray, int]:
        """The learner's observations and rewards, and how many games ended."""
        chosen = self.lineup.choose()
        chosen[:, 0] = actions
        views, rewards, ended = self.tables.step(chosen, 1)
        return views[:, 0], rewards[:, 0].copy(), ended
