"""The checks of the fourth notebook."""

from collections.abc import Callable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ers_env.actions import NUM_PLANS
from ers_env.layout import Seen
from ers_training.lab.feedback import NO_RETURN, answer_of, exercise
from ers_training.lab.moments import LAYOUT, sample_moments

PATTERN, MATCH, NO_MATCH, UNKNOWN = SITUATIONS = (
    "the pile can be slapped",
    "the next card will match",
    "the next card will not match",
    "the next card is unknown",
)


@exercise("its logit gives plan 0 the chance p")
def check_logit(logit_for: Callable[[float], Any]) -> Iterator[str]:
    chances, others = np.array([0.05, 0.6, 0.85]), NUM_PLANS - 1
    given = [logit_for(p) for p in chances.tolist()]
    if any(each is None for each in given):
        yield NO_RETURN
    if not all(isinstance(each, Real) or getattr(each, "ndim", 1) == 0 for each in given):
        yield "return one number: the logit of plan 0."
    logits, odds = np.array(given, float), chances / (1 - chances)
    if np.ptp(logits) == 0:
        yield "its answer does not depend on `p`."
    slips = [
        (chances, "it returns the chance itself. Solve p = e^x / (e^x + 10) for x."),
        (others * odds, "that is e^x. The logit is its logarithm."),
        (np.log(chances), "the softmax divides by the sum of all eleven terms, plan 0's included."),
        (np.log(odds), "that is right against one other plan, but there are ten, each with e^0."),
        (np.log(NUM_PLANS * odds), "there are eleven plans, so plan 0 has ten rivals, not eleven."),
        (np.log(others / odds), "`p` is the chance of waiting, not of slapping."),
        (np.log10(others * odds), "the softmax uses e, so take the natural logarithm, `np.log`."),
    ]
    yield from (hint for slip, hint in slips if np.allclose(logits, slip))
    for p, got in zip(chances, 1 / (1 + others * np.exp(-logits)), strict=True):
        if not np.isclose(got, p):
            yield f"for p = {p} the chance is {got:.3f}. Solve p = e^x / (e^x + 10) for x."


@exercise("each moment is in the right one of four situations")
def check_situations(situations_in: Callable[[Seen], Mapping[str, Any]]) -> Iterator[str]:
    seen = LAYOUT.read(sample_moments())
    given = yield from answer_of(situations_in, seen)
    for name in SITUATIONS:
        if name not in given:
            yield f'"{name}" is missing. Add it to `situations`, spelt just so.'
        if np.shape(given[name]) != seen["age"].shape or np.asarray(given[name]).dtype != bool:
            yield f'"{name}" must be true or false for each moment, as `seen["slappable"]` is.'
    rows = {name: np.asarray(given[name]) for name in SITUATIONS}
    pattern, known, sure = seen["slappable"], seen["next_known"], seen["next_chance"] == 1
    for name in SITUATIONS[1:]:
        if (rows[name] & pattern).any():
            yield f'"{name}" includes piles that can be slapped. Leave those to the first.'
    if (rows[MATCH] & known & ~sure).any():
        yield f'"{MATCH}" includes known cards that will not. A match has a `next_chance` of 1.'
    for name in MATCH, NO_MATCH:
        if (rows[name] & ~known).any():
            yield f'"{name}" includes cards that are unknown. Look at `next_known` too.'
    if (rows[NO_MATCH] & sure).any():
        yield f'"{NO_MATCH}" includes cards that will. Look at `next_chance` too.'
    if (rows[UNKNOWN] & known).any():
        yield f'"{UNKNOWN}" includes cards that are known. Look at `next_known`.'
    right = pattern, ~pattern & known & sure, ~pattern & known & ~sure, ~pattern & ~known
    for name, due in zip(SITUATIONS, right, strict=True):
        if (rows[name] != due).any():
            yield f'"{name}" leaves some moments out. Together the four must cover them all.'


@exercise("it clears `next_chance` in a copy, and nothing else")
def check_forget(forget: Callable[[np.ndarray], Any]) -> Iterator[str]:
    before, handed = sample_moments(), sample_moments()
    after, cleared = forget(handed), LAYOUT.slices["next_chance"]
    if after is None:
        yield NO_RETURN
    if not isinstance(after, np.ndarray) or after.shape != before.shape:
        yield "return whole observations, of the same shape: the network needs every column."
    if (handed != before).any():
        yield "it changes the array that it was given. Work on `observations.copy()`."
    if (after == before).all():
        yield "nothing has changed. Set the columns to 0 in the copy, and return that copy."
    if not after.any(axis=1).all() and after.any():
        yield "it clears a row, which is one seat's whole view. Write `[:, columns]`."
    for name, columns in LAYOUT.slices.items():
        if name != "next_chance" and (after[:, columns] != before[:, columns]).any():
            yield f"it changes `{name}`. Clear `next_chance` alone, or the test shows nothing."
    if after[:, cleared].any():
        yield "`next_chance` must be 0 in every row."
