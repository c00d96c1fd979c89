"""How the kernel is compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNEL = Path(__file__).parent
SOURCES = [*sorted(_KERNEL.glob("*.py")), _KERNEL.parent / "cards.py", _KERNEL.parent / "layout.py"]
_STAMP = hashlib.sha256(
    b"".join(path.read_bytes() for path in SOURCES) + str(numba.config.BOUNDSCHECK).encode()
).hexdigest()[:12]

# The kernel allocates nothing, so it needs no reference counts (`_nrt`).
_FLAGS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}


def rule(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return numba.njit(no_cfunc_wrapper=True, **_FLAGS)(function)


def hot(function: Function) -> Function:
    """Compile a rule that runs in every tick, to be inlined."""
    return numba.njit(forceinline=True, no_cfunc_wrapper=True, **_FLAGS)(function)


def entry(function: Function) -> Function:
    """Compile a loop that Python calls, cached on disk wherever that can be written."""
    # Numba's cache misses edits to functions in other files, so the name carries their hash.
    function.__qualname__ += f"_{_STAMP}"
    try:
        return numba.njit(cache=True, nogil=True, **_FLAGS)(function)
    except RuntimeError:
        return numba.njit(nogil=True, **_FLAGS)(function)
