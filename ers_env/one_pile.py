"""`OnePile-v0`: whether to slap before the card is seen, small enough for an exact answer.

The kernel plays it. `_transitions` restates its rules as a model, for dynamic programming.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from ers_env.actions import parse_action, parse_actions
from ers_env.engine.game_setup import Setup
from ers_env.engine.snapshot import Snapshot
from ers_env.engine.tables import Tables
from ers_env.envs.copying import OwnsItsGenerator
from ers_env.envs.one_table import ONLY_TABLE
from ers_env.envs.single import decline_frameskip
from ers_env.kernel.observe import AT, PER_CARD, PER_MS
from ers_env.kernel.state import SLAP, WAIT
from ers_env.options import Options
from ers_env.parsing import InputError, as_number, parse_seed, refuse, unknown, whole
from ers_env.render.renderer import RENDER_MODES, Renderer

__all__ = ["OnePileEnv", "Solution", "State", "decode", "encode", "grade", "solve"]

LEARNER, RIVAL = 0, 1
CARDS, RANKS = 8, 6  # the rival's hand, drawn from 2 to 7
TICK_MS, RIVAL_MS, SLOWEST_MS = 100, 250, 400
MOVE_CHANCE = (0, 0, 1 / 3, 1 / 2, 1)  # the chance at each age that a gap of 3 to 5 ticks ends
NUM_STATES = 360
ROUNDING = 1e-12  # values closer than this are equal

# model[observation][action] lists (chance, next observation, reward, terminated).
Model: TypeAlias = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


class State(NamedTuple):
    """What an observation says."""

    pile: int  # face-up cards, 0 to 8
    age: int  # ticks since the gap began, 0 to 4
    slappable: bool
    flight: int  # ticks that the learner's hand has flown, 1 to 3, or 0 if it is free


class Solution(NamedTuple):
    """The optimum: its mean return, an action for each observation, and each action's value."""

    value: float  # the best mean return of an episode
    policy: np.ndarray  # an action for each observation: WAIT where both are as good
    q: np.ndarray  # the best mean return after each action, of shape (360, 2)


_STATES = [State(*each) for each in product(range(CARDS + 1), range(5), (False, True), range(4))]
_CLEARED = _STATES[0]  # an episode begins and ends with an empty table


def encode(pile: int, age: int, slappable: bool, flight: int) -> int:
    """The observation with these parts."""
    if not (0 <= pile <= CARDS and 0 <= age <= 4 and 0 <= slappable <= 1 and 0 <= flight <= 3):
        allowed = "pile 0 to 8, age 0 to 4, slappable 0 or 1 and flight 0 to 3"
        raise refuse("a state", allowed, (pile, age, slappable, flight))
    return ((pile * 5 + age) * 2 + slappable) * 4 + flight


def decode(observation: int) -> State:
    """An observation's parts."""
    if type(observation) is not int or not 0 <= observation < NUM_STATES:
        observation = whole("an observation", observation, 0, NUM_STATES - 1)
    return _STATES[observation]


class OnePileEnv(OwnsItsGenerator, gymnasium.Env):
    """A learner without cards races a reflex player for one pile.

    - Observation: one of 360 numbers, which `decode` turns into a `State`.
    - Action: 0 waits for a tick, and 1 slaps.
    - Reward: the size of the pile if it collects, less `burn` for each false slap.
    - Ending: terminated when either player collects.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 10}  # noqa: RUF012

    def __init__(
        self, latency_ms: int = 250, burn: float = 1, render_mode: str | None = None, **others: Any
    ) -> None:
        decline_frameskip(others)
        for name in others:
            raise unknown("option of OnePile-v0", name, ("latency_ms", "burn", "render_mode"))
        self.latency_ms, self.burn = _parse(latency_ms, burn)
        table = {
            "num_players": 2,
            "tick_ms": TICK_MS,
            "flip_ms": (300, 500),
            "cardless_false_slap": "free",
            "latency_ms": [self.latency_ms, RIVAL_MS],
        }
        self._tables = Tables(1, Options.parse(table))
        self._renderer = Renderer(render_mode, self._tables.options)
        self.render_mode = self._renderer.mode
        self.observation_space = gymnasium.spaces.Discrete(NUM_STATES)
        self.action_space = gymnasium.spaces.Discrete(2)
        self._actions = np.zeros(self._tables.shape, np.int64)
        self._over, self._state = True, _CLEARED

    @cached_property
    def P(self) -> Model:
        """`P[observation][action]` lists (chance, next observation, reward, terminated)."""
        return _transitions(self.latency_ms, self.burn)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        self._drop_copied_generator()
        super().reset(seed=None if seed is None else parse_seed(seed))
        hand = np.full((CARDS, 2), RIVAL)
        hand[:, 1] = self.np_random.integers(RANKS, size=CARDS)
        self._tables.deal(ONLY_TABLE, [int(self.np_random.integers(2**48))], Setup(hand, RIVAL))
        self._over = False
        self._show(self._tables.observe(ONLY_TABLE)[0].tolist())
        return encode(*self._state), {}

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._over:
            raise InputError("no episode is being played: call reset() first")
        before = self._state
        self._actions[0, LEARNER] = parse_action(action)
        self._actions[0, RIVAL] = SLAP if before.slappable else WAIT
        seen = self._tables.step(self._actions, observers=1).observations[0, LEARNER].tolist()
        reward = 0.0
        if seen[AT.collected + LEARNER]:
            reward = float(before.pile)
        elif seen[AT.landed + LEARNER] and before.pile and not before.slappable:
            reward -= self.burn
        self._over = bool(seen[AT.collected + LEARNER] or seen[AT.collected + RIVAL])
        self._show(seen)
        return encode(*self._state), reward, self._over, False, {}

    def snapshot(self) -> Snapshot:
        """The whole truth as plain JSON values. Not for policies."""
        return self._tables.snapshot()

    def render(self) -> Any:
        return self._renderer.render(self.snapshot())

    def close(self) -> None:
        self._renderer.close()

    def _show(self, seen: list[float]) -> None:
        """Take in the learner's observation of the full game."""
        age, flight = (round(seen[at] / PER_MS / TICK_MS) for at in (AT.age, AT.flight))
        self._state = State(
            round(seen[AT.pile_count] / PER_CARD), age, seen[AT.slappable] > 0, flight
        )
        if self.render_mode == "human":
            self.render()


def solve(latency_ms: int = 250, burn: float = 1) -> Solution:
    """The optimum, by dynamic programming."""
    q = _action_values(_transitions(*_parse(latency_ms, burn)))
    policy = np.where(q[:, SLAP] > q[:, WAIT] + ROUNDING, SLAP, WAIT)
    return Solution(float(q[0].max()), policy, q)


def grade(policy: ArrayLike, latency_ms: int = 250, burn: float = 1) -> float:
    """The exact value of a policy, an action for each observation, as a share of the optimum.

    0.95 passes. Where the optimum is 0, a policy that earns it gets 1 and any other 0.
    """
    try:
        slaps = parse_actions(policy, (NUM_STATES,)) == SLAP
    except InputError as error:
        raise InputError(
            f"a policy is an action for each observation, such as Q.argmax(axis=1): {error}"
        ) from None
    model = _transitions(*_parse(latency_ms, burn))
    actions = np.where(slaps, SLAP, WAIT)
    value, optimum = _action_values(model, actions)[0, actions[0]], _action_values(model)[0].max()
    return float(value / optimum if optimum > ROUNDING else value >= -ROUNDING)


def _parse(latency_ms: object, burn: object) -> tuple[int, float]:
    price = as_number(burn)
    if not 0 <= price <= sys.float_info.max:
        raise refuse("burn", "a finite number from 0 up", burn)
    return whole("latency_ms", latency_ms, 1, SLOWEST_MS), float(price)


def _action_values(model: Model, policy: np.ndarray | None = None) -> np.ndarray:
    """Work out Q for `policy`, or the best Q. No state recurs, so one backward pass does."""
    q, values = np.zeros((NUM_STATES, 2)), np.zeros(NUM_STATES)
    for observation in reversed(range(NUM_STATES)):
        for action, outcomes in model[observation].items():
            q[observation, action] = sum(
                chance * (reward if ended else reward + values[after])
                for chance, after, reward, ended in outcomes
            )
        row = q[observation]
        values[observation] = row.max() if policy is None else row[policy[observation]]
    return q


def _transitions(latency_ms: int, burn: float) -> Model:
    """Build the model. Every observation has an entry, even one that play never reaches."""

    def listed(state: State, action: int) -> list[tuple[float, int, float, bool]]:
        chances: defaultdict[tuple[int, float, bool], float] = defaultdict(float)
        for chance, after, reward in _tick(state, action, latency_ms, burn):
            chances[encode(*(after or _CLEARED)), reward, after is None] += chance
        return [(chance, *outcome) for outcome, chance in chances.items() if chance > 0]

    return {encode(*s): {action: listed(s, action) for action in (WAIT, SLAP)} for s in _STATES}


def _tick(
    state: State, action: int, latency_ms: int, burn: float
) -> Iterator[tuple[float, State | None, float]]:
    """Each outcome's chance, its state (None after a collection) and its reward."""
    pile, age, slappable, flight = state
    flying = flight > 0 or action == SLAP
    # When each hand is due, from the start of this tick. The rival sent its hand at the flip.
    due_ms = latency_ms - flight * TICK_MS if flying else np.inf
    rival_ms = RIVAL_MS - age * TICK_MS
    if slappable and min(due_ms, rival_ms) <= TICK_MS:
        wins = 0.5 if due_ms == rival_ms else float(due_ms < rival_ms)
        yield wins, None, float(pile)
        yield 1 - wins, None, 0.0
        return

    lands = due_ms <= TICK_MS
    reward = 0.0 - burn * (lands and pile > 0)
    flight = flight + 1 if flying and not lands else 0
    moves = MOVE_CHANCE[age]
    if moves < 1:
        yield 1 - moves, State(pile, age + 1, slappable, flight), reward
    if pile == CARDS:
        yield moves, None, reward
    else:
        pattern = min(pile, 2) / RANKS  # the top two ranks differ, and either would match
        yield moves * pattern, State(pile + 1, 0, True, flight), reward
        yield moves * (1 - pattern), State(pile + 1, 0, False, flight), reward
