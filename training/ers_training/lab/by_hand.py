"""The checks of the first notebook. They watch where a policy slaps, and name what is amiss."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ers_env.layout import Seen
from ers_env.policy import decide_of
from ers_training.lab.feedback import answer_of, check, exercise
from ers_training.lab.moments import LAYOUT, sample_moments

Rule = Callable[[Seen], Any]
PASS_MARK = 0.75
NOT_ALL_THREE = "it gambles when not all conditions hold. Join the three with &, each in brackets."


def _seen(without: str | None = None) -> Seen:
    moments = sample_moments()
    if without:
        moments[:, LAYOUT.slices[without]] = 0
    return LAYOUT.read(moments)


def _slaps(policy: Rule, seen: Seen) -> np.ndarray:
    return np.asarray(policy(seen)) != 0


def _faults_of_form(policy: Rule) -> Iterator[str]:
    seen = _seen()
    actions = np.asarray((yield from answer_of(policy, seen)))
    if actions.shape != seen["age"].shape:
        yield "return one answer for each table: an array as long as `seen['age']`."
    if actions.dtype.kind not in "biu" or not np.isin(actions, (0, 1)).all():
        yield "return true or false for each table. Compare a number with something to get that."


@exercise("it slaps just when the pile can be slapped")
def check_on_sight(policy: Rule) -> Iterator[str]:
    yield from _faults_of_form(policy)
    seen = _seen()
    slaps, slappable = _slaps(policy, seen), seen["slappable"]
    if (slaps == ~slappable).all():
        yield "it is the wrong way round: true means slap."
    if slaps[~slappable].any():
        yield "it slaps piles without a pattern, and burns cards. One field says when it is safe."
    if not slaps.any():
        yield "it never slaps. One field says whether the pile can be slapped."
    if not slaps[slappable].all():
        yield "it lets some patterns go, or waits before it slaps. It needs no second condition."


@exercise("it slaps on sight, and blind just when the three conditions hold")
def check_gamble(gamble_from: Callable[[int], Rule]) -> Iterator[str]:
    for min_pile in 4, 8:
        policy = gamble_from(min_pile)
        if not callable(policy):
            yield "`gamble_from` must end with `return gamble`."
        yield from _faults_of_form(policy)
        yield from _faults_of_gamble(_slaps(policy, _seen()), min_pile)


def _faults_of_gamble(slaps: np.ndarray, min_pile: int) -> Iterator[str]:
    seen = _seen()
    blind, large, flip = ~seen["slappable"], seen["pile_count"] >= min_pile, ~seen["collect_next"]
    late = seen["age"] + seen["latency_mean"] > seen["longest_gap"]
    due = blind & large & late & flip
    if not slaps[blind].any():
        yield (
            "it never slaps blind. Check that each condition can be true, and that the two reasons "
            "to slap are joined with |, as either is enough."
        )
    if slaps[~blind & flip].all() and not slaps[~blind].all():
        yield (
            "it lets a pattern go when the pile is about to be collected. That condition is for "
            "blind slaps only, so put it inside the brackets with the other two."
        )
    if not slaps[~blind].all():
        yield "it lets patterns go. `slappable` alone must be enough: slappable | (the three)."
    on_small = slaps[blind & ~large & late & flip].any()
    too_early = slaps[blind & large & ~late & flip].any()
    if on_small and too_early:
        yield NOT_ALL_THREE
    if on_small:
        yield f"with min_pile={min_pile} it gambles on smaller piles. Compare `pile_count` with it."
    if too_early:
        yield "it gambles too early, and may land before the flip. It must outlast `longest_gap`."
    if slaps[blind & ~flip].any():
        yield "it gambles when the pile is about to be collected. Look at `collect_next`."
    missed = due & ~slaps
    if missed.any() and (seen["pile_count"][missed] == min_pile).all():
        yield f"with min_pile={min_pile} it skips a pile of exactly {min_pile}. At least is >=."
    if missed.any() and slaps[due & (seen["age"] == seen["age"][due].max())].all():
        yield "it gambles later than it could. Count the time that the hand takes, `latency_mean`."
    if missed.any():
        yield f"with min_pile={min_pile} it skips piles that are large enough. Use `min_pile`."
    if slaps[blind & ~due].any():
        yield NOT_ALL_THREE


@exercise("it gives an action for each table")
def check_form(policy: Rule) -> Iterator[str]:
    if _is_plain(policy):
        yield from _faults_of_form(policy)


def _is_plain(policy: Rule) -> bool:
    """Whether it is a function of ticks at the memory level, the only kind that hints are for."""
    level = getattr(policy, "observation", "memory")
    return not hasattr(policy, "act") and level == "memory" and decide_of(policy) == "tick"


def check_best(policy: Rule, result: Mapping[str, Any]) -> None:
    """Judge by `result`, which is from `evaluate`. A policy that passes gets its hint as a tip."""
    low = result["win_rate_ci"][0]
    hint = next(_weaknesses(policy), "") if _is_plain(policy) else ""
    claim = f"at least {low:.3f} of games won, where {PASS_MARK} passes"
    check(low > PASS_MARK, claim, hint or "no usual fault shows. More GAMES narrow the interval.")
    if hint:
        print(f"Against these rivals it could do better still: {hint}")


def _weaknesses(policy: Rule) -> Iterator[str]:
    seen = _seen()
    slaps, blind, age = _slaps(policy, seen), ~seen["slappable"], seen["age"]

    def heeds(field: str) -> bool:
        return bool((_slaps(policy, _seen(without=field)) != slaps).any())

    if not slaps.any() or (heeds("next_chance") and not slaps[blind].any()):
        yield (
            "it never slaps before the card is seen. Check that each condition can be true, and "
            "that the reasons to slap are joined with |, not &."
        )
    if not heeds("next_chance"):
        if heeds("next_known"):
            yield "`next_known` says that a card is known, not that it matches: see `next_chance`."
        yield "it makes no use of its memory. Look at `next_chance`."
    sure = blind & (seen["next_chance"] == 1)
    if not slaps[sure].any():
        yield "it waits when the next card is sure to match. `next_chance` is then exactly 1."
    # Find the first age at which it slaps most sure matches. A rare earlier gamble does not count.
    shares = {each: slaps[sure & (age == each)].mean() for each in np.unique(age[sure])}
    first = min(each for each, share in shares.items() if share > max(shares.values()) / 2)
    shortest, longest, hand = (seen[f][0] for f in ("shortest_gap", "longest_gap", "latency_mean"))
    timing = f"it knows the card, but its timing is off. It slaps {first:.0f} ms into the gap"
    if first + hand <= longest:
        yield f"{timing}: too early, as the hand may land before the flip and burn a card."
    if first > shortest:
        yield f"{timing}: too late, as the card has often fallen by then."
    if shares[first] < 0.9:
        yield "it lets many sure matches go. A sure match is worth a slap, whatever else holds."
    if slaps[blind & ~sure & (age == first)].mean() > 0.25:
        yield "it often slaps before a card that is unlikely to match, and each miss burns a card."
    if not slaps[~blind].all():
        yield "it does not always slap on sight, though that costs nothing."
