"""Register the race with OpenSpiel as "ers_race", and check our solver against OpenSpiel's.

OpenSpiel needs every chance event as a node of a tree, so `rules` states the race again. It shares
only the latencies with our model, and leaves no landing out: keep the race small.
"""

import argparse
import json
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from ers_env import SLAP, WAIT, race

# The parameters and their defaults. Change them as in load_game("ers_race(latency_1=quick)").
SMALL_RACE = {
    "pile": 4,
    "chance": 0.8,
    "burn": 1,
    "latency_0": "human",
    "latency_1": "330/54/66",
    "shortest_gap_ms": 400,
    "longest_gap_ms": 800,
    "tick_ms": 200,
}
GAME_TYPE = pyspiel.GameType(
    short_name="ers_race",
    long_name="Egyptian Rat Screw: the race for one card",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=2,
    min_num_players=2,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=False,
    provides_observation_tensor=False,
    parameter_specification=SMALL_RACE,
)
CHANCE, TERMINAL = pyspiel.PlayerId.CHANCE, pyspiel.PlayerId.TERMINAL
Strategy = Callable[[Mapping[str, np.ndarray]], Any]


class Node(NamedTuple):
    player: int
    views: tuple[str, ...]  # each seat's information state
    number: float = 0  # the chance of outcome 1, or at the end seat 0's reward


def view(seat: int, age: float, sent: np.ndarray, landed: np.ndarray) -> str:
    """An information state, as JSON: the seat, and the fields that a strategy reads."""
    return json.dumps([seat, int(age), sent.astype(int).tolist(), landed.astype(int).tolist()])


def rules(game: "RaceGame") -> Generator[Node, int, None]:
    """Yields each node of one race, and is sent the action or the outcome that follows it."""
    options, burnt, flown = game.options, np.zeros(2), [None, None]
    sent, landed = np.zeros((2, 2, options.ticks), bool)
    shortest, longest = options.flip_ms

    def node(player: int, number: float = 0) -> Node:
        views = tuple(view(seat, age, sent[seat], landed[[seat, 1 - seat]]) for seat in (0, 1))
        return Node(player, views, number)

    def happens(chance: float) -> Generator[Node, int, bool]:
        return bool((yield node(CHANCE, chance)) if 0 < chance < 1 else chance)

    for tick, age in enumerate(range(0, longest, options.tick_ms)):
        for seat in 0, 1:
            if flown[seat] is None and (yield node(seat)) == SLAP:
                sent[seat, tick], flown[seat] = True, 0
        for seat in 0, 1:
            if flown[seat] is not None:
                lands = game.landed_within(seat, flown[seat])[options.tick_ms]
                flown[seat] += options.tick_ms
                if (yield from happens(lands)):
                    landed[seat, tick], flown[seat] = True, None
                    burnt[seat] += options.burn
        gaps_left = (longest - age) // options.tick_ms
        if age + options.tick_ms >= shortest and (yield from happens(1 / gaps_left)):
            break

    gains = -burnt
    if (yield from happens(options.chance)):
        first, second = (game.landed_within(seat, flown[seat] or 0) for seat in (0, 1))
        second_is_later = 1 - second + np.diff(second, prepend=0) / 2  # a tie draws lots
        second_wins = yield from happens(1 - np.diff(first, prepend=0) @ second_is_later)
        gains[int(second_wins)] += options.pile + 1 + burnt.sum()
    else:
        gains -= [options.burn * (each is not None) for each in flown]
    yield node(TERMINAL, (gains[0] - gains[1]) / 2)


class RaceGame(pyspiel.Game):
    def __init__(self, parameters: Mapping[str, Any] | None = None) -> None:
        given = SMALL_RACE | dict(parameters or {})
        self.keywords = {name: given[name] for name in ("pile", "chance", "burn", "tick_ms")} | {
            "latency_ms": [given["latency_0"], given["latency_1"]],
            "flip_ms": [given["shortest_gap_ms"], given["longest_gap_ms"]],
        }
        self.options = options = race.parallel_env(**self.keywords).options
        most = (options.pile + 1) / 2 + options.burn * options.ticks
        info = pyspiel.GameInfo(2, 2, 2, -most, most, 0.0, max_game_length=2 * options.ticks)
        super().__init__(GAME_TYPE, info, given)
        self.node, self.landed_within = cache(self._node), cache(self._landed_within)

    def new_initial_state(self) -> "RaceState":
        return RaceState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "RaceObserver":
        return RaceObserver()

    def _node(self, history: tuple[int, ...]) -> Node:
        playing = rules(self)
        return [next(playing), *map(playing.send, history)][-1]

    def _landed_within(self, seat: int, flown_ms: int) -> np.ndarray:
        """The chance that a hand, after so long a flight, lands within 0, 1, 2, ... ms more."""
        latency = self.options.latency_ms[seat]
        slowest = max(each.mean + 30 * each.deviation for each in self.options.latency_ms)
        chances = latency.cdf(flown_ms + np.arange(slowest + self.options.tick_ms + 1))
        return (chances - chances[0]) / (1 - chances[0]) if flown_ms else chances


class RaceState(pyspiel.State):
    """OpenSpiel keeps the history, from which all else follows."""

    @property
    def node(self) -> Node:
        return self.get_game().node(tuple(self.history()))

    def current_player(self) -> int:
        return self.node.player

    def is_terminal(self) -> bool:
        return self.node.player == TERMINAL

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(0, 1 - self.node.number), (1, self.node.number)]

    def returns(self) -> list[float]:
        return [self.node.number, -self.node.number] if self.is_terminal() else [0, 0]

    def _legal_actions(self, player: int) -> list[int]:
        return [WAIT, SLAP]

    def _apply_action(self, action: int) -> None:
        pass

    def _action_to_string(self, player: int, action: int) -> str:
        return (("no", "yes") if player == CHANCE else ("wait", "slap"))[action]

    def __str__(self) -> str:
        return self.history_str()


class RaceObserver:
    tensor, dict = None, {}

    def set_from(self, state: RaceState, player: int) -> None:
        pass

    def string_from(self, state: RaceState, player: int) -> str:
        return state.node.views[player]


pyspiel.register_game(GAME_TYPE, RaceGame)


def as_policy(strategies: Sequence[Strategy], views: Iterable[str]) -> pyspiel.TabularPolicy:
    """A strategy for each seat, as OpenSpiel's policy."""
    table = {}
    for each in views:
        seat, age, sent, landed = json.loads(each)
        seen = {"age": [age], "flight": [0], "sent": [sent], "landed": [landed]}
        slaps = float(np.squeeze(strategies[seat]({key: np.array(seen[key]) for key in seen})))
        table[each] = [(WAIT, 1 - slaps), (SLAP, slaps)]
    return pyspiel.TabularPolicy(table)


def as_strategy(policy: pyspiel.Policy, seat: int) -> Strategy:
    """One seat's part of OpenSpiel's policy."""

    def strategy(seen: Mapping[str, np.ndarray]) -> list[float]:
        rows = zip(seen["age"], seen["sent"], seen["landed"], strict=True)
        return [dict(policy.get_state_policy(view(seat, *row)))[SLAP] for row in rows]

    return strategy


def compare(name: str, iterations: int) -> dict[str, list[float]]:
    """For some pairs of strategies: the value and the exploitability, by OpenSpiel and by us."""
    game = pyspiel.load_game(name)
    tree = pyspiel.convert_to_cached_tree(game)  # it spares CFR the calls into Python
    solver = pyspiel.CFRPlusSolver(tree)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    found = solver.tabular_average_policy()
    pairs = {
        "OpenSpiel's CFR+": [as_strategy(found, seat) for seat in (0, 1)],
        "race.solve": race.solve(**game.keywords).strategies,
        "from 400 ms": [lambda seen: seen["age"] >= 400] * 2,
        "coin flips": [lambda seen: 0.5] * 2,
    }
    rows = {}
    for label, pair in pairs.items():
        policy = as_policy(pair, found.policy_table())
        rows[label] = [
            pyspiel.expected_returns(tree.new_initial_state(), policy, -1, True)[0],
            race.value(*pair, **game.keywords),
            pyspiel.exploitability(tree, policy),
            race.exploitability(*pair, **game.keywords),
        ]
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="ers_race", help="as for pyspiel.load_game")
    parser.add_argument("--iterations", type=int, default=1000, help="of CFR+")
    rows = compare(**vars(parser.parse_args()))
    print(f"{'':16} {'value':^19} {'exploitability':^19}")
    print(f"{'both seats play':16}", *["OpenSpiel      ours"] * 2)
    for label, figures in rows.items():
        print(f"{label:16}", *(f"{figure:9.5f}" for figure in figures))
