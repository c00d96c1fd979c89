"""What a policy is, and how one is found by name."""

import copy
import inspect
from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ers_env.kernel.entry import draw_uniforms
from ers_env.layout import Layout, Seen
from ers_env.options import Options
from ers_env.parsing import InputError, as_number, choice, keyed, refuse, spelling

ENTRY_POINT_GROUP = "ers_env.policies"


class Public(NamedTuple):
    """What a policy is told before play. Row ids lie in `range(num_ids)`."""

    options: Options
    layout: Layout
    num_ids: int


class Policy:
    """Maps a batch of observations to a batch of actions. Subclass it and write `act`.

    A row's id stays the same for one seat of one table. Each environment plays a shallow copy of
    the policy, so make any state in `start`, not in `__init__`.
    """

    observation = "memory"

    def start(self, public: Public) -> None:
        """Called once, before any game."""
        self.options, self.layout = public.options, public.layout
        self._streams = np.zeros(public.num_ids, np.uint64)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        """Called at each deal, with each row's own seed and its deck's count of each rank."""
        if not hasattr(self, "_streams"):
            raise InputError("its start method must call super().start(public)")
        self._streams[ids] = seeds

    def act(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        """An action for each row: 0 or False waits, 1 or True slaps, 2 flips."""
        raise NotImplementedError("a policy needs an act(observations, ids) method")

    def random(self, ids: np.ndarray) -> np.ndarray:
        """A draw from [0, 1) for each row, from that row's own stream."""
        streams, draws = self._streams[ids], np.empty(len(ids))
        draw_uniforms(streams, draws)
        self._streams[ids] = streams
        return draws


PolicyLike: TypeAlias = str | Policy | type[Policy] | Callable[[Seen], ArrayLike]


class FunctionPolicy(Policy):
    """A plain function from named fields to actions. It may have an `observation` attribute."""

    def __init__(self, function: Callable[[Seen], ArrayLike]) -> None:
        self.function, self.name = function, name_of(function)
        self.observation = getattr(function, "observation", "memory")

    def act(self, observations: np.ndarray, ids: np.ndarray) -> ArrayLike:
        return self.function(self.layout.read(observations))


@cache
def _registered() -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=ENTRY_POINT_GROUP)}


def policy_names() -> list[str]:
    """The names that installed packages have registered."""
    return sorted(_registered())


def make_policy(policy: PolicyLike) -> Policy:
    """A policy of one's own from a name such as `"risk:min_pile=8"`, an object or a function."""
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
        raise InputError(f"{text!r} is no policy's name: load it with ers_agents.load_agent")
    name = choice("policy", name, policy_names())
    factory = _registered()[name].load()
    pairs = [each.split("=") for each in listed.replace(":", ",").split(",") if each.strip()]
    if any(len(pair) != 2 for pair in pairs) or len({spelling(p[0]) for p in pairs}) < len(pairs):
        raise InputError(f"parameters in {text!r} must be key=value, each once, apart by commas")
    given = keyed(f"parameter of {name}", dict(pairs), inspect.signature(factory).parameters)
    return factory(**{key: _value(value) for key, value in given.items()})


def _value(text: str) -> float | str:
    number = as_number(text)
    return number if number == number else text.strip()
