"""What makes a copy of an environment safe to use."""

import copy
from typing import Any

import gymnasium
import numpy as np

from ers_env.engine.tables import Tables

ASSIGNED = -1  # Gymnasium's `np_random_seed` once a caller has set `np_random`


class OwnsItsArrays:
    """A store of shared memory unpickles arrays onto its own buffers, which the kernel must not
    write to. So an unpickled environment takes copies of all that it holds, except itself."""

    def __setstate__(self, state: dict[str, Any] | tuple[dict[str, Any], ...]) -> None:
        named = state[0] | state[1] if isinstance(state, tuple) else state  # the second are slots
        for name, value in copy.deepcopy(named, {id(self): self}).items():
            setattr(self, name, value)


class OwnsItsGenerator(OwnsItsArrays):
    """Gymnasium's `np_random`, which a copy gives up if its first call is a reset."""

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
