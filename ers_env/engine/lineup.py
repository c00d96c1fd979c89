"""Who plays which seat. Every environment, evaluation and training run goes through `Lineup`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Self, TypeAlias

import numpy as np

from ers_env.actions import parse_decide
from ers_env.engine.game_setup import ORDINARY, Setup
from ers_env.engine.player import Player, new_chair
from ers_env.engine.tables import Step, Tables
from ers_env.kernel.chairs import CHAIR, STEP_TICKS
from ers_env.kernel.state import FLIP, SLAP
from ers_env.kernel.tally import TALLY
from ers_env.layout import LEVELS
from ers_env.parsing import InputError, flag, items, number, plain, refuse
from ers_env.policy import PolicyLike
from ers_env.seeds import RIVALS, policy_seed, uniforms

Opponents: TypeAlias = PolicyLike | Sequence[PolicyLike] | Mapping[Any, float]
CALLER = -1
MAX_WEIGHT = 10**12
NO_TALLIES = np.zeros(0, TALLY)


class Lineup:
    """The caller (whoever calls `step`) plays the first `callers` seats, and `policies` the rest.

    The caller decides at each tick or at each public event, and so does each policy. A table runs
    inside the kernel until one of them has to be asked. Compiled baselines are never asked. Without
    `copy`, the caller's observations are one array, which each step updates.
    """

    def __init__(
        self,
        tables: Tables,
        policies: Sequence[PolicyLike] = (),
        callers: int = 0,
        decide: str = "tick",
        copy: bool = True,
    ) -> None:
        self.tables, self.callers, self.decide = tables, callers, parse_decide(decide)
        if self.decide == "event" and len(set(tables.options.sight_ticks[:callers])) > 1:
            raise InputError(
                "decide='event' needs one sight_ms for all seats here, or one seat's step would "
                "tell another that something had happened"
            )
        self.players: list[Player] = []
        self.weights: tuple[float, ...] = ()  # if given, each deal draws its opponent by these
        self._asked: dict[int, Player] = {}  # the players that choose in Python, by their places
        self.actions = np.zeros(tables.shape, np.int64)  # each seat's action in the last tick
        self._chairs = np.zeros(tables.shape, CHAIR)
        self._rival_views = np.zeros((0, tables.shape[1], LEVELS["memory"].width), np.float32)
        self._kept = None if flag("copy", copy) else np.zeros(self._shape, np.float32)
        self._in_place = self._kept is not None and self.decide == "tick"
        self._callers_chair = new_chair(self.decide)
        self._callers_chair["is_callers"] = True
        self._chairs[:, :callers] = self._callers_chair
        self._only_ticks = self.decide == "tick" and callers == tables.shape[1]

        # A policy that is named for several seats plays them all in one call.
        keys = [policy if isinstance(policy, str) else id(policy) for policy in policies]
        distinct = dict(zip(keys, policies, strict=True))
        for policy in distinct.values():
            self.add(policy)
        self.numbers = list(map(list(distinct).index, keys))  # each policy's place in `players`
        first_seating = ([CALLER] * callers + self.numbers)[: tables.shape[1]]
        self.seating = np.tile(first_seating, (tables.num_tables, 1))

    @classmethod
    def against(cls, tables: Tables, opponents: Opponents, **settings: Any) -> Self:
        """A learner in seat 0, against one policy, one for each seat, or a weighted draw."""
        rivals = tables.options.num_players - 1
        if isinstance(opponents, Mapping):
            weights = parse_weights("the weights of opponents", list(opponents.values()))
            first, *others = opponents
            lineup = cls(tables, [first] * rivals, callers=1, **settings)
            for policy in others:
                lineup.add(policy)
            lineup.weights = weights
            return lineup
        opponents = plain(opponents)
        listed: Any = opponents if isinstance(opponents, list | tuple) else [opponents] * rivals
        if len(listed) != rivals:
            raise InputError(
                f"opponents must be one policy or a list of {rivals}, one for each other seat, "
                f"not a list of {len(listed)}"
            )
        return cls(tables, listed, callers=1, **settings)

    def add(self, policy: PolicyLike) -> None:
        """Add a policy to `players`, so that later deals can seat it."""
        player = Player(policy, self.tables.options, self._chairs.size)
        if player.is_compiled and not len(self._rival_views):
            self._rival_views = np.zeros(
                (*self.tables.shape, self._rival_views.shape[2]), np.float32
            )
        if not player.is_compiled:
            self._asked[len(self.players)] = player
        self.players.append(player)

    def deal(
        self,
        which: np.ndarray,
        game_seeds: Sequence[int | None] | None = None,
        setup: Setup = ORDINARY,
        rivals: np.ndarray | None = None,
    ) -> None:
        """Deal on the tables `which`. `rivals` seats other `players` there, after the callers."""
        if self._only_ticks:  # the caller plays every seat by ticks, so no chair needs setting
            return self.tables.deal(which, game_seeds, setup)
        seating = self.seating[which]
        if rivals is not None:
            seating[:, self.callers :] = rivals
        chairs = np.full(seating.shape, self._callers_chair)
        announce = partial(self._seat_players, which, seating, chairs)
        self.tables.deal(which, game_seeds, setup, announce if self.players else None)
        self.seating[which], self._chairs[which] = seating, chairs

    def infos(self, which: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
        """The tables' infos and, where opponents are drawn, which one each table has."""
        infos = self.tables.infos(which)
        if self.weights:
            infos["opponent"] = self.seating[which, self.callers].copy()
        return infos

    def finished(self, over: np.ndarray, views: np.ndarray) -> dict[str, np.ndarray]:
        """Describe the ended games at the tables `over`: their infos and last observations."""
        return {"table": over, **self.infos(over), "final_obs": views[over]}

    def deal_anew(self, over: np.ndarray, views: np.ndarray) -> dict[str, np.ndarray]:
        """Deal at the tables `over`, update `views`, and describe the games that ended there."""
        finished = self.finished(over, views)
        self.deal(over)
        views[over] = self.observe(over)
        return finished

    def observe(self, which: np.ndarray | None = None) -> np.ndarray:
        """The caller's observations of some tables, or of all."""
        if which is not None:
            return self.tables.observe_first(which, self.callers)
        views = self.observe(np.arange(self.tables.num_tables))
        if self._kept is None:
            return views
        self._kept[:] = views
        return self._kept

    def step(
        self,
        choices: np.ndarray,
        latencies: np.ndarray | None = None,
        watch: Callable[[], object] | None = None,
    ) -> Step:
        """Run each table until the caller must choose again. `watch` is called after each tick.

        `choices` are from `parse_step`, with a row for each table and caller's seat.
        """
        if self._only_ticks and not watch:
            return self.tables.step(choices, self.callers, latencies, self._kept)
        views, rewards = self.tables.room_for_a_step(self.callers, self._kept)
        own, each_tick = self._chairs[:, : self.callers], choices.shape[2:] == (STEP_TICKS,)
        _give(own, ..., self.decide, choices, paired=choices.ndim > 2)
        results, ended, pending = (rewards, views, NO_TALLIES), 0, 1
        while pending:
            if each_tick:  # turn the coming tick's action into a plan for that tick alone
                run = own["ticks"] % STEP_TICKS
                actions = np.take_along_axis(choices, run[..., None], 2)[..., 0]
                own["slap_at"], own["flip_from"] = (run + 1) * [actions == SLAP, actions == FLIP]
            most_ticks = 1 if watch or each_tick else STEP_TICKS
            ended_now, pending = self._play(results, latencies, most_ticks)
            ended += ended_now
            if watch:
                watch()
        if self.tables.looks_ahead:
            self.tables.look_ahead(views, self._in_place)
        return Step(views, rewards, ended)

    def advance(self, most_ticks: int, tallies: np.ndarray = NO_TALLIES) -> int:
        """Play up to `most_ticks` on tables without a caller, and count the games that end."""
        views, rewards = self.tables.room_for_a_step(0)
        return self._play((rewards, views, tallies), None, most_ticks)[0]

    def ask_policies(self) -> None:
        """Ask each policy for the choices that are due. `step` and `advance` call this."""
        if not self._asked:
            return
        chairs = self._chairs.reshape(-1)
        due = np.flatnonzero(self._chairs["due"] & ~self.tables.over[:, None])
        seated = self.seating.reshape(-1)[due]
        for place, player in self._asked.items():
            ids = due[seated == place]
            if len(ids):
                ids.flags.writeable = False
                choices = player.choose(self.tables.observe(ids, player.level), ids, player.decide)
                _give(chairs, ids, player.decide, choices, paired=choices.ndim > 1)

    def hand_over(self, *arrays: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return observations and other arrays for the caller, read-only unless `copy` is set."""
        if self._kept is not None:
            arrays = arrays[0].view(), *arrays[1:]  # the others are new
            for array in arrays:
                array.setflags(write=False)
        return arrays

    @property
    def _shape(self) -> tuple[int, int, int]:
        return self.tables.num_tables, self.callers, self.tables.layout.width

    def _play(
        self,
        results: tuple[np.ndarray, np.ndarray, np.ndarray],
        latencies: np.ndarray | None,
        most_ticks: int,
    ) -> tuple[int, int]:
        self.ask_policies()
        seats = self._chairs, self._rival_views, self.actions
        return self.tables.play(seats, results, latencies, self._in_place, most_ticks)

    def _seat_players(
        self,
        which: np.ndarray,
        seating: np.ndarray,
        chairs: np.ndarray,
        game_seeds: np.ndarray,
        decks: np.ndarray,
    ) -> None:
        """Fill in the players' `chairs`, and tell them of the games that are about to be dealt."""
        if self.weights:
            edges = np.cumsum(self.weights)
            draws = uniforms(game_seeds, 1, RIVALS) * edges[-1]
            seating[:, self.callers :] = np.searchsorted(edges, draws, side="right")
        for place in sorted(set(seating[:, self.callers :].ravel().tolist())):
            player, (rows, seats) = self.players[place], np.nonzero(seating == place)
            seeds = np.array(list(map(policy_seed, game_seeds[rows].tolist(), seats.tolist())))
            chairs[rows, seats] = player.chair
            if player.is_compiled:
                chairs["stream"][rows, seats, 0] = seeds
            else:
                player.new_game(which[rows] * self.tables.shape[1] + seats, seeds, decks[rows])


def parse_weights(name: str, value: object) -> tuple[float, ...]:
    weights = tuple(number(f"each of {name}", each, 0, MAX_WEIGHT) for each in items(value))
    if not any(weights):
        raise refuse(name, "numbers, at least one of them above 0", value)
    return weights


def _give(chairs: np.ndarray, where: Any, decide: str, choices: np.ndarray, paired: bool) -> None:
    if decide == "tick":
        chairs["action"][where] = choices
    else:
        chairs["slap_at"][where] = choices[..., 0] if paired else choices
        chairs["flip_from"][where] = choices[..., 1] if paired else 0
    chairs["due"][where] = False
