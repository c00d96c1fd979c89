"""The checks of the second notebook."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ers_env.one_pile import grade
from ers_training.lab.feedback import exercise

DRAWS, TOLERANCE = 4000, 0.025  # over three standard errors


@exercise("it explores with chance ε, and otherwise takes the best action")
def check_choose(choose: Callable[..., Any]) -> Iterator[str]:
    def choices(values: Sequence[float], epsilon: float) -> list[Any]:
        rng = np.random.default_rng(0)
        return [choose(np.array(values), epsilon, rng) for _ in range(DRAWS)]

    # No value is 0 or 1, and a row's values have one sign, so that more mistakes show.
    rows, epsilons = ([5.0, 3.0], [-5.0, -3.0]), (0.0, 0.2, 1.0)
    chosen = [[choices(row, epsilon) for row in rows] for epsilon in epsilons]
    for action in (action for each in chosen for row in each for action in row):
        if action is None:
            yield "it sometimes returns nothing. Each branch needs its `return`."
        if np.ndim(action) == 0 and action in (5, 3, -5, -3):
            yield "it returns a value, not the action that has it. See `argmax`."
        if np.ndim(action) or action not in (0, 1):
            yield f"an action is the whole number 0 or 1, but it returned {action!r}."
    worse = (np.array(chosen) != [[0], [1]]).mean(axis=2)  # by ε and row
    never, some, always = worse.mean(axis=1)
    if worse[0].max() == 1:
        yield "with ε = 0 it takes the action with the lower value. Compare the two values."
    if always == 0 and never > 0:
        yield "the comparison is the wrong way round: it explores with chance 1 − ε."
    if always == 0:
        yield "it never explores, even with ε = 1."
    if abs(always - never) < TOLERANCE:
        yield "it explores as often with ε = 0 as with ε = 1. Use the argument `epsilon`."
    if never > 0:
        yield "it explores even with ε = 0."
    if always == 1:
        yield "it explores with the worse action only. A random action may be either one."
    if abs(worse[2, 0] - worse[2, 1]) > 2 * TOLERANCE:
        yield "its random action is not 0 and 1 equally often. `rng.integers(2)` is."
    for epsilon, share in (0.2, some), (1, always):
        if abs(share - epsilon / 2) > TOLERANCE:
            yield (
                f"with ε = {epsilon} it takes the worse action {share:.0%} of the time, not "
                f"{epsilon / 2:.0%}. Explore when one draw of `rng.random()` is below ε."
            )
    if choices(rows[0], 1) != chosen[2][0]:
        yield "it draws from another generator. Use `rng`, so that a run can be repeated."


@exercise("it moves one entry of Q the right share of the way to its target")
def check_update(update: Callable[..., Any]) -> Iterator[str]:
    # No two mistakes give the same number on this table.
    table, reward = np.array([[90.0, 70.0], [11.0, 23.0], [47.0, 31.0], [-8.0, -6.0]]), 2.0

    def updated(step: float, terminated: bool = False, after: int = 2) -> np.ndarray:
        Q = table.copy()
        update(Q, 1, 1, reward, after, terminated, step)
        return Q

    old, changed = table[1, 1], np.argwhere(updated(0.25) != table).tolist()
    if not changed:
        yield "Q is as it was. Assign to `Q[observation, action]`, not to a copy of it."
    if changed != [[1, 1]]:
        yield "it changes other entries. Only `Q[observation, action]` has been tried."
    if np.allclose(updated(0.25), updated(0.5)):
        yield "the size of the change does not depend on `step`."
    target, last_target = updated(1)[1, 1], updated(1, terminated=True)[1, 1]
    if np.isclose(target, old - (reward + 47 - old)):
        yield "it moves Q away from its target. Check the sign: Q gains a share of target − Q."
    if np.isclose(last_target, old + reward):
        yield "it adds the target to Q. Add a share of the difference, target − Q, instead."
    if np.isclose(last_target, reward + 47) and np.isclose(target, reward):
        yield "`terminated` is the wrong way round: the future counts while the episode goes on."
    futures = {
        90: "it takes the best value of the whole table. Only the row `Q[after]` lies ahead.",
        old: "it looks ahead from `observation`. The future begins at `after`.",
        31: "it does not take the best action after this one. Take the maximum of that row.",
        39: "it averages over the next actions. Q-learning takes the best of them.",
        47 - reward: "the target leaves out the reward.",
        0: "the target has no future value in it. Add the maximum of `Q[after]`, not its argmax.",
    }
    for future, hint in futures.items():
        if np.isclose(target, reward + future):
            yield hint
    if 0.79 * 47 < target - reward < 0.9999 * 47:
        yield "it discounts the future. This task has no discount."
    if not np.isclose(target, reward + 47):
        case = "from 23, with a reward of 2, Q[after] = [47, 31] and a step of 1"
        yield f"{case}, the entry becomes {target:g}, and not 49."
    if not np.isclose(updated(1, after=3)[1, 1], reward - 6):
        yield "it goes wrong when both of the next values are below 0. Still take the larger."
    if np.isclose(last_target, target):
        yield "it looks past the end of an episode. When `terminated`, nothing follows."
    if not np.isclose(last_target, reward):
        yield "when `terminated`, the last reward still counts, and is the whole target."
    for terminated, goal in (False, target), (True, last_target):
        if not np.isclose(updated(0.25, terminated)[1, 1], old + 0.25 * (goal - old)):
            when = "when `terminated` too, " * terminated
            yield f"{when}a step of 0.25 must go a quarter of the way from Q to the target."
    yield from _faults_on_random_tables(update)


def _faults_on_random_tables(update: Callable[..., Any]) -> Iterator[str]:
    """Catch any mistake that the one table above cannot show, such as a fixed action."""
    rng = np.random.default_rng(0)
    for _ in range(100):
        Q, reward, step = rng.integers(-9, 10, (3, 2)) * 1.0, float(rng.integers(-1, 4)), 0.5
        observation, after, action, ends = rng.integers([3, 3, 2, 2]).tolist()
        given = (observation, action, reward, after, bool(ends), step)
        call, right = f"update(np.array({Q.tolist()}), {str(given)[1:]}", Q.copy()
        target = reward if ends else reward + Q[after].max()
        right[observation, action] += step * (target - Q[observation, action])
        update(Q, *given)
        if not np.allclose(Q, right):
            yield f"{call} leaves Q as {Q.tolist()}, and not {right.tolist()}."


@exercise("it trained for as many episodes, with a step of 0.1 throughout")
def check_constant_step(Q: Any, curve: Any, falling: Sequence[Sequence[float]]) -> Iterator[str]:
    """The curves are those of the notebook's `q_learning`: rows of episode, grade and step."""
    if Q is None or curve is None:
        yield "`q_learning` returns two things. Call them `Q_constant` and `constant`."
    if np.shape(Q) != (360, 2):
        yield "`q_learning` returns the table first, and then the curve."
    episodes, grades, steps = np.transpose(curve)
    if np.array_equal(curve, falling):
        yield "this is the first run again. Train with another `step_size`."
    if np.ptp(steps) > 0:
        yield "the step still changes with the visits. The function must ignore its argument."
    if not np.isclose(steps[0], 0.1):
        yield f"the step is constant, but it is {steps[0]:g}."
    if episodes[-1] != falling[-1][0]:
        yield "the runs differ in length too, so they cannot be compared. Train for `EPISODES`."
    if not np.isclose(grade(Q.argmax(axis=1)), grades[-1]):
        yield "the table is not this run's, or the task was changed. Change only the step."
