"""Calls a policy and checks its answers. Any failure is reported under the policy's name."""

import re
import traceback

import numpy as np

from ers_env.actions import parse_choices
from ers_env.kernel.chairs import BY_EVENT, BY_RULE, BY_TICK, CHAIR
from ers_env.layout import LEVELS, parse_level
from ers_env.options import Options
from ers_env.parsing import InputError
from ers_env.policy import Policy, PolicyLike, Public, decide_of, make_policy, name_of

_ARRAY_AS_CONDITION = (
    "a field has a value for each of many seats, so `or`, `and`, `not` and `if` cannot take it: "
    "write (a) | (b), (a) & (b), ~a and np.where(condition, this, that)"
)


def new_chair(decide: str) -> np.ndarray:
    """The kernel's record of how a seat chooses, for a seat whose choices are made in Python."""
    chair = np.zeros((), CHAIR)
    chair["chooses"], chair["due"] = BY_EVENT if decide == "event" else BY_TICK, True
    return chair


class Player:
    """A policy that is ready to play. Each of its seats starts a game with a copy of `chair`."""

    def __init__(self, policy: PolicyLike, options: Options, num_ids: int) -> None:
        self.name = name_of(policy)
        try:
            self.policy = make_policy(policy)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise self._blame(error) from error
        try:
            self.level = parse_level(getattr(self.policy, "observation", "memory"))
            self.decide = decide_of(self.policy)
            if hasattr(self.policy, "start"):
                self.policy.start(Public(options, LEVELS[self.level], num_ids))
        except (Exception, SystemExit) as error:
            raise self._blame(error) from error
        compiled = self.policy._compiled_chair() if isinstance(self.policy, Policy) else None
        self.chair = new_chair(self.decide) if compiled is None else compiled
        self.is_compiled = bool(self.chair["chooses"] == BY_RULE)

    def new_game(self, ids: np.ndarray, seeds: np.ndarray, decks: np.ndarray) -> None:
        """Tell the policy of new games. `decks` counts each rank, for all rows or for each row."""
        try:
            if hasattr(self.policy, "new_game"):
                each_row = np.tile(decks, (len(ids), 1)) if decks.ndim == 1 else decks
                self.policy.new_game(ids, seeds, each_row)
        except (Exception, SystemExit) as error:
            raise self._blame(error) from error

    def choose(self, observations: np.ndarray, ids: np.ndarray, decide: str) -> np.ndarray:
        """Ask for plans or actions. Every policy has actions; only an event policy has plans."""
        try:
            choices = (self.policy.plan if decide == "event" else self.policy.act)(
                observations, ids
            )
            if choices is None:
                raise InputError("it gave None, not an action for each seat: is `return` missing?")
            return parse_choices(decide, choices, ids.shape)
        except (Exception, SystemExit) as error:
            raise self._blame(error) from error

    def _blame(self, error: BaseException) -> InputError:
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        if isinstance(error, ValueError) and "truth value of an array" in str(error):
            cause = _ARRAY_AS_CONDITION
        elif not isinstance(error, InputError) and re.search(r"\bSeen\b", str(error)):
            cause = f"{cause}. A network takes the array seen.observations, not seen itself"
        for frame, line in traceback.walk_tb(error.__traceback__):
            if not frame.f_globals.get("__name__", "").startswith(("ers_env.", "ers_agents.")):
                file = frame.f_code.co_filename  # this is the first frame in the policy's own code
                return InputError(f"policy {self.name!r} failed: {cause} ({file}, line {line})")
        return InputError(f"policy {self.name!r} failed: {cause}")
