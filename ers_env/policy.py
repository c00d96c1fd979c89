"""What a policy is, and how one is found by name."""

import copy
import inspect
from collections.abc import Callable
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ers_env.actions import parse_decide, parse_plans
from ers_env.kernel.chairs import STEP_TICKS, planned_action
from ers_env.kernel.entry import draw_uniforms
from ers_env.layout import Layout, Seen
from ers_env.options import Options
from ers_env.parsing import InputError, as_number, choice, keyed, parameters, refuse

ENTRY_POINT_GROUP = "ers_env.policies"


class Public(NamedTuple):
    """What a policy is told before play. Row ids lie in `range(num_ids)`."""

    options: Options
    layout: Layout
    num_ids: int


class Policy:
    """Maps a batch of observations to a batch of choices. Subclass it and write `act`, which
    chooses at every tick, or `plan`, which chooses at each public event.

    A row's id stays the same for one seat of one table. Each environment plays a shallow copy of
    the policy, so make any state in `start`, not in `__init__`.
    """

    observation = "memory"

    @cached_property
    def decide(self) -> str:
        """`"tick"` for a policy with its own `act`, and `"event"` for one that plans."""
        return "event" if type(self).act is Policy.act else "tick"

    def start(self, public: Public) -> None:
        """Prepare to play. It is called once, before any game."""
        self.options, self.layout = public.options, public.layout
        self._streams = np.zeros(public.num_ids, np.uint64)
        self._steps = np.zeros((public.num_ids, 3), np.int8)  # when to slap, to flip; ticks run

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        """Begin a game in each row, given its own seed and its deck's count of each rank."""
        if not hasattr(self, "_streams"):
            raise InputError("its start method must call super().start(public)")
        self._streams[ids], self._steps[ids] = seeds, 0

    def act(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        """An action for each row: 0 or False waits, 1 or True slaps, 2 flips.

        Unless it is overridden, it carries out the plans of `plan`, and must see every tick.
        """
        seen, steps = self.layout.read(observations), self._steps[ids]
        news = (seen["age"] == 0) | seen["landed"].any(axis=1)
        begins = np.flatnonzero(news | (steps[:, 2] % STEP_TICKS == 0))
        if len(begins):
            plans = parse_plans(self.plan(observations[begins], ids[begins]), begins.shape)
            steps[begins] = 0
            steps[begins, : plans.ndim] = plans.reshape(len(begins), -1)
        steps[:, 2] += 1
        self._steps[ids] = steps
        slap_at, flip_from, tick = steps.T
        return planned_action(slap_at, flip_from * (self.options.flip == "manual"), tick)

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        """For each row that begins a step, the tick of the step in which to slap: 1 is now, and 0
        waits. A second column says from which tick to flip."""
        raise NotImplementedError("a policy needs an act or a plan method, of observations and ids")

    def random(self, ids: np.ndarray) -> np.ndarray:
        """A draw from [0, 1) for each row, from that row's own stream."""
        streams, draws = self._streams[ids], np.empty(len(ids))
        draw_uniforms(streams, draws)
        self._streams[ids] = streams
        return draws

    def _compiled_chair(self) -> np.ndarray | None:
        """A `kernel.chairs.CHAIR` with which the kernel plays this policy itself, if it can."""
        return None


PolicyLike: TypeAlias = str | Policy | type[Policy] | Callable[[Seen], ArrayLike]


class FunctionPolicy(Policy):
    """A plain function from named fields to choices. It may have `observation` and `decide`."""

    def __init__(self, function: Callable[[Seen], ArrayLike]) -> None:
        self.function, self.name = function, name_of(function)
        self.observation = getattr(function, "observation", "memory")
        self.decide = decide_of(function)

    def act(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        return (super().act if self.decide == "event" else self.plan)(observations, ids)

    def plan(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        return self.function(self.layout.read(observations))


def decide_of(policy: object) -> str:
    return parse_decide(getattr(policy, "decide", "tick"))


@cache
def _registered() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}


def policy_names() -> list[str]:
    """The names that installed packages have registered."""
    return sorted(_registered())


def make_policy(policy: PolicyLike) -> Policy:
    """Make a fresh policy from a name such as `"risk:min_pile=8"`, an object or a function."""
    made: Any = _look_up(policy) if isinstance(policy, str) else policy
    if isinstance(made, type) and hasattr(made, "act"):
        return made()
    if hasattr(made, "act"):
        return copy.copy(made)
    if callable(made):
        return FunctionPolicy(made)
    raise refuse("a policy", "a name, a Policy or a function of the named fields", policy)


def name_of(policy: PolicyLike) -> str:
    """What messages and results call a policy."""
    if isinstance(policy, str):
        return policy
    name = getattr(policy, "name", None)
    return name if isinstance(name, str) else getattr(policy, "__name__", type(policy).__name__)


def _look_up(text: str) -> Any:
    name, _, listed = text.partition(":")
    if "/" in name or name.endswith((".py", ".safetensors")):
        raise InputError(f"{text!r} is not a policy's name: load it with ers_agents.load_agent")
    name = choice("policy", name, policy_names())
    factory = _registered()[name].load()
    allowed = inspect.signature(factory).parameters
    given = keyed(f"parameter of {name}", parameters(text, listed), allowed)
    return factory(**{key: _value(value) for key, value in given.items()})


def _value(text: str) -> float | str:
    number = as_number(text)
    return number if number == number else text
