"""The checks that stand between callers' actions and the kernel."""

import numpy as np
from numpy.typing import ArrayLike

from ers_env.kernel.state import FLIP, SLAP, WAIT
from ers_env.latency import MAX_MS
from ers_env.parsing import InputError, refuse

ALLOWED = "0 (WAIT), 1 (SLAP) or 2 (FLIP)"


def parse_action(action: object) -> int:
    value = action.tolist() if hasattr(action, "tolist") else action  # NumPy's or PyTorch's
    if not isinstance(value, int) or value not in (WAIT, SLAP, FLIP):
        raise refuse("an action", ALLOWED, action)
    return int(value)


def parse_actions(actions: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    array = _array("actions", actions, shape)
    if array.dtype.kind not in "biu":
        raise InputError(f"actions must be integers, {ALLOWED}, not {array.dtype} values")
    checked = np.require(array, np.int64, ("C", "W"))
    if checked.view(np.uint64).max(initial=0) > FLIP:  # a negative one wraps round to huge
        raise refuse("an action", ALLOWED, array[(array < WAIT) | (array > FLIP)][0])
    return checked


def parse_hand_latencies(latency_ms: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """Whole milliseconds for chosen hands, and -1 where the table draws."""
    allowed = f"numbers from 0 to {MAX_MS:,}, with -1 or NaN for a draw"
    array = _array("latency_ms", latency_ms, shape)
    if array.dtype.kind not in "iuf":
        raise refuse("latency_ms", allowed, latency_ms)
    array = np.where(np.isnan(array), -1.0, array)
    bad = ((array < 0) & (array != -1)) | (array > MAX_MS)
    if bad.any():
        raise refuse("latency_ms", allowed, array[bad][0])
    return np.floor(array + 0.5).astype(np.int64, order="C")


def _array(name: str, values: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    try:
        array = np.asarray(values)
    except ValueError:
        raise refuse(name, f"an array of shape {shape}", values) from None
    if values is None:
        raise refuse(name, f"an array of shape {shape}", values)
    if array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    return array
