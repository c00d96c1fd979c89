"""`gambler` on the "raw" level: it works out from the top cards whether a pile can be slapped.

ers eval recipes/raw_gambler.py:RawGambler --games 4000 --seed 2026
"""

import numpy as np

from ers_agents import Heuristic
from ers_env import InputError, Public, make_policy
from ers_env.layout import LEVELS, Seen


class RawGambler(Heuristic):
    observation = "raw"

    def start(self, public: Public) -> None:
        super().start(public)
        if set(public.options.patterns) != {"double", "sandwich"}:
            raise InputError("it knows only the default patterns, double and sandwich")
        self.gambler = make_policy("gambler")
        self.gambler.start(Public(public.options, LEVELS["pattern"], public.num_ids))

    def wants_to_slap(self, seen: Seen, ids: np.ndarray) -> np.ndarray:
        top, second, third = seen["top_cards"][:, :3].swapaxes(0, 1)
        slappable = (top & (second | third)).any(axis=1)
        completed = np.column_stack([seen.observations, slappable])
        return self.gambler.wants_to_slap(LEVELS["pattern"].read(completed), ids)
