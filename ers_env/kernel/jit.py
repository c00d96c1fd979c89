"""How the kernel is compiled and cached."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNEL = Path(__file__).parent
SOURCES = [*sorted(_KERNEL.glob("*.py")), _KERNEL.parent / "cards.py", _KERNEL.parent / "layout.py"]
STAMP = hashlib.sha256(
    b"".join(path.read_bytes() for path in SOURCES) + str(numba.config.BOUNDSCHECK).encode()
).hexdigest()[:12]

# The kernel allocates nothing, so it needs no reference counts (`_nrt`), and C never calls it.
# Numba does not promise these two options. Without them the kernel is slower, but still right.
_SAVINGS = {"_nrt": False, "no_cfunc_wrapper": True}
_FLAGS: dict[str, Any] = {"error_model": "numpy"}
with suppress(AttributeError):
    _known = dir(numba.core.cpu.CPUTargetOptions)
    _FLAGS |= {name: value for name, value in _SAVINGS.items() if name in _known}


def rule(function: Function) -> Function:
    """Compile a function into the loops that call it. To Python it stays a plain function."""
    return register_jitable(**_FLAGS)(function)


def hot(function: Function) -> Function:
    """Compile a function as `rule` does, and inline it. This is for what runs in every tick."""
    return register_jitable(forceinline=True, **_FLAGS)(function)


def entry(function: Function) -> Function:
    """Compile a loop that Python calls, cached on disk wherever that can be written."""
    # Numba's cache misses edits to functions in other files, so the name carries their hash.
    function.__qualname__ += f"_{STAMP}"
    try:
        loop = numba.njit(nogil=True, cache=True, **_FLAGS)(function)
    except RuntimeError:  # no folder can be written
        return numba.njit(nogil=True, **_FLAGS)(function)
    if not numba.config.DISABLE_JIT:
        loop.compile = partial(_compile_despite_the_cache, loop, loop.compile)
    return loop


def _compile_despite_the_cache(loop: Any, compile_loop: Callable[[Any], Any], types: Any) -> Any:
    """If the cache is damaged or has no room, delete the loop's files from it and try again."""
    for _ in ("loading", "saving"):  # each can fail once; code that was not saved stays in memory
        try:
            return compile_loop(types)
        except Exception:  # unpickling can raise anything
            for path in Path(loop.stats.cache_path).glob(f"*.{loop.__name__}_{STAMP}-*"):
                with suppress(OSError):
                    path.unlink()
    return compile_loop(types)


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
