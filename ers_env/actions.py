"""Checks of callers' actions, so that no bad one reaches the kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete
from numpy.typing import ArrayLike

from ers_env.kernel.chairs import STEP_TICKS, planned_action
from ers_env.kernel.state import FLIP, SLAP, WAIT
from ers_env.latency import MAX_MS
from ers_env.parsing import InputError, choice, refuse

DECISIONS = ("tick", "event")
NUM_PLANS = STEP_TICKS + 1
ALLOWED = "0 (WAIT), 1 (SLAP) or 2 (FLIP)"
ALLOWED_PLANS = f"0 to wait, or 1 to {STEP_TICKS} for a tick of the step"
_WHOLE = int, np.integer


def parse_decide(decide: object) -> str:
    return choice("decide", decide, DECISIONS)


def action_space(decide: str, manual_flips: bool) -> Discrete | MultiDiscrete:
    """The action space of one seat."""
    if decide == "tick":
        return Discrete(3 if manual_flips else 2)
    return MultiDiscrete([NUM_PLANS, NUM_PLANS]) if manual_flips else Discrete(NUM_PLANS)


def parse_action(action: object) -> int:
    value = action.tolist() if hasattr(action, "tolist") else action  # an array or a tensor
    if not isinstance(value, int) or value not in (WAIT, SLAP, FLIP):
        raise _bad_action(value)
    return int(value)


def parse_actions(actions: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    return _up_to(FLIP, _array("actions", actions, shape), "actions", ALLOWED, _bad_action)


def parse_plans(plans: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """Check plans. Each is the tick in which to slap, or a pair: that, and when to flip."""
    array = _array("plans", plans, shape, (*shape, 2))
    return _up_to(STEP_TICKS, array, "plans", ALLOWED_PLANS, _bad_plan)


def parse_choices(decide: str, choices: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    return (parse_plans if decide == "event" else parse_actions)(choices, shape)


def parse_step(decide: str, choices: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """Check what `step` was given: actions, plans or, on event steps, an action for each tick."""
    if decide == "tick":
        return parse_actions(choices, shape)
    array = _array("plans", choices, shape, (*shape, 2), each_tick := (*shape, STEP_TICKS))
    return (
        parse_actions(array, each_tick) if array.shape == each_tick else parse_plans(array, shape)
    )


def parse_choice(decide: str, chosen: Any) -> int | list[int]:
    """Check one seat's choice. Return its action, its plan as a pair, or its action each tick."""
    if decide == "tick":
        return parse_action(chosen)
    if isinstance(chosen, _WHOLE) and 0 <= chosen <= STEP_TICKS:  # the usual case, made quick
        return [int(chosen), 0]
    plan = parse_step(decide, chosen, ()).tolist()
    return plan if isinstance(plan, list) else [plan, 0]


def tick_by_tick(pairs: np.ndarray) -> np.ndarray:
    """Plans as an action for each tick of the step."""
    slap_at, flip_from = np.split(pairs, 2, axis=-1)
    return planned_action(slap_at, flip_from, np.arange(1, STEP_TICKS + 1))  # type: ignore[arg-type, return-value]


def parse_hand_latencies(latency_ms: ArrayLike, shape: tuple[int, ...]) -> np.ndarray:
    """Round the latencies given with a step to milliseconds. -1 means "draw one"."""
    allowed = f"numbers from 0 to {MAX_MS:,}, with -1 or NaN for a draw"
    array = _array("latency_ms", latency_ms, shape)
    if array.dtype.kind not in "iuf":
        raise refuse("latency_ms", allowed, latency_ms)
    array = np.where(np.isnan(array), -1.0, array)
    bad = ((array < 0) & (array != -1)) | (array > MAX_MS)
    if bad.any():
        raise refuse("latency_ms", allowed, array[bad][0])
    return np.floor(array + 0.5).astype(np.int64, order="C")


def _array(name: str, values: Any, *shapes: tuple[int, ...]) -> np.ndarray:
    try:
        array = np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    except (ValueError, TypeError, RuntimeError):
        raise refuse(name, f"an array of shape {shapes[0]}", values) from None
    if values is None:
        raise refuse(name, f"an array of shape {shapes[0]}", values)
    if array.shape not in shapes:
        allowed = " or ".join(map(str, shapes))
        raise InputError(f"{name} must have shape {allowed}, not {array.shape}")
    return array


def _bad_action(value: Any) -> InputError:
    if isinstance(value, list | tuple):
        shape = np.array(value, object).shape
        return InputError(f"an action must be one number, not an array of shape {shape}")
    error = refuse("an action", ALLOWED, value)
    if isinstance(value, int) and FLIP < value <= STEP_TICKS:
        return InputError(
            f'{error}. Plans need decide = "event", on the environment or the function that '
            "makes them, and a Policy class returns them from its plan method"
        )
    return error


def _bad_plan(value: int) -> InputError:
    return refuse("a plan", ALLOWED_PLANS, value)


def _up_to(
    highest: int, array: np.ndarray, name: str, allowed: str, bad: Callable[[int], InputError]
) -> np.ndarray:
    """Check that `array` holds integers from 0 to `highest`. `bad` makes the error if not."""
    if array.dtype.kind not in "biu":
        raise InputError(f"{name} must be integers, {allowed}, not {array.dtype} values")
    checked = array.astype(np.int64, order="C", copy=not array.flags.writeable)
    unsigned = checked.view(np.uint64)  # a negative value becomes huge, so one check finds both
    if checked.size and unsigned.item(unsigned.argmax()) > highest:
        raise bad(array[(array < 0) | (array > highest)].item(0))
    return checked
