"""What makes a copy of an environment safe to use."""

import copy
import multiprocessing
import os
import warnings
from typing import Any

_DEALS_OF_COPIES: set[bytes] = set()


class OwnsItsArrays:
    """A store of shared memory unpickles arrays onto its own buffers, which the kernel must not
    write to. So an unpickled environment takes copies."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(copy.deepcopy(state))


class TwinWatch:
    """A copy goes on with its original's games, so several copies all play the same ones. That
    would silently spoil a vector made of copies."""

    def __init__(self) -> None:
        self._deal, self._process, self._is_copy = os.urandom(8), os.getpid(), False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_is_copy": True}

    def check_unseeded_reset(self) -> None:
        in_a_worker = self._process != os.getpid() and multiprocessing.parent_process()
        if in_a_worker or (self._is_copy and self._deal in _DEALS_OF_COPIES):
            warnings.warn(
                "this environment was copied after a reset, so all its copies deal the same games: "
                "copy it before its first reset, or reset each copy with a seed of its own",
                stacklevel=5,
            )
        if self._is_copy:
            _DEALS_OF_COPIES.add(self._deal)
