"""Which policy sits where, for the Gymnasium views, evaluation and self-play alike."""

import os
import traceback
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ers_env.actions import parse_actions
from ers_env.engine.tables import Tables
from ers_env.layout import LEVELS, parse_level
from ers_env.parsing import InputError
from ers_env.policy import PolicyLike, Public, make_policy, name_of
from ers_env.seeds import policy_seed

CALLER = -1  # a seat whose actions the caller gives
_OUR_FOLDER = f"{Path(__file__).parent}{os.sep}"


class Player:
    """One policy, held to the protocol: whatever goes wrong in it is reported by its name."""

    def __init__(self, policy: PolicyLike, tables: Tables) -> None:
        self.name = name_of(policy)
        try:
            self.policy = make_policy(policy)
        except InputError:
            raise
        except Exception as error:
            raise self._blame(error) from error
        try:
            self.level = parse_level(getattr(self.policy, "observation", "memory"))
            public = Public(tables.options, LEVELS[self.level], int(np.prod(tables.shape)))
            if hasattr(self.policy, "start"):
                self.policy.start(public)
        except Exception as error:
            raise self._blame(error) from error

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        try:
            if hasattr(self.policy, "new_game"):
                self.policy.new_game(ids, seeds, decks)
        except Exception as error:
            raise self._blame(error) from error

    def act(self, observations: np.ndarray, ids: np.ndarray) -> np.ndarray:
        try:
            return parse_actions(self.policy.act(observations, ids), ids.shape)
        except (Exception, SystemExit) as error:
            raise self._blame(error) from error

    def _blame(self, error: BaseException) -> InputError:
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        for frame in traceback.extract_tb(error.__traceback__):
            if not frame.filename.startswith(_OUR_FOLDER):  # the policy's own code
                return InputError(
                    f"policy {self.name!r} failed: {cause} ({frame.filename}, line {frame.lineno})"
                )
        return InputError(f"policy {self.name!r} failed: {cause}")


class Lineup:
    """Policies seated at `tables`. `seating[table, seat]` indexes `players`, or is CALLER.

    Change a table's seating only at a deal, and call `new_games` after every deal and
    `drop_finished` when finished tables are left undealt.
    """

    def __init__(self, tables: Tables, policies: Sequence[PolicyLike], seating: ArrayLike) -> None:
        self.tables = tables
        self.players = [Player(policy, tables) for policy in policies]
        self.seating = np.array(np.broadcast_to(seating, tables.shape), np.int64)
        self._groups: list[tuple[Player, np.ndarray, np.ndarray, np.ndarray]] = []

    def new_games(self, which: np.ndarray) -> None:
        """Tell the policies at the tables `which` that these have just been dealt."""
        records, num_players = self.tables.records, self.tables.options.num_players
        for index in np.setdiff1d(self.seating[which], CALLER):
            rows, seats = np.nonzero(self.seating[which] == index)
            tables = which[rows]
            seeds = list(map(policy_seed, records["seed"][tables].tolist(), seats.tolist()))
            decks = records["unseen"][tables].astype(np.int64)
            self.players[index].new_game(tables * num_players + seats, np.array(seeds), decks)
        self.drop_finished()

    def drop_finished(self) -> None:
        """Ask the policies only about games that are still being played."""
        live = np.where(self.tables.records["over"][:, None], CALLER, self.seating).ravel()
        self._groups = []
        for index, player in enumerate(self.players):
            ids = np.flatnonzero(live == index)
            ids.flags.writeable = False
            if len(ids):
                self._groups.append((player, ids, *np.divmod(ids, self.tables.shape[1])))

    def choose(self) -> np.ndarray:
        """This tick's actions, with a wait in each of the caller's seats."""
        actions = np.zeros(self.seating.size, np.int64)
        for player, ids, which, seats in self._groups:
            actions[ids] = player.act(self.tables.observe(which, seats, player.level), ids)
        return actions.reshape(self.tables.shape)


def seat_policies(policies: Sequence[PolicyLike]) -> tuple[list[PolicyLike], list[int]]:
    """The distinct policies, and each seat's index among them, so that each acts once a tick."""
    keys = [policy if isinstance(policy, str) else id(policy) for policy in policies]
    distinct = dict(zip(keys, policies, strict=True))
    return list(distinct.values()), [list(distinct).index(key) for key in keys]
