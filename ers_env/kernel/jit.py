"""How the kernel is compiled and cached."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNEL = Path(__file__).parent
SOURCES = [*sorted(_KERNEL.glob("*.py")), _KERNEL.parent / "cards.py", _KERNEL.parent / "layout.py"]
STAMP = hashlib.sha256(
    b"".join(path.read_bytes() for path in SOURCES) + str(numba.config.BOUNDSCHECK).encode()
).hexdigest()[:12]

# The kernel allocates nothing, so it needs no reference counts (`_nrt`).
_FLAGS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def rule(function: Function) -> Function:
    """Compile a function into the loops that call it. To Python it stays a plain function."""
    return register_jitable(**_FLAGS)(function)


def hot(function: Function) -> Function:
    """A rule that runs in every tick, to be inlined."""
    return register_jitable(forceinline=True, **_FLAGS)(function)


def entry(function: Function) -> Function:
    """Compile a loop that Python calls, cached on disk wherever that can be written."""
    # Numba's cache misses edits to functions in other files, so the name carries their hash.
    function.__qualname__ += f"_{STAMP}"
    loop = numba.njit(nogil=True, **_FLAGS)(function)
    with suppress(RuntimeError):  # no folder can be written
        loop._cache = _ForgivingCache(function)
    return loop


class _ForgivingCache(FunctionCache):
    """A cache that is damaged, or has no room, costs a compilation and nothing more."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling can raise anything
            return self._forget()

    def save_overload(self, *arguments: Any) -> None:
        try:
            super().save_overload(*arguments)
        except Exception:
            self._forget()  # or its index could name a file with other code

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


class _CompilationListener(event.Listener):
    def on_start(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"].py_func.__qualname__.endswith(STAMP):
            _explain_the_wait()

    def on_end(self, compilation: event.Event) -> None:
        pass


@cache
def _explain_the_wait() -> None:
    logging.getLogger("ers_env").warning(
        "ers-env is compiling the game for this machine. That takes some seconds, the first time."
    )


event.register("numba:compile", _CompilationListener())
