"""What makes a copy of an environment safe to use."""

import copy
from typing import Any, Self

import gymnasium
import numpy as np

from ers_env.engine.tables import Tables

ASSIGNED = -1  # Gymnasium's `np_random_seed` once a caller has set `np_random`


class OwnsItsArrays:
    """An environment that copies all that it holds when it is unpickled.

    A store of shared memory, such as Ray's, unpickles arrays onto its own buffers, and the kernel
    must not write to those.
    """

    def __setstate__(self, state: Any, memo: dict[int, Any] | None = None) -> None:
        named = state[0] | state[1] if isinstance(state, tuple) else state  # a pair holds slots too
        for name, value in copy.deepcopy(named, memo or {id(self): self}).items():
            setattr(self, name, value)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copy the state once. Without this, `deepcopy` and `__setstate__` would each copy it."""
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__setstate__(self.__getstate__(), memo)
        return twin


class OwnsItsGenerator(OwnsItsArrays):
    """An environment with `np_random`. A copy that is first reset gets a fresh generator."""

    _tables: Tables
    _np_random: np.random.Generator | None = None
    _np_random_seed: int | None = None

    @property
    def np_random(self) -> np.random.Generator:
        return gymnasium.Env.np_random.fget(self)  # type: ignore[attr-defined]

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random, self._np_random_seed = generator, ASSIGNED
        self._tables.is_new_copy = False

    def _drop_copied_generator(self) -> None:
        if self._tables.is_new_copy:
            self._np_random = self._np_random_seed = None
