"""An equilibrium, in words that a player can use."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ers_env import race
from ers_env.layout import Seen
from ers_env.race.model import model_of
from ers_env.race.options import RaceOptions
from ers_env.render.captions import counted

NOTHING = 0.005  # a smaller chance, or number of cards, is shown as 0


@dataclass
class Habit:
    """A strategy that a person can follow: when to send a first hand, and whether to try again."""

    first_hand: np.ndarray
    again: bool
    tick_ms: int

    def __call__(self, seen: Seen) -> np.ndarray:
        still_free = 1 - np.cumsum(self.first_hand) + self.first_hand
        now = (self.first_hand / still_free.clip(1e-9)).clip(0, 1)
        ticks = (seen["age"] // self.tick_ms).astype(int)
        return np.where(seen["sent"].any(axis=-1), self.again, now[ticks])


def advice(options: RaceOptions, best: race.Solution) -> str:
    shortest, longest = options.flip_ms
    when = f"{shortest} to {longest}" if shortest < longest else longest
    pile, burn = counted(options.pile, "card"), counted(options.burn, "card")
    lines = [
        f"The pile has {pile}, and a false slap burns {burn}.",
        f"The card comes after {when} ms, with a {100 * options.chance:g}% chance of a pattern.",
    ]
    alike = options.latency_ms[0] == options.latency_ms[1]
    for seat in range(1 if alike else 2):
        hand = options.latency_ms[seat]
        name = "Either seat" if alike else f"Seat {seat}"
        lines += ["", f"{name}, whose hand takes {hand.mean:.0f} ms on average ({hand.label}):"]
        lines += (f"  {line}" for line in _for_seat(seat, options, best))
    return "\n".join(lines)


def _for_seat(seat: int, options: RaceOptions, best: race.Solution) -> Iterator[str]:
    model, tick_ms, first_hand = model_of(options), options.tick_ms, best.first_hand[seat]

    def at_worst(first_hand: np.ndarray) -> tuple[float, bool]:
        """The reward against a rival who knows the habit, with the better choice of `again`."""
        habits = (Habit(first_hand, again, tick_ms) for again in (True, False))
        rewards = [-model.best_value(1 - seat, model.reach(seat, habit)) for habit in habits]
        again = rewards[0] > rewards[1] + NOTHING
        return rewards[not again], again

    plans = [f"at {tick * tick_ms} ms" for tick in range(options.ticks)] + ["on sight"]
    chances = np.append(first_hand, 1 - first_hand.sum())
    used = np.flatnonzero(chances >= NOTHING)
    reward, again = at_worst(first_hand)
    if len(used) > 1:
        yield "Pick your time at random, anew for each card. Send your hand"
        yield from (f"  {plans[plan]:>10}  in {chances[plan]:4.0%} of races" for plan in used)
    else:
        yield f"Always send your hand {plans[used[0]]}."
    if used[0] < options.ticks:
        yield "If the card comes first, slap a pattern on sight."
        yield f"If your hand burns, {'send it again at once' if again else 'wait for the card'}."

    rows = {"the equilibrium": best.value * (-1) ** seat, "the advice above": reward}
    fixed = [at_worst(plan)[0] for plan in np.eye(options.ticks + 1, options.ticks)]
    for plan in np.argmax(fixed[:-1]), options.ticks:
        note = ", the best fixed time" if plan < options.ticks else ""
        rows[f"always {plans[plan]}{note}"] = fixed[plan]
    yield "Your mean reward in cards, against a rival who knows how you play:"
    yield from (f"  {round(reward, 2) + 0:+6.2f}  {label}" for label, reward in rows.items())
