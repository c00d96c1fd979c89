"""The defaults that depend on the kind of run. Those of tick steps are in `Training`."""

from collections.abc import Mapping
from typing import Any

from ers_env.actions import parse_decide
from ers_env.envs.tasks import OBSERVATION, RIVAL
from ers_env.parsing import flag, spelling

EVENT_DEFAULTS: dict[str, Any] = {
    "decide": "event",
    "steps": 8_000_000,
    "against": ("reflex", "counter", "random", "risk"),
    "mirror": 0.5,
    "num_tables": 256,
    "n_steps": 32,
    "n_epochs": 1,
    "learning_rate": 0.003,
    "gamma": 0.99,
    "gae_lambda": 0.7,
    "ent_coef": 0.02,
    "last_ent_coef": 0.002,
    "informed_critic": True,
}
# With event steps, these take the place of some of the above.
RECURRENT_DEFAULTS: dict[str, Any] = {
    "recurrent": True,
    "steps": 2_500_000,
    "num_tables": 512,
    "n_epochs": 2,
    "learning_rate": 0.008,
    "ent_coef": 0.01,
    "last_ent_coef": 0.001,
    "gamma": 0.97,
    "gae_lambda": 0.6,
    "informed_critic": False,
}
TASK_DEFAULTS: dict[str, Any] = {"against": (RIVAL,), "observation": OBSERVATION}


def defaults_for(given: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults that suit the settings that were given."""
    defaults = dict(TASK_DEFAULTS) if given.get("task") else {}
    if parse_decide(given.get("decide", "event")) == "tick":
        return defaults
    chosen = defaults | dict(given)
    defaults = EVENT_DEFAULTS | defaults
    if "against" in chosen:
        defaults["mirror"] = 0
    if given.get("task") or spelling(chosen.get("observation", "memory")) != "memory":
        defaults["informed_critic"] = False  # what such a run remembers, it must learn unaided
    if flag("recurrent", given.get("recurrent", flag("predict", given.get("predict", False)))):
        defaults |= RECURRENT_DEFAULTS
    return defaults
