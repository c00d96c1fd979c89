"""The checks of the third notebook."""

from collections.abc import Callable, Iterator
from typing import Any

import gymnasium
import numpy as np

from ers_env import SLAP, InputError
from ers_env.one_pile import NUM_STATES, State, decode, encode
from ers_training.lab.feedback import exercise


@exercise("it clears the named parts and no others")
def check_hide(hide: Callable[[int, list[str]], Any]) -> Iterator[str]:
    for state in State(5, 2, True, 3), State(3, 4, False, 1):
        for names in ["flight"], ["age"], ["flight", "age"], ["pile", "slappable"], []:
            hidden = hide(encode(*state), list(names))
            if hidden is None:
                yield "it returns nothing. End it with `return`, outside any loop."
            if not isinstance(hidden, int | np.integer):
                yield "return an observation, which is one number. `encode(**parts)` makes it."
            yield from _faults_of_hiding(state, names, decode(int(hidden)))


def _faults_of_hiding(state: State, names: list[str], hidden: State) -> Iterator[str]:
    before, after = state._asdict(), hidden._asdict()
    left = [name for name in names if after[name]]
    lost = [name for name in before if name not in names and after[name] != before[name]]
    case = f"with {names}, {state} became {hidden}"
    if left and hidden == state:
        yield f"{case}. Nothing has changed: set `parts[name]` to 0, then encode those parts."
    if left and lost:
        yield f"{case}. It clears the wrong parts: `names` says which."
    if lost:
        yield f"{case}. It clears {lost[0]} too, which was not named."
    if left and after[left[0]] == before[left[0]]:
        yield f"{case}. It stops before {left[0]}: go through all the names, and then return."
    if left:
        yield f"{case}. A hidden part must be 0."


@exercise("it ignores flight, and does what the best policy does with a free hand")
def check_no_flight(no_flight: Any, best: np.ndarray) -> Iterator[str]:
    if no_flight is None:
        yield "give the array the name `no_flight`."
    if np.shape(no_flight) != (NUM_STATES,):
        yield f"it needs an action for each of the 360 observations, not {np.shape(no_flight)}."
    if not np.isin(no_flight, (0, 1)).all():
        yield "it holds observations or values, not actions. Look each one up in `best.policy`."
    rows, best = np.reshape(no_flight, (-1, 4)), best.reshape(-1, 4)  # a column for each flight
    if (rows == best).all():
        yield "this is `best.policy` itself, which waits while the hand flies, and so reads flight."
    if (rows != rows[:, :1]).any():
        yield "its action still changes with flight. Hide that part before you look the action up."
    if not rows.any():
        yield "it never slaps. Look each observation up with its flight at 0, and the rest kept."
    if (rows[:, 0] != best[:, 0]).any():
        yield "with a free hand it differs from `best.policy`. Hide flight, and nothing else."


@exercise("its memory rebuilds the true state")
def check_remember(mended: Any, truth: gymnasium.Env) -> Iterator[str]:
    """Play both with the same seeds and actions, and explain the first tick where they differ."""
    rng = np.random.default_rng(0)
    for episode in range(200):
        before = decode(truth.reset(seed=episode)[0])
        mended.reset(seed=episode)
        while True:
            action = int(rng.random() < 0.3)
            observation, _, terminated, _, _ = truth.step(action)
            try:
                mended.step(action)
            except InputError:  # a part has left its range, which a hint explains better
                if (mended.age, mended.flight) == decode(observation)[1::2]:
                    raise
            if terminated:
                break
            true = decode(observation)
            for hint in _faults_of_memory(before, action, true, mended):
                did = "slap" if action == SLAP else "wait"
                yield (
                    f"{hint}\nAfter a {did} in {before}, age is {true.age} and flight is "
                    f"{true.flight}. You have {mended.age} and {mended.flight}."
                )
            before = true


def _faults_of_memory(before: State, action: int, true: State, mended: Any) -> Iterator[str]:
    if mended.pile != true.pile:
        yield "`self.pile` falls behind. Keep this tick's pile, to compare the next one with."
    if mended.age != true.age:
        if true.age > 0:
            yield "age must grow by one on each tick on which the pile stays as it is."
        if mended.age == before.age + 1:
            yield "age runs on after a new card. Compare with `self.pile` before you update that."
        yield "a new gap begins at age 0."
    if mended.flight != true.flight:
        if before.flight == 0 and action == SLAP:
            yield "a hand that was sent on this tick has flown for one tick by its end."
        if before.flight == 0:
            yield "a free hand stays at 0 until a slap sends it."
        if action == SLAP and mended.flight == 1:
            yield "a slap does not send a hand that is on its way already."
        if true.flight == 0 and mended.flight > before.flight:
            yield "the hand is free again, at 0, four ticks after it left."
        if before.flight == 2 and mended.flight == 0:
            yield "the hand is free too soon. Its flight counts 1, 2 and 3."
        yield "a hand flies on in each tick, whatever the action: 1, 2, 3, and then 0 again."
