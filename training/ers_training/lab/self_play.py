"""The checks of the fifth notebook."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ers_env.race.options import RaceOptions
from ers_training.lab.feedback import NO_RETURN, answer_of, exercise

PLANS = 10
Choice = Callable[[np.ndarray, Any], Any]  # from the payoffs, and a mix or the plans so far


@exercise("it slaps just when at least `ms` have passed")
def check_slap_from(slap_from: Callable[[int], Any]) -> Iterator[str]:
    seen = RaceOptions().quiet_ticks()
    age, answers = seen["age"], {}
    for ms in 300, 500:
        if not callable(strategy := slap_from(ms)):
            yield "`slap_from` must end with `return strategy`."
        answers[ms] = yield from answer_of(strategy, seen)
        if np.shape(answers[ms]) != age.shape:
            yield "return one answer for each race: an array as long as `seen['age']`."
    if np.any(answers[300]) and np.array_equal(*answers.values()):
        yield "its answer does not depend on `ms`. Compare `age` with that."
    for ms, answer in answers.items():
        slips = [
            (age > ms, f"with ms={ms} it waits at exactly {ms} ms. At least is >=."),
            (age == ms, "it slaps in one tick only, so a burnt hand never leaves again. Use >=."),
            (age <= ms, "it is the wrong way round: true means slap."),
            (age < ms, "it is the wrong way round: true means slap."),
        ]
        yield from (hint for slip, hint in slips if np.array_equal(answer, slip))
        if not np.array_equal(answer, age >= ms):
            yield "compare `seen['age']` with `ms`, and nothing else. Both are in milliseconds."


@exercise("it finds the plan with the highest mean reward")
def check_best_response(best_response: Callable[..., Any]) -> Iterator[str]:
    def on_a_mix(choose: Choice) -> Choice:
        return lambda payoffs, played: choose(payoffs, _shares(played))

    slips: dict[str, Choice] = {
        "it finds the worst plan. Take the highest mean.": lambda p, mix: (p @ mix).argmin(),
        "your plans are the rows, and `mix` weights the columns.": lambda p, m: (m @ p).argmax(),
        "it answers only the rival's likeliest plan.": lambda p, mix: p[:, mix.argmax()].argmax(),
        "it takes no heed of `mix`.": lambda p, _: p.sum(axis=1).argmax(),
        "it copies the rival's likeliest plan. Use `payoffs`.": lambda _, mix: mix.argmax(),
    }
    yield from _faults_of_choice(on_a_mix(best_response), {k: on_a_mix(slips[k]) for k in slips})
    if _choices(on_a_mix(best_response)) != _choices(_answer):
        yield "a plan's mean reward is its row of `payoffs`, weighted by `mix`. Pick the highest."


@exercise("it answers the mix of all plans so far")
def check_next_plan(next_plan: Choice) -> Iterator[str]:
    slips: dict[str, Choice] = {
        "it answers only the last plan, and will circle.": lambda p, past: _answer(p, past[-1:]),
        "it answers only the commonest plan.": lambda p, past: _answer(p, [_shares(past).argmax()]),
        "a plan that was played twice must count twice.": lambda p, past: _answer(p, [*set(past)]),
        "it repeats the commonest plan. Answer the mix.": lambda _, past: _shares(past).argmax(),
    }
    try:
        yield from _faults_of_choice(next_plan, slips)
    except ValueError as error:
        if "matmul" in str(error) or "broadcast" in str(error):
            yield "a mix has a chance for each plan, played or not. Count them, with `minlength`."
        raise
    if _choices(next_plan) != _choices(_answer):
        yield "count how often each plan is in `played`, and give the shares to `best_response`."


def _faults_of_choice(choose: Choice, slips: dict[str, Choice]) -> Iterator[str]:
    given = _choices(choose)
    if any(each is None for each in given):
        yield NO_RETURN
    if any(np.ndim(each) for each in given):
        yield "return the number of one plan, not an array."
    if not all(isinstance(each, int | np.integer) for each in given):
        yield "it returns a reward, not the number of the plan that earns it. See `argmax`."
    if max(given) >= PLANS:
        yield f"it returns {max(given)}, but the plans are numbered from 0 to {PLANS - 1}."
    yield from (hint for hint, slip in slips.items() if given == _choices(slip))


def _choices(choose: Choice) -> list[Any]:
    """List the plans that `choose` picks in 39 random cases, enough to tell mistakes apart."""
    rng = np.random.default_rng(0)
    return [
        choose(rng.normal(size=(PLANS, PLANS)), rng.integers(PLANS, size=rounds).tolist())
        for rounds in range(1, 40)
    ]


def _shares(played: list[Any]) -> np.ndarray:
    return np.bincount(played, minlength=PLANS) / len(played)


def _answer(payoffs: np.ndarray, played: list[Any]) -> int:
    return int((payoffs @ _shares(played)).argmax())
